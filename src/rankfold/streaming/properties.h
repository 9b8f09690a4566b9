#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace rankfold::detail::streaming {

// Hadoop's configuration. A property's old and new names are the same property.
class Properties {
 public:
  void set(const std::string& name, const std::string& value);
  void set_assignment(const std::string& assignment);  // name=value
  void read_xml(const std::string& path);

  std::optional<std::string> get(const std::string& name) const;  // by its new name
  // These two throw a UsageError for a value of another kind.
  std::optional<std::uint64_t> number(const std::string& name) const;
  std::optional<bool> boolean(const std::string& name) const;

  // Throws a UsageError for one that would change the result and is not supported.
  void refuse_unsupported() const;
  // Under old and new names, with _ for all but letters and digits.
  void export_to(std::map<std::string, std::string>& environment) const;

 private:
  std::map<std::string, std::string> values_;
};

}  // namespace rankfold::detail::streaming
