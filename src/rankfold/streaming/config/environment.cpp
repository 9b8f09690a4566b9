#include "rankfold/streaming/config/environment.h"

#include <filesystem>

#include "rankfold/base/public/strings.h"

namespace rankfold::detail::streaming {
namespace {

// Fills in $NAME and ${NAME}, as the shell that starts a container does.
std::string with_variables_filled(std::string_view text, const Variables& variables) {
  const auto is_in_name = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
  std::string filled;
  while (text.find('$') != npos) {
    filled += take_until(text, "$");
    const bool in_braces = text.starts_with('{') && text.find('}') != npos;
    const std::string name =
        in_braces ? std::string(text.substr(1, text.find('}') - 1))
                  : std::string(text.begin(), std::ranges::find_if_not(text, is_in_name));
    text.remove_prefix(name.size() + (in_braces ? 2 : 0));
    if (name.empty()) filled += '$';
    if (variables.contains(name)) filled += variables.at(name);
  }
  return filled += text;
}

// The property holds A=1,B=2, and PROPERTY.C holds one value, which may have commas.
void add_from(Variables& variables, const Properties& properties, const std::string& property) {
  const std::string list = properties.get(property).value_or("");
  for (std::string_view assignment : split(list, ",")) {
    if (assignment.find('=') == npos) continue;
    const std::string name(trim(take_until(assignment, "=")));
    variables[name] = with_variables_filled(assignment, variables);
  }
  for (const auto& [name, value] : properties.starting_with(property + "."))
    variables[name] = with_variables_filled(value, variables);
}

}  // namespace

Variables task_environment(const Properties& properties, bool is_map,
                           const std::string& directory) {
  Variables variables = child_environment();
  variables["PWD"] = directory;
  add_from(variables, properties, "mapreduce.admin.user.env");
  const std::string own = is_map ? "mapreduce.map.env" : "mapreduce.reduce.env";
  if (!properties.get(own)) add_from(variables, properties, "mapred.child.env");
  add_from(variables, properties, own);
  return variables;
}

Variables command_environment(const Spec& spec, const Properties& properties, bool is_map,
                              const std::string& directory) {
  Variables variables = task_environment(properties, is_map, directory);
  properties.export_to(variables);
  for (const auto& [name, value] : spec.arguments.command_environment) variables[name] = value;
  variables["TMPDIR"] = std::filesystem::path(directory).replace_filename("tmp");
  return variables;
}

}  // namespace rankfold::detail::streaming
