#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace rankfold::detail::streaming {

// Hadoop's configuration, as a task sees it. A property's old and new names are the same property,
// and one with an empty value is not set.
class Properties {
 public:
  void set(std::string_view name, const std::string& value);
  void set_assignment(std::string_view assignment);  // name=value

  // By its new name, with ${references} filled in.
  std::optional<std::string> get(const std::string& name) const;
  std::string word(const std::string& name) const;  // trimmed; empty if it is not set
  // Throws a UsageError for anything else than a whole number.
  std::optional<std::int64_t> number(const std::string& name) const;
  std::optional<std::uint64_t> positive(const std::string& name) const;  // else as if not set
  std::optional<bool> boolean(const std::string& name) const;  // any other word is as if not set
  // By the rest of their names.
  std::map<std::string, std::string> starting_with(const std::string& prefix) const;
  std::string with_references_filled(std::string text) const;

  // Under old and new names, with _ for all but letters and digits.
  void export_to(std::map<std::string, std::string>& environment) const;

 private:
  std::optional<std::string> referred_to(std::string_view reference) const;

  std::map<std::string, std::string> values_;
};

}  // namespace rankfold::detail::streaming
