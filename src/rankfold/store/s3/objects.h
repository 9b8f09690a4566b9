#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rankfold/store/s3/client.h"

namespace rankfold::detail::s3 {

struct Object {
  std::string key;
  std::uint64_t bytes = 0;
  std::int64_t modified_ns = 0;
  std::string etag;
};

HttpRequest head_of(const ObjectPath& place);
HttpResponse ask_for_head(const HttpRequest& head, Waiting waiting);  // in the bucket's own region
bool is_folder(const HttpResponse& head);  // some servers answer for one too
Object object_in(const HttpResponse& head, std::string key);

enum class Depth { all, one_level };
enum class IfDenied { fails, is_empty };

// Visits the objects whose keys start with `prefix`'s, until `visit` returns false. For one level,
// the folders come too, as keys that end in a slash.
void list_objects(const ObjectPath& prefix, Depth depth, FunctionRef<bool(Object)> visit,
                  Waiting waiting, IfDenied if_denied = IfDenied::fails);

// Consoles and Hadoop leave empty objects to show that a folder exists.
bool marks_a_folder(const Object& object);

// In both, what is missing already is no error.
void send_deletions(std::size_t count, FunctionRef<HttpRequest(std::size_t)> make);
void delete_objects(const std::vector<ObjectPath>& places);

}  // namespace rankfold::detail::s3
