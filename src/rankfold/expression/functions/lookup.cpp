// Reads the signatures in the table of functions, and finds functions by name.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/expression/functions/functions.h"
#include "rankfold/text/nearest_names.h"

namespace rankfold::detail {

std::vector<std::string_view> Function::names() const {
  return split(signature.substr(0, signature.find('(')), "|");
}

std::vector<Function::Parameter> Function::parameters() const {
  const std::size_t start = signature.find('(') + 1;
  std::vector<Parameter> all;
  for (std::string_view one : split(signature.substr(start, signature.rfind(')') - start), ", ")) {
    if (one.starts_with('[')) one.remove_prefix(1);
    const bool is_optional =
        one.data() > signature.data() + std::min(signature.find('['), signature.size());
    one = one.substr(0, one.find_first_of("[]"));
    const std::string_view type = take_until(one, " = ");
    if (type != "...") all.push_back({type, one, is_optional || !one.empty()});
  }
  return all;
}

std::string_view Function::result_type() const {
  return trim(signature.substr(signature.rfind(')') + 1));
}

std::string Function::call_text() const {
  const std::size_t start = signature.find('(');
  return fmt::format("{}{}", name(), signature.substr(start, signature.rfind(')') + 1 - start));
}

const Function& function_of(const Expr& call) {
  static const auto by_name = [] {
    std::map<std::string_view, const Function*> all;
    for (const Function& function : all_functions())
      all[function.kind == Function::Kind::internal ? function.signature : function.name()] =
          &function;
    return all;
  }();
  return *by_name.at(call.function);
}

namespace {

const auto& functions_by_name() {
  static const auto by_name = [] {
    std::map<std::string_view, std::vector<const Function*>> all;
    for (const Function& function : all_functions()) {
      if (function.kind == Function::Kind::internal) continue;
      for (const std::string_view name : function.names()) all[name].push_back(&function);
    }
    return all;
  }();
  return by_name;
}

}  // namespace

const Function* find_function(std::string_view name) {
  const auto found = functions_by_name().find(name);
  return found == functions_by_name().end() ? nullptr : found->second[0];
}

std::vector<const Function*> functions_named(std::string_view name) {
  if (find_function(name) != nullptr) return functions_by_name().at(name);
  std::vector<std::string> known;
  for (const auto& entry : functions_by_name()) known.emplace_back(entry.first);
  if (name == "now" || name == "today" || name.starts_with("current_"))
    throw UsageError(
        "no result depends on the clock; pass the time with --param now=\"$(date -Is)\"");
  const std::string nearest = nearest_names(name, known);
  throw UsageError("there is no function " + excerpt(name) + "; " +
                   (nearest.empty() ? "`rankfold sql --functions` lists them" : nearest));
}

std::string list_of_functions() {
  constexpr std::array titles{"",      "Any type",        "Numbers",    "Text",   "Times",
                              "Lists", "Quality of text", "Aggregates", "Windows"};
  std::string text;
  Function::Kind last = Function::Kind::internal;
  for (const Function& function : all_functions()) {
    if (function.help.empty()) continue;
    if (std::exchange(last, function.kind) != function.kind)
      text += fmt::format("{}| {} | |\n|---|---|\n", text.empty() ? "" : "\n",
                          titles.at(static_cast<std::size_t>(last)));
    const std::vector<std::string_view> names = function.names();
    text += fmt::format("| `{}{}` | {} |\n", function.call_text(),
                        names.size() > 1
                            ? fmt::format("`, `{}", fmt::join(std::span(names).subspan(1), "`, `"))
                            : "",
                        function.help);
  }
  return text;
}

}  // namespace rankfold::detail
