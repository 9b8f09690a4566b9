// Expands prefixes and globs in a bucket, by the rules for files.

#include <fnmatch.h>

#include <map>

#include "rankfold/base/public/strings.h"
#include "rankfold/store/file_store.h"
#include "rankfold/store/s3/objects.h"
#include "rankfold/store/s3/s3_store.h"
#include "rankfold/store/table_folders.h"
#include "rankfold/system/signals.h"

namespace rankfold::detail::s3 {
namespace {

// The patterns without {a,b} that one stands for.
std::vector<std::string> without_braces(const std::string& pattern) {
  std::vector<std::size_t> marks;  // the outermost brace, and its commas
  int depth = 0;
  for (std::size_t at = 0; at < pattern.size(); at += pattern[at] == '\\' ? 2U : 1U) {
    if (pattern[at] == '{') ++depth;
    if (depth == 1 && std::string_view("{,}").find(pattern[at]) != npos) marks.push_back(at);
    if (pattern[at] != '}' || depth == 0 || --depth > 0) continue;
    std::vector<std::string> patterns;
    for (std::size_t i = 0; i + 1 < marks.size(); ++i) {
      const std::string choice = pattern.substr(marks[i] + 1, marks[i + 1] - marks[i] - 1);
      std::ranges::move(
          without_braces(pattern.substr(0, marks[0]) + choice + pattern.substr(at + 1)),
          std::back_inserter(patterns));
    }
    return patterns;
  }
  return {pattern};
}

// What one name stands for, by the rules for files: a prefix is a directory.
class Finder {
 public:
  // `starts` gets what was named or matched.
  Finder(ObjectPath place, const ListOptions& options, std::vector<std::string>& starts)
      : place_(std::move(place)), options_(options), starts_(starts) {}

  std::map<std::string, Object> find() {
    const HttpRequest head = head_of(place_);
    const bool may_be_object = !place_.key.empty() && !place_.key.ends_with('/');
    Client& client = Client::of_this_thread();
    const HttpResponse response =
        may_be_object ? ask_for_head(head, throw_if_interrupted) : HttpResponse{};
    if (response.is_good() && !is_folder(response)) {
      starts_.push_back(place_.name());
      return {{place_.key, object_in(response, place_.key)}};
    }
    if (response.is_worth_retrying() || response.trouble_lasts)
      response.check(head, client.settings());
    // A HEAD's answer has no body, so what is wrong with a bucket shows only here.
    const bool exists = add_folder(may_be_object ? place_.key + "/" : place_.key);
    if (exists || place_.key.empty()) return std::move(found_);
    if (is_glob(place_.key)) {
      for (const std::string& pattern : without_braces(place_.key)) add_matches("", pattern);
      if (!has_match_) throw Error("no object matches " + place_.name());
      return std::move(found_);
    }
    if (may_be_object && response.status != 404) response.check(head, client.settings());
    throw Error("cannot read " + place_.name() + ": there is no such object or prefix");
  }

 private:
  void add(Object object) {
    if (!marks_a_folder(object) && !options_.is_own(place_.with_key(object.key).name()))
      found_[object.key] = std::move(object);
  }

  bool add_folder(const std::string& prefix) {
    bool exists = false;
    bool is_marked_whole = false;
    const std::size_t found_before = found_.size();
    const auto visit = [&](Object object) {
      exists = true;
      const std::string_view below = std::string_view(object.key).substr(prefix.size());
      is_marked_whole |= below == "_SUCCESS";
      if (!options_.shows_hidden) refuse_logs_on_path_to(object.key, prefix.size());
      if (options_.shows_hidden || std::ranges::none_of(split(below, "/"), is_hidden))
        add(std::move(object));
      return true;
    };
    list_objects(place_.with_key(prefix),
                 options_.enters_subdirectories ? Depth::all : Depth::one_level, visit,
                 throw_if_interrupted);
    if (!exists && !prefix.empty()) return false;
    starts_.push_back(place_.with_key(prefix).name());
    if (found_.size() == found_before && !is_marked_whole) options_.on_empty(starts_.back());
    return exists;
  }

  void refuse_logs_on_path_to(const std::string& key, std::size_t from) const {
    for (std::size_t end = from; end < key.size();) {
      end = std::min(key.find('/', end + 1), key.size());
      refuse_table_log(place_.with_key(key.substr(0, end)).name());
    }
  }

  // A level at a time, so that a * near the top does not list a whole bucket.
  void add_matches(const std::string& folder, const std::string& pattern) {
    const std::size_t literal = std::min(pattern.find_first_of("*?[\\"), pattern.size());
    const std::size_t start = pattern.substr(0, literal).rfind('/') + 1;
    const std::size_t end = std::min(pattern.find('/', literal), pattern.size());
    const std::string parent = folder + pattern.substr(0, start);
    const std::string wanted = pattern.substr(start, end - start);
    if (wanted.empty()) return void(has_match_ |= add_folder(parent));
    const bool is_last = end == pattern.size();
    const auto visit = [&](Object object) {
      const bool is_folder = object.key.ends_with('/');
      std::string name = object.key.substr(parent.size());
      if (name.empty()) return true;
      if (is_folder) name.pop_back();
      if (fnmatch(wanted.c_str(), name.c_str(), 0) != 0) return true;
      if (is_hidden(name) && !is_hidden(wanted) && end + 1 >= pattern.size()) return true;
      if (is_folder) add_matches(object.key, is_last ? "" : pattern.substr(end + 1));
      if (is_folder || !is_last) return true;
      has_match_ = true;
      starts_.push_back(place_.with_key(object.key).name());
      add(std::move(object));
      return true;
    };
    list_objects(place_.with_key(folder + pattern.substr(0, literal)), Depth::one_level, visit,
                 throw_if_interrupted);
  }

  ObjectPath place_;
  const ListOptions& options_;
  std::vector<std::string>& starts_;
  std::map<std::string, Object> found_;
  bool has_match_ = false;
};

}  // namespace

std::vector<InputFile> S3Store::list(std::span<const std::string> names,
                                     const ListOptions& options) const {
  std::vector<InputFile> files;
  std::vector<std::string> starts;
  for (const std::string& name : names) {
    const ObjectPath place = ObjectPath::of(name);
    for (const auto& [key, object] : Finder(place, options, starts).find()) {
      files.push_back({.path = place.with_key(key).name(),
                       .bytes = object.bytes,
                       .modified_ns = object.modified_ns,
                       .mark = server_number(),
                       .version = object.etag});
    }
  }
  if (!options.shows_hidden) refuse_files_of_tables(*this, starts);
  return files;
}

std::vector<std::string> S3Store::first_names_in(const std::string& folder) const {
  const ObjectPath prefix = ObjectPath::of(folder);
  std::vector<std::string> names;
  const auto visit = [&](const Object& object) {
    names.push_back(object.key.substr(prefix.key.size()));
    return names.size() < 1000;
  };
  list_objects(prefix, Depth::one_level, visit, throw_if_interrupted, IfDenied::is_empty);
  return names;
}

}  // namespace rankfold::detail::s3
