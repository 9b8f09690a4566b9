#include "rankfold/output/row_format.h"

#include <fmt/format.h>

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/compress/codec.h"
#include "rankfold/formats/parquet/parquet.h"

namespace rankfold::detail {
namespace {

// In lower case, and without what names a compression.
std::string bare_name(const std::string& path) {
  std::string name = ascii_lower(path);
  while (name.ends_with('/')) name.pop_back();
  if (codec_by_extension(name) != Codec::none) name.resize(name.rfind('.'));
  return name;
}

std::string extension_of(const std::string& path) {
  const std::string name = bare_name(path);
  const std::size_t dot = name.rfind('.');
  return dot == npos ? "" : name.substr(dot + 1);
}

}  // namespace

std::optional<RowFormat> row_format_named(const std::string& path) {
  const std::string extension = extension_of(path);
  if (extension == "tsv") return RowFormat::tsv;
  if (extension == "csv") return RowFormat::csv;
  if (extension == "jsonl" || extension == "ndjson") return RowFormat::jsonl;
  if (is_named_parquet(bare_name(path))) return RowFormat::parquet;
  return std::nullopt;
}

std::optional<RowFormat> row_format_of(const OutputOptions& options) {
  const std::string extension = extension_of(options.path);
  constexpr std::string_view others =
      "json xlsx xls ods arrow feather avro orc h5 hdf5 npy npz pkl rds xml html yaml db "
      "sqlite pdf svg png zip tar mtx graphml gml gexf";
  if (std::ranges::count(split(others, " "), extension) > 0) {
    throw UsageError(
        fmt::format("{}: this job cannot write .{}; name the output .tsv, .csv, .jsonl or .parquet",
                    options.path, extension));
  }
  std::optional<RowFormat> named = row_format_named(options.path);
  if (named && options.format && named != options.format)
    throw UsageError("--output-format disagrees with the name " + options.path);
  if (!named) named = options.format;
  if (named != RowFormat::parquet) return named;
  require_parquet(options.format ? "--output-format parquet" : options.path);
  if (options.codec != Codec::none || codec_by_extension(options.path) != Codec::none)
    throw UsageError("Parquet is compressed within, and cannot be compressed again");
  return named;
}

}  // namespace rankfold::detail
