#pragma once

#include "rankfold/store/s3/uploads.h"
#include "rankfold/store/store.h"

namespace rankfold::detail::s3 {

// Makes uploaded objects visible. S3 cannot rename, so this goes object by object: _SUCCESS goes
// first and comes back last, and copies of what is replaced wait under a hidden prefix. Without
// keep(), the destructor puts all back as far as the server lets it.
class Publication final : public Commit {
 public:
  // `earlier` are the objects of the output that is being replaced.
  Publication(ObjectPath output, Uploads& uploads, std::vector<Object> earlier)
      : output_(std::move(output)), uploads_(uploads), earlier_(std::move(earlier)) {}
  ~Publication() override;

  void publish_object(Uploads::IfExists taken);  // one that it replaces cannot be put back
  void publish_prefix(bool marks_success);
  void keep() override;

 private:
  void replace_prefix(bool marks_success);
  void put_success_mark();
  void undo();

  ObjectPath output_;
  Uploads& uploads_;
  std::vector<Object> earlier_;
  std::vector<ObjectPath> copies_;  // one for each of the earlier objects
  bool has_touched_earlier_ = false;
  bool has_marked_ = false;
  bool is_final_ = false;
};

bool is_success_mark(const ObjectPath& prefix, const Object& object);

}  // namespace rankfold::detail::s3
