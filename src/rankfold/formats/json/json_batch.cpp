// JSON records as columns. Only the wanted members are picked, and they stay views into the input.

#include "rankfold/formats/json/json_batch.h"

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/sniff/cell_kinds.h"

namespace rankfold::detail {
namespace {

// At least as many as it has values and names.
std::size_t count_json_separators(std::string_view text) {
  std::size_t count = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\\') ++at;
    if (c == '"') in_string = !in_string;
    if (!in_string && (c == ',' || c == ':' || c == '[' || c == '{')) ++count;
  }
  return count;
}

}  // namespace

void check_json_size(ShardReader& shard, std::string_view record) {
  if (record.size() > shard.most_values() && count_json_separators(record) > shard.most_values())
    shard.refuse_values(record.data(), "JSON values and names");
}

JsonBatch::JsonBatch(TableRequest& request, ShardReader& of_shard, const Layout& of_layout,
                     VisitSourceBatch visit)
    : SourceBatch(TableKind::json, request, of_shard, of_layout, visit) {
  // The whole rows come first, so that no other name hides that it is new to them.
  std::vector<SlotSource> of_whole_rows;
  if (const auto& whole = request.whole_rows) {
    if (whole->kind != TableKind::json && !trim(shard.head()).empty())
      refuse_file("their formats differ");
    picker_.collects_names = true;
    for (const std::string& name : whole->names) {
      of_whole_rows.push_back({searches_.size()});
      searches_.push_back({{{picker_.want(name), ""}}});
    }
  }
  picker_.end_known_names();

  for (std::size_t slot = 0; slot < request.fields.size(); ++slot) {
    const Field& field = request.fields[slot];
    const auto in_folders =
        json_.loose_fields.contains(slot) ? source_in_folders(field.name) : std::nullopt;
    if (in_folders) {
      sources_.push_back(*in_folders);
      ++request.found.records_with[slot];
    } else if (const auto parts = date_and_clock_in(field)) {
      const std::size_t date = add_search(field, slot, parts->first);
      sources_.push_back({date, add_search(field, no_column, parts->second)});
    } else {
      sources_.push_back({add_search(field, slot, field.name)});
    }
  }
  std::ranges::move(of_whole_rows, std::back_inserter(sources_));
}

void JsonBatch::add_starts(MemberSearch& search, std::string_view path) {
  search.starts.push_back({picker_.want(std::string(path)), ""});
  if (path.find('.') != npos && !path.ends_with('.'))
    search.starts.push_back({picker_.want_path(std::string(path)), ""});
  for (std::size_t dot = path.find('.'); dot != npos; dot = path.find('.', dot + 1))
    search.starts.push_back(
        {picker_.want(std::string(path.substr(0, dot))), std::string(path.substr(dot + 1))});
}

std::size_t JsonBatch::add_search(const Field& field, std::size_t slot, const std::string& path) {
  MemberSearch search{.field = slot};
  for (const std::string_view usual : split(field.usual_name, "|")) {
    add_starts(search, usual);
    search.loose_paths.emplace_back(usual);
  }
  add_starts(search, path);
  const bool is_loose =
      slot == no_column || (json_.loose_fields.contains(slot) && !request_.uses[slot].is_exact);
  // Which of an object's members are a graph's names, their order cannot tell.
  if (is_loose && (request_.shape == Shape::table || field.usual_name.empty())) {
    search.loose_paths.push_back(path);
    search.loose_number = parse_exactly<std::size_t>(path).value_or(0);
    search.minds_case = field.usual_name.empty() && slot != no_column;
  }
  if (json_.fields_in_any_case.contains(slot)) search.loose_paths.push_back(path);
  searches_.push_back(std::move(search));
  return searches_.size() - 1;
}

void JsonBatch::add(std::string_view record) {
  constexpr std::size_t most_rows = 2048;
  constexpr std::size_t most_values = 1 << 18;
  check_json_size(shard, record);
  const std::size_t start = values_.size();
  const std::size_t names = picker_.new_names.size();
  values_.resize(start + picker_.size());
  if (!picker_.pick(trim(record), values_.data() + start)) [[unlikely]] {
    values_.resize(start);
    picker_.forget_new_names_from(names);
    throw BadRecord(explain_bad_json(record));
  }
  records_.push_back(record);
  if (++rows_ == most_rows || values_.size() >= most_values) hand_over();
}

std::optional<std::string_view> JsonBatch::find_loosely(const MemberSearch& search,
                                                        std::string_view record) {
  std::optional<std::string_view> found;
  if (record[0] != '{') return found;
  for (const std::string& path : search.loose_paths) {
    if ((found = find_member(record, path, NameMatch::any_case))) return found;
  }
  if (search.loose_number == 0) return found;
  std::size_t number = 0;
  for_each_json_member(record, [&](std::string_view, std::string_view value) {
    if (++number == search.loose_number) found = value;
  });
  return found;
}

ColumnPtr JsonBatch::read_column(std::size_t column) {
  const MemberSearch& search = searches_[column];
  TextBuilder values(rows_);
  std::uint64_t exact = 0;
  std::uint64_t loose = 0;
  const std::size_t width = picker_.size();
  const std::size_t first = search.starts[0].place;
  const std::size_t second =
      search.starts.size() > 1 && search.starts[1].rest.empty() ? search.starts[1].place : first;
  for (std::size_t row = 0; row < rows_; ++row) {
    const std::string_view* const picked = &values_[row * width];
    std::string_view found = picked[picked[first].data() != nullptr ? first : second];
    for (auto start = search.starts.begin();
         found.data() == nullptr && start != search.starts.end(); ++start) {
      found = picked[start->place];
      if (found.data() != nullptr && !start->rest.empty())
        found = find_member(found, start->rest, NameMatch::exact).value_or(std::string_view());
    }
    if (found.data() != nullptr) {
      ++exact;
    } else if (!search.loose_paths.empty()) {
      found = find_loosely(search, trim(records_[row])).value_or(std::string_view());
      loose += found.data() != nullptr ? 1U : 0U;
    }
    found.data() != nullptr && !is_json_null(found) ? values.add_view(found) : values.add_null();
  }

  if (search.field == no_column) return values.finish();
  std::vector<std::uint64_t>& counts = request_.found.records_with;
  const std::size_t fields = request_.fields.size();
  counts[search.field] += exact + loose;
  counts[fields + search.field] += search.minds_case ? exact : 0;
  counts[2 * fields + search.field] += search.minds_case ? loose : 0;
  return values.finish();
}

// A field that no record has is a mistake, whether or not it is read.
void JsonBatch::before_visit() {
  TableFindings& found = request_.found;
  for (std::size_t row = 0; row < rows_ && found.json_records + row < 20; ++row)
    list_json_names(trim(records_[row]), found.json_names);
  found.json_records += rows_;
  has_arrays_ = trim(records_[0]).starts_with('[');
  for (std::size_t field = 0; field < request_.fields.size(); ++field) {
    if (found.records_with[field] == 0) read(field);
  }
}

// A line may hold many records of an array.
std::string JsonBatch::id_of(std::size_t row) {
  if (json_.has_record_per_line()) return SourceBatch::id_of(row);
  return shard.name() + "@" + std::to_string(shard.offset_of(locate(row)));
}

void JsonBatch::forget_rows() {
  records_.clear();
  values_.clear();
}

}  // namespace rankfold::detail
