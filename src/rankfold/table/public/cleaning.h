#pragma once

// What Table::dedup() and Table::clean() are asked to do. Each member is the option of that name.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "rankfold/cli/public/options.h"

namespace rankfold {

// The columns that make a table's rows documents.
struct DocumentFields {
  std::string text = {};  // "text" if it is empty
  // Without it, an id is the file and line; of computed rows, the column "id" or the row's number.
  std::string id = {};
};

struct Deduplication {
  std::optional<double> near = std::nullopt;  // without it, only equal texts are duplicates
  std::optional<std::size_t> ngrams = std::nullopt;
  std::string clusters = {};  // a path

  void declare(Options& options);
};

// --dedup exact|near, with the options above.
struct DedupChoice {
  enum class Kind { none, exact, near };
  Kind kind = Kind::none;
  Deduplication details = {};

  void declare(Options& options);
  std::optional<Deduplication> chosen() const;  // throws a UsageError if the options conflict
};

struct Cleaning {
  std::string where = {};
  std::string rules = {};                                       // FineWeb's recipe if it is empty
  std::vector<std::pair<std::string, double>> thresholds = {};  // --set
  std::optional<std::uint64_t> repeated_lines = std::nullopt;
  std::vector<std::string> against = {};  // paths
  std::size_t against_ngrams = 13;
  DedupChoice dedup = {};
  bool shuffle = false;
  std::optional<std::uint64_t> seed = std::nullopt;
  std::string removed = {};  // a path

  void declare(Options& options);
};

}  // namespace rankfold
