#pragma once

#include <string>
#include <vector>

#include "rankfold/store/s3/objects.h"

namespace rankfold::detail::s3 {

// Objects on their way, as multipart uploads: nobody sees one before it is completed. Destroying
// this aborts those that have not been.
class Uploads : Immovable {
 public:
  enum class IfExists { refuse, replace };  // if the key has an object by then

  Uploads();
  ~Uploads();

  void begin(const std::vector<ObjectPath>& places);  // once
  std::size_t size() const { return uploads_.size(); }
  const ObjectPath& place(std::size_t upload) const { return uploads_[upload].place; }
  std::vector<std::string> ids() const;
  void add_part(std::size_t upload, std::uint32_t number, std::string etag);

  // Those from `first` to before `end`. If it throws, some may have been.
  void complete(std::size_t first, std::size_t end, IfExists taken);
  bool is_complete(std::size_t upload) const { return uploads_[upload].is_complete; }
  // Throws if one cannot be.
  void abort();

 private:
  struct Upload {
    ObjectPath place;
    std::string id = {};
    std::map<std::uint32_t, std::string> etags = {};
    bool is_complete = false;
  };

  static HttpRequest request_to_complete(const Upload& upload, IfExists taken);
  void take_completion(Upload& upload, IfExists taken, const HttpRequest& request,
                       const HttpResponse& response);

  Client& client_ = Client::of_this_thread();
  std::string stamp_;  // on each object, so that it can be told from another run's
  std::vector<Upload> uploads_;
};

HttpRequest request_for_part(const ObjectPath& place, const std::string& id, std::uint32_t number);

// Copies objects within the server, each to the place of the same number. Each replaces its target
// whole.
void copy_objects(const ObjectPath& bucket, const std::vector<Object>& objects,
                  const std::vector<ObjectPath>& targets);

}  // namespace rankfold::detail::s3
