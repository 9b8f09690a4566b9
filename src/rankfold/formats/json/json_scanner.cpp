// A validating JSON scanner that builds no tree. MemberPicker speculates, as Mison does, that a
// record has the same members in the same order as the last.

#include "rankfold/formats/json/json_scanner.h"

#include <algorithm>
#include <cstring>

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/columns/text/json_text.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

// Each skip_ function returns the end of what starts at `at`, or null if that is not valid.

bool is_json_space(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }

[[gnu::always_inline]] inline const char* skip_spaces(const char* at, const char* end) {
  while (at < end && static_cast<unsigned char>(*at) <= ' ' && is_json_space(*at)) ++at;
  return at;
}

[[gnu::noinline]] const char* skip_escape(const char* at, const char* end) {
  if (*at != '\\' || end - at < 2) return nullptr;
  if (at[1] != 'u') return std::string_view("\"\\/bfnrt").find(at[1]) == npos ? nullptr : at + 2;
  std::uint32_t unit = 0;
  return end - at >= 6 && std::from_chars(at + 2, at + 6, unit, 16).ptr == at + 6 ? at + 6
                                                                                  : nullptr;
}

[[gnu::always_inline]] inline const char* skip_string(const char* at, const char* end) {
  for (++at; at != nullptr; at = skip_escape(at, end)) {
    at += find_json_escape({at, end});
    if (at == end) return nullptr;
    if (*at == '"') return at + 1;
  }
  return nullptr;
}

[[gnu::always_inline]] inline const char* skip_digits(const char* at, const char* end) {
  const std::size_t count =
      find_first({at, end}, [](SixteenBytes c) { return (c < '0') | (c > '9'); });
  return count == 0 ? nullptr : at + count;
}

const char* skip_word(const char* at, const char* end) {
  for (const std::string_view word : {"null", "true", "false", "NaN", "Infinity", "-Infinity"}) {
    if (std::string_view(at, end).starts_with(word)) return at + word.size();
  }
  return nullptr;
}

[[gnu::always_inline]] inline const char* skip_number(const char* start, const char* end) {
  const char* const first = start + (*start == '-' ? 1 : 0);
  const char* at = skip_digits(first, end);
  if (at == nullptr) return skip_word(start, end);
  if (*first == '0' && at > first + 1) return nullptr;
  if (at < end && *at == '.') at = skip_digits(at + 1, end);
  if (at == nullptr || at == end || (*at | 0x20) != 'e') return at;
  return skip_digits(at + (end - at > 1 && (at[1] == '+' || at[1] == '-') ? 2 : 1), end);
}

[[gnu::noinline]] const char* skip_nested(const char* at, const char* end, int depth);

[[gnu::always_inline]] inline const char* skip_value(const char* at, const char* end, int depth) {
  if (at == end) return nullptr;
  if (*at == '"') return skip_string(at, end);
  return (*at | 0x20) == '{' ? skip_nested(at, end, depth) : skip_number(at, end);
}

// From a name's quote to its value.
[[gnu::always_inline]] inline const char* skip_name(const char* at, const char* end,
                                                    std::string_view& name) {
  const char* const after = at < end && *at == '"' ? skip_string(at, end) : nullptr;
  if (after == nullptr) return nullptr;
  name = {at + 1, after - 1};
  at = skip_spaces(after, end);
  return at < end && *at == ':' ? skip_spaces(at + 1, end) : nullptr;
}

// Calls `visit(name, value)` until that returns false.
template <class Visit>
[[gnu::always_inline]] inline const char* walk_nested(const char* at, const char* end, int depth,
                                                      Visit visit) {
  const bool is_object = *at == '{';
  const char closing = is_object ? '}' : ']';
  at = skip_spaces(at + 1, end);
  if (depth > deepest_json || at == end) return nullptr;
  if (*at == closing) return at + 1;
  while (true) {
    std::string_view name;
    const char* const value = is_object ? skip_name(at, end, name) : at;
    at = value == nullptr ? nullptr : skip_value(value, end, depth + 1);
    if (at == nullptr || !visit(name, std::string_view(value, at))) return nullptr;
    at = skip_spaces(at, end);
    if (at == end || *at != ',') return at < end && *at == closing ? at + 1 : nullptr;
    at = skip_spaces(at + 1, end);
  }
}

const char* skip_nested(const char* at, const char* end, int depth) {
  return walk_nested(at, end, depth, [](std::string_view, std::string_view) { return true; });
}

