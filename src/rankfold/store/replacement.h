#pragma once

#include <string>

#include "rankfold/store/store.h"

namespace rankfold::detail {

// A name that no other run uses, in the directory of `path`, and that listings of inputs pass over.
std::string hidden_name_beside(const std::string& path);

// Gives a finished file or directory its name, in a way that can be undone: what stood there stays
// under a hidden name. Without keep(), the destructor puts it back.
class Replacement final : public Commit {
 public:
  // `check_replaceable` is called if something is in the way. Messages say `name`.
  Replacement(std::string hidden, std::string path, std::string name,
              FunctionRef<void()> check_replaceable);
  ~Replacement() override;

  void sync() const;  // makes the new name last
  void keep() override;

 private:
  bool take_free_name();
  void replace();

  std::string hidden_;
  std::string path_;
  std::string name_;
  std::string earlier_;  // empty if there was nothing
  bool kept_ = false;
};

}  // namespace rankfold::detail
