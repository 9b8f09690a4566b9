// Commits objects to S3, which has no rename. It is not atomic, so readers must go by _SUCCESS.

#include "rankfold/store/s3/publication.h"

#include <set>

#include "rankfold/store/replacement.h"

namespace rankfold::detail::s3 {

bool is_success_mark(const ObjectPath& prefix, const Object& object) {
  return object.key == prefix.key + "_SUCCESS";
}

Publication::~Publication() {
  try {
    if (!is_final_) undo();
  } catch (const Error&) {  // the job is failing already, and says why
    return;
  }
}

void Publication::publish_object(Uploads::IfExists taken) {
  is_final_ = !earlier_.empty();
  uploads_.complete(0, 1, taken);
}

void Publication::publish_prefix(bool marks_success) {
  try {
    replace_prefix(marks_success);
  } catch (const Error& error) {
    try {
      undo();
    } catch (const Error&) {
      const std::string left = has_touched_earlier_
                                   ? "the earlier objects are beside " + copies_[0].name()
                                   : "objects of this run may be left in " + output_.name();
      throw Error(std::string(error.what()) + "; " + left);
    }
    throw;
  }
}

void Publication::replace_prefix(bool marks_success) {
  std::stable_partition(earlier_.begin(), earlier_.end(),
                        [&](const Object& one) { return !is_success_mark(output_, one); });
  const std::string hidden = output_.key + hidden_name_beside("earlier") + "/";
  for (const Object& object : earlier_)
    copies_.push_back(output_.with_key(hidden + object.key.substr(output_.key.size())));
  copy_objects(output_, earlier_, copies_);

  has_touched_earlier_ = !earlier_.empty();
  if (has_touched_earlier_) delete_objects({output_.with_key(output_.key + "_SUCCESS")});
  // Of two runs that make one new output, the second fails at the first object.
  const auto taken = earlier_.empty() ? Uploads::IfExists::refuse : Uploads::IfExists::replace;
  const std::size_t first = std::min<std::size_t>(1, uploads_.size());
  uploads_.complete(0, first, taken);
  uploads_.complete(first, uploads_.size(), taken);

  std::set<std::string> written;
  for (std::size_t i = 0; i < uploads_.size(); ++i) written.insert(uploads_.place(i).key);
  std::vector<ObjectPath> outdated;
  for (const Object& object : earlier_) {
    if (!written.contains(object.key)) outdated.push_back(output_.with_key(object.key));
  }
  delete_objects(outdated);
  if (marks_success) put_success_mark();
}

void Publication::put_success_mark() {
  has_marked_ = true;
  const ObjectPath mark = output_.with_key(output_.key + "_SUCCESS");
  Client::of_this_thread().demand({"PUT", mark, "write " + mark.name()}, to_the_end);
}

void Publication::undo() {
  is_final_ = true;
  if (has_marked_) delete_objects({output_.with_key(output_.key + "_SUCCESS")});
  std::vector<ObjectPath> added;
  for (std::size_t i = 0; i < uploads_.size(); ++i) {
    if (uploads_.is_complete(i)) added.push_back(uploads_.place(i));
  }
  delete_objects(added);
  if (has_touched_earlier_) {
    for (const bool is_mark : {false, true}) {
      std::vector<Object> copies;
      std::vector<ObjectPath> homes;
      for (std::size_t i = 0; i < earlier_.size(); ++i) {
        if (is_success_mark(output_, earlier_[i]) != is_mark) continue;
        copies.push_back({copies_[i].key, earlier_[i].bytes, 0, ""});
        homes.push_back(output_.with_key(earlier_[i].key));
      }
      copy_objects(output_, copies, homes);
    }
    has_touched_earlier_ = false;
  }
  delete_objects(copies_);
}

void Publication::keep() {
  is_final_ = true;
  try {
    delete_objects(copies_);
  } catch (const Error&) {  // the result is there, and listings pass over the copies
    return;
  }
}

}  // namespace rankfold::detail::s3
