#pragma once

#include "rankfold/formats/sniff/table_head.h"

namespace rankfold::detail {

// The comments and directives above a table's titles and header.
struct Preface {
  std::size_t end = 0;  // in the shard's head
  std::size_t comment_lines = 0;
  Comments comments = Comments::none;  // among the rows
  char separator = 0;                  // from Excel's sep= line
  std::string_view fields_line;        // of an extended log
};

Preface read_preface(const ShardReader& shard, const Wanted& wanted);

}  // namespace rankfold::detail
