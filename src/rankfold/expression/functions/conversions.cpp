// Functions that turn a column into another type or format.

#include <algorithm>

#include "rankfold/columns/text/cell_parser.h"
#include "rankfold/columns/text/json_text.h"
#include "rankfold/expression/functions/kernels.h"
#include "rankfold/formats/json/json_scanner.h"

namespace rankfold::detail {
namespace {

// Calls `add(builder, text)` for each row that is not null.
template <class Add>
ColumnPtr map_texts(const ColumnPtr& texts, Add add) {
  TextBuilder builder(texts->size());
  for (std::size_t row = 0; row < texts->size(); ++row)
    texts->is_null(row) ? builder.add_null() : add(builder, texts->texts()[row]);
  return builder.finish(texts);
}

}  // namespace

Kernel text_kernel(const Expr& call) {
  return [&from = call.arguments[0].spec](KernelArguments arguments, RowFaults&) {
    return to_text(arguments[0], from);
  };
}

Kernel parse_kernel(const Expr& call) {
  const std::string_view how = call.arguments[1].text();
  const Strictness strictness =
      how == "strict" ? Strictness::strict
                      : (how == "lenient" ? Strictness::lenient : Strictness::unambiguous);
  const std::string zone_name(call.arguments[2].text());
  const auto zone = zone_name.empty() ? nullptr : std::make_shared<const Zone>(zone_name);
  return [&call, strictness, zone](KernelArguments arguments, RowFaults& faults) {
    const std::size_t before = faults.size();
    ColumnPtr values = parse_column(arguments[0], call.arguments[0].spec,
                                    {call.spec.type.family(), strictness, zone.get()}, faults);
    for (std::size_t i = before; arguments.size() > 3 && i < faults.size(); ++i)
      faults[i].place = arguments[3]->texts()[faults[i].row];
    return values;
  };
}

Kernel cast_kernel(const Expr& call) {
  return [&call](KernelArguments arguments, RowFaults& faults) {
    return cast(arguments[0], call.arguments[0].spec, call.spec, faults);
  };
}

Kernel with_locale_kernel(const Expr& call) {
  const Family family = call.arguments[1].text() == "time" ? Family::time : Family::number;
  return [family, from = CellParser(call.arguments[0].spec.locale),
          to = CellParser(call.spec.locale)](KernelArguments arguments, RowFaults&) {
    return with_locale(arguments[0], family, from, to);
  };
}

Kernel without_zero_fraction_kernel(const Expr& call) {
  const char mark = call.arguments[0].spec.locale.likely_mark() == comma_only ? ',' : '.';
  return [mark](KernelArguments arguments, RowFaults&) {
    return map_texts(arguments[0], [mark](TextBuilder& builder, std::string_view text) {
      builder.add_view(without_zero_fraction(text, mark));
    });
  };
}

Kernel plain_json_kernel(const Expr& /*call*/) {
  return [](KernelArguments arguments, RowFaults&) {
    Bytes cell;
    return map_texts(arguments[0], [&](TextBuilder& builder, std::string_view value) {
      if (std::string_view within; find_cell_in_json(value, within)) return builder.add_view(value);
      cell.clear();
      const CellType type = append_json_cell(cell, value);
      const bool is_bare = type == CellType::json || type == CellType::boolean ||
                           type == CellType::integer ||
                           (type == CellType::real && is_digit(cell.view().back()));
      builder.add_written([&](Bytes& out) {
        is_bare ? out.append(cell.view()) : append_json_string(out, cell.view());
      });
    });
  };
}

Kernel member_kernel(const Expr& call) {
  return [&call](KernelArguments arguments, RowFaults&) {
    return members_of(to_text(arguments[0], call.arguments[0].spec), call.arguments[1].text());
  };
}

}  // namespace rankfold::detail
