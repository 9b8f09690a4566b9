#pragma once

#include "rankfold/encoding/key_codec.h"
#include "rankfold/engine/sort/sorter.h"

namespace rankfold::detail {

// Steps through sorted records whose keys start with a K.
template <class K>
class GroupCursor : Immovable {
 public:
  GroupCursor(Sorter& sorter, std::size_t key_start)
      : sorter_(sorter), key_start_(key_start), more_(sorter.next(record_)) {}

  bool next_group() {
    while (in_group_) advance();
    if (!more_) return false;
    KeyReader reader(record_.key.data() + key_start_);
    reader.visit(key_);
    prefix_.assign(record_.key.data(), reader.position());
    return in_group_ = true;
  }
  void advance() {
    more_ = sorter_.next(record_);
    in_group_ = more_ && record_.key.starts_with(prefix_);
  }
  bool in_group() const { return in_group_; }
  const K& key() const { return key_; }
  const EncodedPair& record() const { return record_; }
  std::string_view rest_of_key() const { return record_.key.substr(prefix_.size()); }

 private:
  Sorter& sorter_;
  std::size_t key_start_;
  EncodedPair record_;
  bool more_;
  bool in_group_ = false;
  K key_{};
  std::string prefix_;
};

}  // namespace rankfold::detail
