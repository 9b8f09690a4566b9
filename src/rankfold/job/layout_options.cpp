#include "rankfold/job/layout_options.h"

#include "rankfold/base/public/strings.h"

namespace rankfold::detail {

void declare_layout(Options& options, TableFormat& format) {
  options
      .add_parsed("--separator CHAR",
                  "A table's separator, or tab, space or none. Default: found in each file",
                  [&format](const std::string& text) {
                    std::string separator = text;
                    for (const auto& [name, character] : {std::pair{"tab", "\t"},
                                                          {"\\t", "\t"},
                                                          {"space", " "},
                                                          {"comma", ","},
                                                          {"semicolon", ";"},
                                                          {"pipe", "|"},
                                                          {"none", "\n"}}) {
                      if (text == name) separator = character;
                    }
                    if (separator.size() != 1 || separator == "\"" || is_line_end(text[0]))
                      throw UsageError(excerpt(text) + " is not one ASCII character");
                    format.separator = separator[0];
                  })
      .yields = true;
  options.flag("--header", format.header, "A table's first row is a header");
  options.flag("--no-header", format.header, "A table's first row is data", false);
  using Quoting = TableFormat::Quoting;
  options
      .choice("--quoting", format.quoting,
              {{"rfc", Quoting::rfc}, {"backslash", Quoting::backslash}, {"none", Quoting::none}},
              "How a table escapes quotes. Default: found in each file")
      .yields = true;
  options
      .choice("--comments", format.comments, {{"yes", true}, {"no", false}},
              "Whether a table's lines that start with # are comments")
      .yields = true;
}

}  // namespace rankfold::detail