template <class Visit>
void walk_value(std::string_view value, Visit visit) {
  if ((value[0] | 0x20) == '{') walk_nested(value.data(), value.data() + value.size(), 1, visit);
}

std::string unescaped_name(std::string_view written) {
  Bytes name;
  append_unescaped(name, written);
  return std::string(name.view());
}

bool is_named(std::string_view written, std::string_view name, NameMatch match) {
  if (written == name) return true;
  const bool is_plain =
      find_first(written, [](SixteenBytes c) { return (c == '\\') | (c > 127); }) == written.size();
  if (match == NameMatch::exact) return !is_plain && unescaped_name(written) == name;
  const auto lower = [](char c) { return ascii_lower(c); };
  return is_plain ? std::ranges::equal(written, name, {}, lower, lower)
                  : fold_case(unescaped_name(written)) == fold_case(name);
}

// An exact name wins over one in another case.
std::optional<std::string_view> child_named(std::string_view parent, std::string_view name,
                                            NameMatch match) {
  std::optional<std::string_view> found;
  std::size_t items_before =
      parent[0] == '[' ? parse_exactly<std::size_t>(name).value_or(SIZE_MAX) : 0;
  if (items_before == SIZE_MAX) return found;
  walk_value(parent, [&](std::string_view written, std::string_view value) {
    const bool is_it =
        parent[0] == '[' ? items_before-- == 0 : is_named(written, name, NameMatch::exact);
    if (is_it ||
        (!found && match != NameMatch::exact && parent[0] == '{' && is_named(written, name, match)))
      found = value;
    return !is_it;
  });
  return found;
}

[[gnu::always_inline]] inline bool starts_with_bytes(const char* at, const char* end,
                                                     const std::string& start) {
  if (static_cast<std::size_t>(end - at) < start.size()) return false;
  if (start.size() > 16 || end - at < 16) return std::memcmp(at, start.data(), start.size()) == 0;
  return first_set_in(load<SixteenBytes>(at) != std::bit_cast<SixteenBytes>(load_short(start))) >=
         start.size();
}

}  // namespace

bool is_json_value(std::string_view text) {
  text = trim(text);
  const char* const end = text.data() + text.size();
  return !text.empty() && skip_value(text.data(), end, 1) == end;
}

std::string explain_bad_json(std::string_view text) {
  int depth = 0;
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at != nullptr && at < end && depth <= deepest_json;) {
    depth += static_cast<int>((*at | 0x20) == '{') - static_cast<int>((*at | 0x20) == '}');
    at = *at == '"' ? skip_string(at, end) : at + 1;
  }
  return depth > deepest_json ? "JSON is nested deeper than the limit of 1,023 levels"
                              : "not one whole JSON value: " + excerpt(text);
}

void for_each_json_member(std::string_view value,
                          FunctionRef<void(std::string_view, std::string_view)> visit) {
  walk_value(value, [&](std::string_view name, std::string_view member) {
    visit(name, member);
    return true;
  });
}

std::optional<std::string_view> find_member(std::string_view value, std::string_view path,
                                            NameMatch match) {
  if (const auto whole = child_named(value, path, match)) return whole;
  for (std::size_t dot = path.find('.'); dot != npos; dot = path.find('.', dot + 1)) {
    const auto first = child_named(value, path.substr(0, dot), match);
    if (const auto found = first ? find_member(*first, path.substr(dot + 1), match) : std::nullopt)
      return found;
  }
  return std::nullopt;
}

ColumnPtr members_of(const ColumnPtr& cells, std::string_view path, std::uint64_t* found) {
  TextBuilder members(cells->size());
  for (const std::string_view cell : cells->texts()) {
    const auto member =
        is_json_value(cell) ? find_member(trim(cell), path, NameMatch::any_case) : std::nullopt;
    if (member && found != nullptr) ++*found;
    member && !is_json_null(*member) ? members.add_view(*member) : members.add_null();
  }
  return members.finish(cells);
}

void list_json_names(std::string_view value, std::set<std::string>& names,
                     const std::string& prefix) {
  if (value[0] != '{') return;
  for_each_json_member(value, [&](std::string_view written, std::string_view member) {
    if (written.starts_with('$') || names.size() >= 100) return;
    const std::string name = prefix + unescaped_name(written).substr(0, 100);
    names.insert(name);
    list_json_names(member, names, name + ".");
  });
}

