#pragma once

#include <string>
#include <vector>

#include "rankfold/output/public/output_options.h"

namespace rankfold {

// The names of a result's columns, which CSV and JSON Lines show.
struct Columns {
  std::vector<std::string> names;
  bool in_tsv = false;               // it has a header too
  RowFormat usual = RowFormat::tsv;  // unless the output's name or --output-format says otherwise
  bool spreads = false;              // a container's elements are columns, and not one cell
};

// A cell that is a number, written just so.
struct Numeral {
  std::string text;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& text;
  }
};

}  // namespace rankfold
