// Puts a document's new text into its row.

#include "rankfold/base/public/strings.h"
#include "rankfold/columns/text/json_text.h"
#include "rankfold/expression/functions/kernels.h"
#include "rankfold/expression/functions/row_wise.h"
#include "rankfold/formats/csv/csv_writer.h"

namespace rankfold::detail {
namespace {

// A list stays a list, with an item for each line. In JSON, the old cell's bracket shows one.
void append_text_cell(Bytes& out, std::string_view text, const ColumnSpec& spec,
                      std::string_view old_cell) {
  if (spec.type.id == TypeId::list) return append_parts(out, text, "\n");
  if (spec.storage != Storage::json) return out.append(text);
  if (!old_cell.starts_with('[')) return append_json_string(out, text);
  out.push_back('[');
  while (!text.empty()) {
    append_json_string(out, take_until(text, "\n"));
    if (!text.empty()) out.push_back(',');
  }
  out.push_back(']');
}

}  // namespace

Kernel with_new_text_kernel(const Expr& call) {
  return [spec = call.spec](KernelArguments arguments, RowFaults&) {
    const Column& old_cells = *arguments[0];
    const Column& texts = *arguments[1];
    TextBuilder cells(texts.size());
    for (std::size_t row = 0; row < texts.size(); ++row) {
      if (texts.is_null(row))
        old_cells.is_null(row) ? cells.add_null() : cells.add_view(old_cells.texts()[row]);
      else
        cells.add_written([&](Bytes& out) {
          append_text_cell(out, texts.texts()[row], spec, old_cells.texts()[row]);
        });
    }
    return cells.finish(arguments[0]);
  };
}

Kernel delimited_cell_kernel(const Expr& call) {
  const Dialect dialect{call.arguments[1].text()[0], !call.arguments[2].text().empty()};
  return row_wise(
      [dialect, is_raw = !call.arguments[3].text().empty()](Bytes& out, std::string_view text) {
        append_delimited_cell(out, text, dialect, is_raw);
      });
}

}  // namespace rankfold::detail
