#include "rankfold/graph/load/listed_vertices.h"

#include <fmt/format.h>

#include <set>

#include "rankfold/formats/documents/text_field.h"
#include "rankfold/formats/graph/matrix_market.h"
#include "rankfold/formats/sniff/cell_kinds.h"

namespace rankfold::detail {

ListedVertices::ListedVertices(Input& list, EdgeCollector& collected)
    : list_(list), collected_(collected) {
  if (!list.files().empty()) read_head();
  names_ = list.comm().broadcast(names_);
  others_ = list.comm().broadcast(others_);
  may_have_header_ = list.comm().any(may_have_header_ && others_.empty() && names_.size() > 1 &&
                                     !is_number_or_time(names_[0]));
  if (may_have_header_ || !others_.empty()) epochs_of_edges_ = collected.start_epoch();
}

void ListedVertices::read_head() {
  constexpr std::size_t most_cells = 2000;
  const InputFile& file = list_.files()[0];
  list_.look(file, [&](ShardReader& shard) {
    if (looks_like_matrix_market(shard)) return shard.stop();
    TableReader table(graph_request(Shape::vertices, {}, "", "", ""));
    const Layout layout = detect_layout(table, shard);
    may_have_header_ =
        table.is_delimited(layout) && layout.names.empty() && is_named_as_table(file.path);
    table.read_rows(shard, layout, {}, [&](const Row& row) {
      if (names_.size() + others_.size() > most_cells) return shard.stop();
      names_.emplace_back(without_zero_fraction(row.text(0)));
      for (const std::string_view cell : row.all()) {
        if (cell != row.text(0) && cell != row.raw()) others_.emplace_back(cell);
      }
    });
    shard.stop();
  });
}

void ListedVertices::check() const {
  if (epochs_of_edges_ == 0) return;
  const std::string& path = list_.facts().first.path;
  const std::set<std::string_view> names(names_.begin(), names_.end());
  const std::set<std::string_view> others(others_.begin(), others_.end());
  std::array<std::uint64_t, 3> counts{};
  Observer no_observer;
  collected_.uses().scan(Spool::Reader::keep, no_observer, [&](const EncodedPair& use) {
    if (decode_value<NameUse>(use.value).epoch >= epochs_of_edges_) return;
    counts[0] += names.contains(use.key) ? 1U : 0U;
    counts[1] += others.contains(use.key) ? 1U : 0U;
    counts[2] += use.key == names_[0] ? 1U : 0U;
  });
  list_.comm().sum(counts);
  const auto [names_in_edges, others_in_edges, first_in_edges] = counts;
  if (names_in_edges == 0 && others_in_edges > 0) {
    throw Error(
        fmt::format("{}: the column that starts with {} has no name of any edge, but another one "
                    "has; choose one with --vertex-field",
                    path, excerpt(names_[0])));
  }
  if (may_have_header_ && first_in_edges == 0 && names_in_edges > 0) {
    throw Error(fmt::format(
        "{}:1: {} is in no edge, and may be a header; give --vertex-field with that name, or "
        "--vertex-field 1 if it is a vertex",
        path, excerpt(names_[0])));
  }
}

}  // namespace rankfold::detail