void append_record_key(Bytes& out, std::string_view record) {
  if (record[0] != '{') return void(append_json_cell(out, record));
  std::vector<std::pair<std::string, std::string_view>> members;
  for_each_json_member(record, [&](std::string_view name, std::string_view value) {
    if (!is_json_null(value)) members.emplace_back(unescaped_name(name), value);
  });
  std::ranges::stable_sort(members, {},
                           [](const auto& member) -> const std::string& { return member.first; });
  for (const auto& [name, value] : members) {
    append_json_string(out, name);
    const std::size_t start = out.size();
    out.push_back(value[0] == '"' ? '"' : ':');
    append_json_cell(out, value);
    out.append_fixed(static_cast<std::uint32_t>(out.size() - start));
  }
}

std::size_t MemberPicker::want(const std::string& name) {
  const auto [entry, is_new] = places_.try_emplace(name, wanted_);
  wanted_ += is_new ? 1 : 0;
  return entry->second;
}

std::size_t MemberPicker::want_path(const std::string& dotted) {
  for (std::size_t dot = dotted.find('.'); dot != npos; dot = dotted.find('.', dot + 1))
    paths_.try_emplace(dotted.substr(0, dot + 1), unwanted);
  const auto [entry, is_new] = paths_.try_emplace(dotted, wanted_);
  wanted_ += is_new ? 1 : 0;
  return entry->second;
}

std::size_t MemberPicker::place_of(std::string name) {
  const auto found = places_.find(name);
  const std::size_t place = found == places_.end() ? unwanted : found->second;
  if (collects_names && place >= known_ && seen_.insert(name).second)
    new_names.push_back(std::move(name));
  return place;
}

void MemberPicker::forget_new_names_from(std::size_t count) {
  for (; new_names.size() > count; new_names.pop_back()) seen_.erase(new_names.back());
  record_.members.clear();
}

// `at` is the opening brace, or the end of the member before.
[[gnu::noinline]] const char* MemberPicker::learn(ExpectedMember& object, std::size_t number,
                                                  const char* at, const char* end) {
  const char* const mark = skip_spaces(at, end);
  if (mark == end || *mark != (number == 0 ? '{' : ',')) return nullptr;
  std::string_view name;
  const char* const value = skip_name(skip_spaces(mark + 1, end), end, name);
  if (value == nullptr) return nullptr;
  if (number == object.members.size()) object.members.emplace_back();
  ExpectedMember& member = object.members[number];
  member.before_value.assign(at, value);
  std::string path =
      object.path + (name.find('\\') == npos ? std::string(name) : unescaped_name(name));
  member.path = !paths_.empty() && paths_.contains(path + '.') ? path + '.' : "";
  member.members.clear();
  if (&object == &record_) {
    member.place = place_of(std::move(path));
  } else {
    member.place = paths_.contains(path) ? paths_.at(path) : unwanted;
  }
  return value;
}

[[gnu::noinline]] const char* MemberPicker::pick_items(const char* at, const char* end,
                                                       std::string_view* values) {
  if (at == end || *at != '[') return skip_value(at, end, 1);
  std::size_t number = 0;
  return walk_nested(at, end, 1, [&](std::string_view, std::string_view item) {
    if (const std::size_t place = place_of(std::to_string(++number)); place != unwanted)
      values[place] = item;
    return true;
  });
}

const char* MemberPicker::pick_members(ExpectedMember& object, const char* at, const char* end,
                                       int depth, std::string_view* values) {
  for (std::size_t number = 0;; ++number) {
    const char* value = nullptr;
    if (number < object.members.size() &&
        starts_with_bytes(at, end, object.members[number].before_value)) [[likely]] {
      value = skip_spaces(at + object.members[number].before_value.size(), end);
    } else {
      const char* const closing = skip_spaces(at + (number == 0 ? 1 : 0), end);
      if (closing < end && *closing == '}') return closing + 1;
      if ((value = learn(object, number, at, end)) == nullptr) return nullptr;
    }
    ExpectedMember& member = object.members[number];
    const bool goes_within = !member.path.empty() && value < end && *value == '{';
    at = goes_within ? pick_members(member, value, end, depth + 1, values)
                     : skip_value(value, end, depth + 1);
    if (at == nullptr) return nullptr;
    if (member.place != unwanted && values[member.place].data() == nullptr)
      values[member.place] = {value, at};
  }
}

bool MemberPicker::pick(std::string_view record, std::string_view* values) {
  const char* const at = record.data();
  const char* const end = at + record.size();
  return at != end && (*at == '{' ? pick_members(record_, at, end, 1, values)
                                  : pick_items(at, end, values)) == end;
}

}  // namespace rankfold::detail
