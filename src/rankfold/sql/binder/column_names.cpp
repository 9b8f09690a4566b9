// A name may be a column's, start with the table's alias, go on into a member, or be a column's
// number.

#include "rankfold/sql/binder/column_names.h"

#include "rankfold/base/public/strings.h"

namespace rankfold::detail {

bool ColumnNames::has_alias(const std::string& alias) const {
  return ascii_lower(alias) == ascii_lower(alias_);
}

bool ColumnNames::qualifies(const std::string& name) const {
  return !alias_.empty() && ascii_lower(name).starts_with(ascii_lower(alias_) + ".");
}

std::string ColumnNames::without_alias(const std::string& name) const {
  return qualifies(name) ? name.substr(alias_.size() + 1) : name;
}

std::optional<ColumnNames::FoundName> ColumnNames::find(const std::string& name) const {
  const std::array forms{name, without_alias(name)};
  for (const std::string& form : forms) {
    if (const auto place = index_.find_by_name_or_number(form)) return FoundName{*place, ""};
  }
  for (const std::string& form : {forms[1], forms[0]}) {
    if (const auto start = index_.find_start_of(form))
      return FoundName{start->first, start->second};
  }
  return std::nullopt;
}

}  // namespace rankfold::detail
