// Hadoop's Configuration: old and new names, typed values and ${references}.

#include "rankfold/streaming/config/properties.h"

#include <filesystem>

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/hdfs/paths.h"
#include "rankfold/streaming/config/property_names.h"

namespace rankfold::detail::streaming {
namespace {

std::string variable_name(std::string_view property) {
  std::string name(property);
  std::ranges::replace_if(
      name, [](char c) { return !is_letter(c) && !is_digit(c); }, '_');
  return name;
}

// NAME, NAME-default for when it is unset, or NAME:-default for when it is also empty.
std::optional<std::string> from_environment(std::string_view reference) {
  const bool has_default = reference.find('-') != npos;
  std::string name(take_until(reference, "-"));
  const bool must_not_be_empty = has_default && name.ends_with(':');
  if (must_not_be_empty) name.pop_back();
  const char* value = std::getenv(name.c_str());
  if (value != nullptr && (*value != '\0' || !must_not_be_empty)) return value;
  return has_default ? std::optional<std::string>(reference) : std::nullopt;
}

std::optional<std::string> java_system_property(std::string_view name) {
  if (name == "user.name") return hdfs::user_name();
  if (name == "user.home") return from_environment("HOME");
  if (name == "user.dir") return std::filesystem::current_path();
  if (name == "java.io.tmpdir") return "/tmp";
  if (name == "file.separator") return "/";
  if (name == "path.separator") return ":";
  if (name == "line.separator") return "\n";
  return std::nullopt;
}

// The first ${name} with no blank, $ or } in its name: its place and its length.
std::pair<std::size_t, std::size_t> find_reference(std::string_view text) {
  for (std::size_t at = text.find("${"); at != npos; at = text.find("${", at + 1)) {
    const std::size_t end = text.find_first_of(" $}", at + 2);
    if (end != npos && text[end] == '}' && end > at + 2) return {at, end + 1 - at};
  }
  return {npos, 0};
}

}  // namespace

void Properties::set(std::string_view name, const std::string& value) {
  const std::string current = current_name(trim(name));
  if (value.empty()) {
    values_.erase(current);
  } else {
    values_[current] = value;
  }
}

void Properties::set_assignment(std::string_view assignment) {
  if (assignment.find('=') == npos) return;  // as Hadoop does
  const std::string_view name = take_until(assignment, "=");
  if (trim(name).empty())
    throw UsageError("a property is name=value, not " + excerpt("=" + std::string(assignment)));
  set(name, std::string(assignment));
}

std::optional<std::string> Properties::referred_to(std::string_view reference) const {
  if (reference.starts_with("env.")) return from_environment(reference.substr(4));
  if (auto value = java_system_property(reference)) return value;
  const auto found = values_.find(current_name(reference));
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

// As in Hadoop, an unknown reference ends the filling, and one to itself undoes it.
std::string Properties::with_references_filled(std::string text) const {
  constexpr int most_references = 20;
  std::string given = text;
  for (int filled = 0; filled < most_references; ++filled) {
    const auto [at, length] = find_reference(text);
    if (at == npos) return text;
    const auto value = referred_to(std::string_view(text).substr(at + 2, length - 3));
    if (!value) return text;
    if (value->find(text.substr(at, length)) != npos) return given;
    text.replace(at, length, *value);
  }
  throw UsageError("the value " + excerpt(given) +
                   " has references that go too deep, or in a circle");
}

std::optional<std::string> Properties::get(const std::string& name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) return std::nullopt;
  std::string value = with_references_filled(found->second);
  return value.empty() ? std::nullopt : std::optional(std::move(value));
}

std::string Properties::word(const std::string& name) const {
  return std::string(trim(get(name).value_or("")));
}

std::optional<std::int64_t> Properties::number(const std::string& name) const {
  const std::string text = ascii_lower(word(name));
  if (text.empty()) return std::nullopt;
  const bool is_hexadecimal = text.starts_with("0x");
  const char* start = text.data() + (is_hexadecimal ? 2 : (text.starts_with('+') ? 1 : 0));
  const char* end = text.data() + text.size();
  std::int64_t value = 0;
  const auto result = std::from_chars(start, end, value, is_hexadecimal ? 16 : 10);
  if (result.ec != std::errc{} || result.ptr != end)
    throw UsageError(name + " must be a whole number, not " + excerpt(word(name)));
  return value;
}

std::optional<std::uint64_t> Properties::positive(const std::string& name) const {
  const std::int64_t value = number(name).value_or(0);
  return value > 0 ? std::optional(static_cast<std::uint64_t>(value)) : std::nullopt;
}

std::optional<bool> Properties::boolean(const std::string& name) const {
  const std::string text = ascii_lower(word(name));
  return text == "true" || text == "false" ? std::optional(text == "true") : std::nullopt;
}

std::map<std::string, std::string> Properties::starting_with(const std::string& prefix) const {
  std::map<std::string, std::string> found;
  for (auto at = values_.lower_bound(prefix); at != values_.end() && at->first.starts_with(prefix);
       ++at)
    found[at->first.substr(prefix.size())] = with_references_filled(at->second);
  return found;
}

void Properties::export_to(std::map<std::string, std::string>& environment) const {
  const std::int64_t limit = number("stream.jobconf.truncate.limit").value_or(-1);
  for (const auto& [name, raw] : values_) {
    const std::string value =
        with_references_filled(raw).substr(0, limit < 0 ? npos : static_cast<std::size_t>(limit));
    environment[variable_name(name)] = value;
    if (const std::string_view old = old_name(name); !old.empty())
      environment[variable_name(old)] = value;
  }
}

}  // namespace rankfold::detail::streaming
