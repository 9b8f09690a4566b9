#include "rankfold/input/group/reader_group.h"

#include "rankfold/text/scan.h"

namespace rankfold::detail {
namespace {

class StretchPiece final : PieceOwner, ByteSource {
 public:
  StretchPiece(Pass& pass, const StreamStart& start, const Stretch& stretch,
               bool is_only_a_look = false)
      : pass_(pass),
        start_(start),
        stretch_(stretch),
        is_only_a_look_(is_only_a_look),
        before_(stretch.from.offset > start.origin ? std::string_view(&stretch_.from.before, 1)
                                                   : ""),
        rest_(stretch.text),
        in_(*this, pass.options.unpack.buffer_bytes, stretch.from.offset - before_.size()),
        piece_(start, in_,
               {stretch.from.offset,
                stretch.is_last ? UINT64_MAX : stretch.from.offset + stretch.text.size()},
               stretch.from.line, pass.options.record_limit, *this) {}

  Piece& piece() { return piece_; }

 private:
  std::size_t read(std::span<char> to) override {
    std::string_view& from = before_.empty() ? rest_ : before_;
    const std::size_t count = from.copy(to.data(), to.size());
    from.remove_prefix(count);
    return count;
  }
  void advanced(std::size_t bytes) override {
    if (!is_only_a_look_) pass_.advanced(bytes);
  }
  void reject(FunctionRef<std::string()> describe) override {
    if (!is_only_a_look_) pass_.reject(describe);
  }
  bool reread(const std::string& /*name*/, FunctionRef<void(Piece&)> look) override {
    look(StretchPiece(pass_, start_, stretch_, true).piece());
    return true;
  }

  Pass& pass_;
  const StreamStart& start_;
  Stretch stretch_;
  bool is_only_a_look_;
  std::string_view before_;
  std::string_view rest_;
  BufferedReader in_;
  Piece piece_;
};

}  // namespace

Stream Teamwork::settle(Piece& piece) const {
  const Layout* const told = layout_for(piece);
  Layout layout = told != nullptr ? *told : settle_alone(format, piece);
  layout.is_shared = true;
  return {piece.start(), std::move(layout)};
}

Stretch Teamwork::cut(const Stream& stream, Cursor& cursor, std::string_view text,
                      bool is_last) const {
  Stretch stretch{cursor, text, is_last};
  if (!is_last && !text.empty()) {
    text.remove_suffix(1);  // so that the last stretch is never empty
    StretchPiece looked_at(pass, stream.start, stretch, true);
    stretch.text =
        text.substr(0, format.whole_records(looked_at.piece(), stream.layout, text, cursor.state));
  }
  cursor.offset += stretch.text.size();
  cursor.line += count_line_ends(stretch.text);
  if (!stretch.text.empty()) cursor.before = stretch.text.back();
  return stretch;
}

void Teamwork::read(const Stream& stream, const Stretch& stretch) const {
  if (stretch.text.empty()) return;
  pass.read(StretchPiece(pass, stream.start, stretch).piece(),
            {shard, &stream.layout, stretch.from.state}, visit);
}

void Teamwork::read_whole(const StreamStart& small) const {
  pass.read(StretchPiece(pass, small, {{small.origin}, small.head, true}).piece(),
            {shard, nullptr, {}}, visit);
}

std::optional<Mark> Teamwork::resumed() const {
  const std::string saved =
      claim.lot.has_breaks ? pass.listener.breaks->resumed_within(shard.index) : "";
  return saved.empty() ? std::nullopt : std::optional(decode_value<Mark>(saved));
}

bool Teamwork::is_break_due(std::uint64_t stretches, double share) const {
  return claim.lot.has_breaks && pass.listener.breaks->is_due(stretches, share);
}

void Teamwork::take_break(const Mark& mark) const {
  Agreement& agreement = pass.comm.agreement();
  const auto together = agreement.allow_collectives();
  agreement.now_reading(UINT32_MAX);
  pass.count_totals();
  pass.listener.breaks->take(shard.index, encode_value(mark));
}

}  // namespace rankfold::detail
