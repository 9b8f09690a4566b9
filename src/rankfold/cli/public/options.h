#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/encoding/field_visitor.h"

namespace rankfold {

struct Checkpointing;
struct Settings;
struct Option;

namespace detail {

// For a job with a syntax of its own.
struct CustomSyntax {
  // Returns the arguments that it leaves to the shared options, which it is shown.
  std::function<std::vector<std::string>(const std::vector<std::string>&,
                                         const std::vector<Option>&)>
      take;
  std::function<void(Settings&)> apply;  // gives the settings what it took
  std::string help;                      // stands above the shared options
  std::vector<std::string> without;      // the shared options that it does not have
};

}  // namespace detail

struct Option {
  std::string names;       // "-k,--top", or a word in capitals for an argument before the inputs
  std::string value_name;  // empty for a flag
  std::string help;
  std::function<void(const std::string&)> set;  // throws a UsageError
  bool is_required = false;
  bool hidden = false;  // from --help
  const void* target = nullptr;
  bool yields = false;  // to an option of the same name that the job declares itself
  std::function<std::string()> show_value = nullptr;  // the target's, for messages
  bool repeats = false;  // it may be given many times, and is set in the order given
  bool identifies_run = true;

  bool has_name(std::string_view name) const {
    return std::ranges::count(split(names, ","), name) > 0;
  }
  Option& required() {
    is_required = true;
    return *this;
  }
  // For an option that changes nothing of what a checkpoint holds.
  Option& may_differ_on_resume() {
    identifies_run = false;
    return *this;
  }
};

// A job's own options. A target's first value is its default.
class Options {
 public:
  // For strings, numbers and optionals of those. `names` may end in the value's name: "--top N".
  template <class T>
  Option& add(const std::string& names, T& target, const std::string& help) {
    return shown(add_parsed(names, help + default_of(target),
                            [&target](const std::string& text) { parse(text, target); }),
                 target);
  }

  // A number that must lie in a range.
  template <class T, class Number>
  Option& add(const std::string& names, T& target, std::pair<Number, Number> range,
              const std::string& help) {
    const auto set = [&target, range](const std::string& text) {
      parse(text, target);
      if (!(target >= range.first && target <= range.second)) {
        throw UsageError(excerpt(text) + " is not between " + show(range.first) + " and " +
                         show(range.second));
      }
    };
    return shown(add_parsed(names, help + default_of(target), set), target);
  }

  template <class T>
  Option& flag(const std::string& names, T& target, const std::string& help, bool value = true) {
    return all_.emplace_back(
        Option{.names = names,
               .value_name = "",
               .help = help,
               .set = [&target, value](const std::string&) { target = value; },
               .target = &target,
               .show_value = [&target, value] { return target == value ? "on" : "off"; }});
  }

  template <class T>
  Option& choice(const std::string& name, T& target,
                 std::vector<std::pair<std::string, std::type_identity_t<T>>> choices,
                 std::string help) {
    std::string words;
    for (const auto& [word, value] : choices) {
      words += (words.empty() ? "" : "|") + word;
      if (value == target) help += " (" + word + ")";
    }
    const auto set = [&target, choices, words](const std::string& text) {
      for (const auto& [word, value] : choices) {
        if (word != text) continue;
        target = value;
        return;
      }
      throw UsageError(excerpt(text) + " is not one of " + words);
    };
    Option& option = add_parsed(name + " " + words, std::move(help), set);
    option.target = &target;
    option.show_value = [&target, choices]() -> std::string {
      for (const auto& [word, value] : choices) {
        if (value == target) return word;
      }
      return "not given";
    };
    return option;
  }

  Option& add_parsed(const std::string& names, std::string help,
                     std::function<void(const std::string&)> set) {
    const std::size_t space = names.find(' ');
    return all_.emplace_back(Option{names.substr(0, space),
                                    space == std::string::npos ? "VALUE" : names.substr(space + 1),
                                    std::move(help), std::move(set)});
  }

  const std::vector<Option>& all() const { return all_; }

  // The job reads no files, or names them with options of its own, so it may be given none.
  bool inputs_optional = false;
  // The job takes --checkpoint. Its mappers and reducers then change nothing that is used after
  // their stage, other than counters and accumulators.
  bool resumable = false;
  // The job writes a Table or a Corpus, so it takes --partition-by and --part-bytes.
  bool writes_table = false;
  // If set, -o is required and is a directory of these files.
  std::vector<std::string> output_files;
  // Whether the options, once they are set, ask only for text about the job. Then -o and
  // --checkpoint have no effect.
  std::function<bool()> only_explains = [] { return false; };
  std::optional<detail::CustomSyntax> syntax;
  const Checkpointing* checkpointing = nullptr;  // if --checkpoint is among these options

 private:
  template <class T>
  static Option& shown(Option& option, const T& target) {
    option.target = &target;
    option.show_value = [&target] { return show(target); };
    return option;
  }

  template <class T>
  static void parse(const std::string& text, T& target) {
    if constexpr (detail::is_instance<T, std::optional>) {
      parse(text, target.emplace());
    } else if constexpr (detail::Text<T>) {
      target = text;
    } else if (const auto number = parse_exactly<T>(text)) {
      target = *number;
    } else {
      throw UsageError(excerpt(text) + (std::is_integral_v<T> ? " is not a whole number in range"
                                                              : " is not a number"));
    }
  }

  template <class T>
  static std::string show(const T& value) {
    if constexpr (detail::is_instance<T, std::optional>) {
      return value ? show(*value) : "";
    } else if constexpr (detail::Text<T>) {
      return value;
    } else {
      std::array<char, 32> text{};
      return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
    }
  }

  template <class T>
  static std::string default_of(const T& value) {
    return show(value).empty() ? "" : " (" + show(value) + ")";
  }

  std::vector<Option> all_;
};

}  // namespace rankfold
