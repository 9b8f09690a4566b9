#pragma once

#include "rankfold/output/output.h"
#include "rankfold/table/plan.h"

namespace rankfold::detail {

// Writes a table's rows in the format that the output asks for, or else as they were read.
class TableWriter {
 public:
  TableWriter(Engine& engine, OpenTable& table, Output& output);  // collective

  const Form& form() const { return style_.form; }  // in which the rows must be spelled
  void write(LinePass lines) const;                 // collective

  struct Style {
    Form form;
    std::string line_end = "\n";
    bool keeps_header = false;
  };

 private:
  Engine& engine_;
  OpenTable& table_;
  Output& output_;
  Style style_;
  std::string header_;
};

void write_table(Engine& engine, const TablePlan& plan, Output& output);  // collective

}  // namespace rankfold::detail
