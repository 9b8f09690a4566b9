#include "rankfold/formats/format.h"

#include "rankfold/formats/lines.h"

namespace rankfold::detail {

std::size_t Sniffer::whole_records(ShardReader& /*shard*/, const Layout& /*layout*/,
                                   std::string_view text, RowState& /*state*/) const {
  return through_last_cut(text, Cut::lines);
}

Layout detect_layout(const Sniffer& format, ShardReader& shard) {
  Layout layout;
  layout.name = shard.name();
  format.detect(shard, layout);
  if (layout.is_ambiguous()) {
    shard.owner().reread(shard.name(), [&](ShardReader& again) {
      layout.narrow(format.sample_evidence(again, layout, {}));
    });
    layout.share_evidence();
  }
  return layout;
}

}  // namespace rankfold::detail
