// Lists and records, and values behind sort keys.

#include "rankfold/base/public/strings.h"
#include "rankfold/columns/nested.h"
#include "rankfold/columns/sort_key.h"
#include "rankfold/expression/functions/kernels.h"
#include "rankfold/expression/functions/row_wise.h"
#include "rankfold/formats/json/json_scanner.h"

namespace rankfold::detail {
namespace {

std::size_t row_in(const Column& column, std::size_t row) { return column.size() == 1 ? 0 : row; }

const ColumnSpec& item_spec_of(const Expr& call) { return call.arguments[0].spec.type.members[0]; }

// `write(out, row)` gives each row, even one of nulls.
template <class Write>
ColumnPtr write_each(KernelArguments arguments, Write write) {
  const std::size_t rows = rows_of(arguments);
  TextBuilder results(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    results.add_written([&](Bytes& out) { write(out, row); });
    check_text_bytes(results.bytes_written(), rows);
  }
  return results.finish();
}

}  // namespace

Kernel list_value_kernel(const Expr& call) {
  return [&item = call.spec.type.members[0]](KernelArguments arguments, RowFaults&) {
    return write_each(arguments, [&](Bytes& out, std::size_t row) {
      ListWriter list(out);
      for (const ColumnPtr& one : arguments)
        append_item(list.next(), *one, row_in(*one, row), item);
    });
  };
}

Kernel list_of_json_kernel(const Expr& /*call*/) {
  return row_wise([](Bytes& out, std::string_view text) {
    if (!trim(text).starts_with('[') || !is_json_value(text))
      throw BadRecord(excerpt(text) + " is not a list");
    ListWriter list(out);
    for_each_json_member(trim(text), [&](std::string_view, std::string_view item) {
      is_json_null(item) ? list.next().push_back(null_tag) : list.add_text(item);
    });
  });
}

Kernel list_length_kernel(const Expr& call) {
  return row_wise([&item = item_spec_of(call),
                   items = std::vector<std::string_view>()](std::string_view list) mutable {
    split_list(list, item, items);
    return static_cast<std::int64_t>(items.size());
  });
}

Kernel list_join_kernel(const Expr& call) {
  return row_wise([&item = item_spec_of(call), items = std::vector<std::string_view>()](
                      Bytes& out, std::string_view list, std::string_view separator) mutable {
    split_list(list, item, items);
    const ColumnPtr texts = to_text(decode_items(items, item, nullptr), item);
    for (std::size_t i = 0, joined = 0; i < items.size(); ++i) {
      if (texts->is_null(i)) continue;
      if (joined++ > 0) out.append(separator);
      out.append(texts->texts()[i]);
      check_text_bytes(out.size(), 1);
    }
  });
}

Kernel item_kernel(const Expr& call) {
  const Type& type = call.arguments[0].spec.type;
  Kernel find = row_wise([&type, items = std::vector<std::string_view>()](
                             std::string_view nested, std::int64_t place) mutable {
    if (type.id == TypeId::record) {
      const char* at = nested.data() + 1;
      const auto wanted = static_cast<std::size_t>(place);
      for (std::size_t member = 0; member < wanted; ++member) take_item(at, type.members[member]);
      return take_item(at, type.members[wanted]);
    }
    split_list(nested, type.members[0], items);
    place += place < 0 ? std::ssize(items) : -1;
    return place >= 0 && place < std::ssize(items) ? items[static_cast<std::size_t>(place)]
                                                   : std::string_view();
  });
  return [&call, find](KernelArguments arguments, RowFaults& faults) {
    const ColumnPtr items = find(arguments, faults);
    return decode_items(items->texts(), call.spec, items);
  };
}

Kernel sort_key_kernel(const Expr& call) {
  const std::string_view order = call.arguments[0].text();
  return [descends = order.starts_with("desc"), nulls_first = order.ends_with("first")](
             KernelArguments arguments, RowFaults&) {
    const std::size_t rows = rows_of(arguments);
    KeyColumn key{.descends = descends, .nulls_first = nulls_first};
    for (const ColumnPtr& part : arguments.subspan(1))
      (part->physical == Physical::bytes ? key.texts : key.values) =
          part->size() < rows ? repeated(part, rows) : part;
    return sort_keys({&key, 1}, rows);
  };
}

Kernel with_key_kernel(const Expr& call) {
  return [&spec = call.arguments[0].spec](KernelArguments arguments, RowFaults&) {
    return write_each(arguments, [&](Bytes& out, std::size_t row) {
      for (const ColumnPtr& key : arguments.subspan(1)) out.append(key->texts()[row_in(*key, row)]);
      const std::size_t start = out.size();
      append_item(out, *arguments[0], row_in(*arguments[0], row), spec);
      end_keyed_item(out, start);
    });
  };
}

Kernel without_key_kernel(const Expr& call) {
  return [&call](KernelArguments arguments, RowFaults&) {
    std::vector<std::string_view> items;
    for (const std::string_view keyed : arguments[0]->texts())
      items.push_back(keyed.empty() ? std::string_view() : item_behind_key(keyed));
    return decode_items(items, call.spec, arguments[0]);
  };
}

}  // namespace rankfold::detail
