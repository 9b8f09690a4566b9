#include "rankfold/job/public/format_options.h"

#include "rankfold/job/layout_options.h"

namespace rankfold {

using detail::declare_layout;

void declare_options(Options& options, TextFormat& format) {
  using Kind = TextFormat::Kind;
  options.choice("--format", format.kind,
                 {{"text", Kind::text},
                  {"gigaword", Kind::gigaword},
                  {"medline", Kind::medline},
                  {"wex", Kind::wex},
                  {"mediawiki", Kind::mediawiki},
                  {"pubmed", Kind::pubmed},
                  {"dblp", Kind::dblp},
                  {"csv", Kind::csv},
                  {"tsv", Kind::tsv},
                  {"jsonl", Kind::jsonl},
                  {"parquet", Kind::parquet},
                  {"wet", Kind::wet},
                  {"sequencefile", Kind::sequencefile}},
                 "Default: recognized from the first records, or else text");
  options.choice("--document", format.document_per_line, {{"file", false}, {"line", true}},
                 "What a document is in plain text");
  options.add("--text-field F", format.text_field,
              "The field or MapWritable entry that holds the text");
  options.add("--id-field F", format.id_field,
              "The field that names the document. Default: file and line");
  declare_layout(options, format.table);
}

void declare_options(Options& options, Analysis& analysis) {
  const auto switches = [&](const char* on, const char* off, bool& target,
                            const std::string& help) {
    options.flag(on, target, help + (target ? " (on)" : ""));
    options.flag(off, target, std::string("The opposite of ") + on, false);
  };
  options.choice("--tokens", analysis.tokens,
                 {{"whitespace", Tokens::whitespace},
                  {"words", Tokens::words},
                  {"punctuation", Tokens::punctuation},
                  {"alphanumeric", Tokens::alphanumeric}},
                 "How text is split");
  switches("--drop-numbers", "--keep-numbers", analysis.drop_numbers,
           "Drop tokens with digits and no letter");
  switches("--drop-possessives", "--keep-possessives", analysis.drop_possessives,
           "Take off a final 's");
  switches("--lowercase", "--keep-case", analysis.lowercase, "Lower-case the tokens");
  options.add("--min-length N", analysis.min_length, "Drop tokens with fewer characters");
  options.add("--stopwords FILE|english|none", analysis.stopwords, "Drop these words");
  options.add("--stem porter|english|...|none", analysis.stem, "A Snowball stemmer");
}

void declare_options(Options& options, TableFormat& format, Field::Use use) {
  using Kind = TableFormat::Kind;
  options.choice("--format", format.kind,
                 {{"csv", Kind::csv},
                  {"tsv", Kind::tsv},
                  {"jsonl", Kind::jsonl},
                  {"access", Kind::access},
                  {"parquet", Kind::parquet},
                  {"wet", Kind::wet}},
                 "Default: recognized from the first rows");
  declare_layout(options, format);
  // Accepted by all table jobs, so that one set of options can describe a file.
  options
      .choice("--decimal", format.decimal,
              {{"point", DecimalMark::point}, {"comma", DecimalMark::comma}},
              "The decimal mark. Default: found in each file")
      .hidden = use != Field::Use::number;
  options
      .add("--time-format PATTERN", format.time_format, "As for strptime, such as '%d/%m/%Y %H:%M'")
      .hidden = use != Field::Use::time;
}

}  // namespace rankfold
