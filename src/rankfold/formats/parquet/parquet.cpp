#include "rankfold/formats/parquet/parquet.h"

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/parquet/parquet_batch.h"

namespace rankfold::detail {
namespace {

class ParquetFormat final : public TableFileFormat {
 public:
  explicit ParquetFormat(TableRequest& request) : request_(request) {}

  bool recognizes(const ShardReader& shard) const override { return looks_like_parquet(shard); }
  // Each file has its own schema, so its columns are found when it is read.
  void detect(ShardReader& shard, Layout& layout) const override {
    require_parquet(shard.name());
    layout.locale.marks = point_only;
  }
  bool can_be_cut(const Layout& /*layout*/) const override { return false; }

  void read(ShardReader& shard, const Layout& layout, RowState /*state*/,
            VisitSourceBatch visit) override {
    shard.format = "parquet";
    if (shard.file() == nullptr)
      throw Error(shard.name() +
                  " is Parquet, which must be a file of its own, and not compressed or piped");
    if (request_.shape == Shape::adjacency)
      throw Error(shard.name() +
                  " is Parquet, which is read as edges; leave out --format adjacency");
    if constexpr (RANKFOLD_HAS_PARQUET)
      read_parquet_batches(shard, request_, layout, last_file_, visit);
  }

 private:
  TableRequest& request_;
  std::shared_ptr<ParquetFile> last_file_;
};

}  // namespace

bool is_named_parquet(std::string_view path) {
  const std::string name = ascii_lower(path);
  return name.ends_with(".parquet") || name.ends_with(".parq");
}

// PAR1 alone is also a gene, with which a table may start. A page or a footer starts with 0x15, or
// if it is encrypted with its length.
bool looks_like_parquet(const ShardReader& shard) {
  const std::string_view head = shard.head().substr(0, 8);
  const bool has_magic = head.starts_with("PAR1") || head.starts_with("PARE");
  return (has_magic && head.find_first_of(std::string_view("\0\x15", 2)) != npos) ||
         is_named_parquet(shard.name());
}

void require_parquet(const std::string& what) {
  if constexpr (RANKFOLD_HAS_PARQUET) return;
  throw UsageError(
      what +
      ": this build of Rankfold has no Parquet, since CMake did not find Apache Arrow; "
      "`./dev conda build` in its source makes one that has");
}

std::unique_ptr<TableFileFormat> parquet_format(TableRequest& request) {
  return std::make_unique<ParquetFormat>(request);
}

}  // namespace rankfold::detail
