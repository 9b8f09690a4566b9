#include "rankfold/formats/documents/wex.h"

#include <array>

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/documents/titles.h"
#include "rankfold/formats/lines.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

constexpr std::string_view null_field = "\\N";

std::string without_markup(std::string_view xml) {
  std::string text;
  while (!xml.empty()) {
    text += take_until(xml, "<");
    if (take_until(xml, ">").starts_with("space")) text += ' ';
  }
  return text;
}

}  // namespace

bool looks_like_wex(const ShardReader& shard) {
  const auto lines = first_lines(shard, 20);
  std::size_t matching = 0;
  bool telling = false;
  for (std::string_view rest : lines) {
    const std::string_view id = take_until(rest, "\t");
    take_until(rest, "\t");
    take_until(rest, "\t");
    const std::string_view xml = take_until(rest, "\t");
    if (!all_digits(id) && id != null_field) continue;
    const bool marked = xml.starts_with('<') || xml == null_field;
    matching += marked || !rest.empty() ? 1U : 0U;
    telling |= marked && rest.find('\t') == npos;
  }
  return telling && 2 * matching >= lines.size();
}

WexRow parse_wex_row(std::string_view line) {
  std::array<std::string_view, 5> fields;
  std::size_t count = 0;
  for (std::string_view& field : fields) {
    const std::size_t before = line.size();
    field = take_until(line, "\t");
    count += before > field.size() ? 1U : 0U;
    if (field == null_field) field = {};
  }
  if (count < 3)
    throw BadRecord("a WEX row needs an id, a title, a time and XML, separated by tabs");
  if (!trim(line).empty()) throw BadRecord("a WEX row has at most five fields");
  return {fields[1], fields[3], fields[4]};
}

std::string_view unescape_wex(std::string_view field, std::string& buffer) {
  if (field.find('\\') == npos) return field;
  buffer.clear();
  while (!field.empty()) {
    buffer += take_until(field, "\\");
    if (field.empty()) break;
    const std::size_t known = std::string_view("ntrbfv").find(field[0]);
    buffer += known == npos ? field[0] : "\n\t\r\b\f\v"[known];
    field.remove_prefix(1);
  }
  return buffer;
}

void for_each_wex_link(std::string_view xml, FunctionRef<void(std::string_view)> visit) {
  constexpr std::size_t longest_target = 4096;
  std::string buffer;
  take_until(xml, "<link");
  while (!xml.empty()) {
    std::string_view link = take_until(xml, "<link");  // links in a label come after the target
    if (link.empty() || (link[0] != '>' && !is_space(link[0]))) continue;
    take_until(link, ">");
    link = take_until(link, "</link>");
    take_until(link, "<target>");
    const std::size_t length = link.substr(0, longest_target).find("</target>");
    if (length == npos) continue;
    // The XML's own entities first; normalizing decodes the wiki text's.
    const std::string title = normalize_title(
        decode_entities(without_markup(unescape_wex(link.substr(0, length), buffer))));
    if (!title.empty()) visit(title);
  }
}

}  // namespace rankfold::detail
