#pragma once

#include "rankfold/columns/name_index.h"

namespace rankfold::detail {

// The names of the columns of one table of a FROM.
class ColumnNames {
 public:
  ColumnNames(std::vector<std::string> names, std::string alias)
      : names_(std::move(names)), alias_(std::move(alias)), index_(names_) {}

  struct FoundName {
    std::size_t place;
    std::string member;  // a dotted path
  };
  std::optional<FoundName> find(const std::string& name) const;

  const std::vector<std::string>& names() const { return names_; }
  bool has_alias(const std::string& alias) const;
  bool qualifies(const std::string& name) const;  // which starts with the alias
  std::string without_alias(const std::string& name) const;

 private:
  std::vector<std::string> names_;
  std::string alias_;
  NameIndex index_;
};

}  // namespace rankfold::detail
