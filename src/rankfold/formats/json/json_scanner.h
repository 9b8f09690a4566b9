#pragma once

// Checks JSON and finds its members where they lie, without building a tree. So a value keeps its
// bytes, and one that is not wanted costs only its check. It also takes what Python writes: NaN,
// Infinity, integers of any length, and halves of surrogate pairs. Its callers check the UTF-8.

#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "rankfold/base/public/bytes.h"
#include "rankfold/base/public/function_ref.h"
#include "rankfold/columns/column.h"

namespace rankfold::detail {

inline constexpr int deepest_json = 1023;

bool is_json_value(std::string_view text);

// Why a text is none, as a message.
std::string explain_bad_json(std::string_view text);

// The rest takes a valid value without spaces around it.

inline bool is_json_null(std::string_view value) { return (value[0] | 0x20) == 'n'; }  // or NaN

// A name is as it is written, without its quotes. An array's items have none.
void for_each_json_member(std::string_view value,
                          FunctionRef<void(std::string_view name, std::string_view member)> visit);

// A dotted path, whose names may hold dots themselves. An array's items count from 0, as in
// MongoDB.
enum class NameMatch { exact, any_case };
std::optional<std::string_view> find_member(std::string_view value, std::string_view path,
                                            NameMatch match);

// The same for each of some cells, in any letter case. Those that are no JSON have no members. It
// adds those that have it to `found`.
ColumnPtr members_of(const ColumnPtr& cells, std::string_view path, std::uint64_t* found = nullptr);

// Adds dotted paths to its members, up to a hundred in all.
void list_json_names(std::string_view value, std::set<std::string>& names,
                     const std::string& prefix = "");

// The same bytes for records that have the same members but null ones, in any order.
void append_record_key(Bytes& out, std::string_view record);

// Picks named members out of one record after another. Records mostly have the same names in the
// same order, so it remembers the bytes before each value, and looks a name up only where those
// differ.
class MemberPicker {
 public:
  static constexpr std::size_t unwanted = SIZE_MAX;

  std::size_t want(const std::string& name);         // its place among the values
  std::size_t want_path(const std::string& dotted);  // through objects
  std::size_t size() const { return wanted_; }

  // Sets the values of the members that it has, where they have no address yet. An array's items
  // are named from 1. False if the record is not valid.
  bool pick(std::string_view record, std::string_view* values);

  // Names that are wanted from now on are still new when they come.
  void end_known_names() { known_ = wanted_; }
  void forget_new_names_from(std::size_t count);  // which came from a bad record

  bool collects_names = false;
  std::vector<std::string> new_names;  // each once

 private:
  struct ExpectedMember {
    std::string before_value;
    std::size_t place = unwanted;
    std::string path = {};  // with a final dot, if something within it is wanted
    std::vector<ExpectedMember> members = {};
  };

  std::size_t place_of(std::string name);
  const char* learn(ExpectedMember& object, std::size_t number, const char* at, const char* end);
  const char* pick_members(ExpectedMember& object, const char* at, const char* end, int depth,
                           std::string_view* values);
  const char* pick_items(const char* at, const char* end, std::string_view* values);

  std::unordered_map<std::string, std::size_t> places_;
  std::size_t wanted_ = 0;
  std::size_t known_ = 0;
  std::unordered_set<std::string> seen_;                // of the new names
  std::unordered_map<std::string, std::size_t> paths_;  // and their starts, each with a final dot
  ExpectedMember record_;
};

}  // namespace rankfold::detail
