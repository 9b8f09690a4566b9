#include "rankfold/table/public/corpus.h"

#include "rankfold/table/stored_documents.h"

namespace rankfold {

using namespace detail;

namespace {

// Passes all on to another listener, and tells of each segment first.
template <class Start>
class BeforeSegments final : public Listener {
 public:
  BeforeSegments(Listener& other, Start start) : other_(other), start_(std::move(start)) {}

  void start_segment(std::uint32_t number) override {
    start_(number);
    other_.start_segment(number);
  }
  void consumed(std::size_t bytes) override { other_.consumed(bytes); }

 private:
  Listener& other_;
  Start start_;
};

// What the first pass took must not be skipped now, unseen.
std::string_view spelled(StoredDocuments::Spell spell) {
  try {
    return spell();
  } catch (const BadRecord& bad) {
    throw std::runtime_error(bad.what());
  }
}

}  // namespace

Corpus::Corpus(Job& job, const TextFormat& format, Ids ids)
    : engine_(job.engine()),
      input_(job.input()),
      stored_(StoredDocuments::open(engine_, input_, format, ids == Ids::used, job.output())) {
  if (input_.facts().has_pipe && can_be_written()) piped_ = std::make_unique<LocalPairs>(engine_);
}

Corpus::~Corpus() = default;

bool Corpus::can_be_written() const { return stored_->can_be_written(); }

Source<TextRecord> Corpus::records() {
  const auto read = [this](Listener& listener, Source<TextRecord>::Visit visit) {
    PlacedValues::SegmentSizes sizes;
    BeforeSegments counter(listener, [&](std::uint32_t number) {
      sizes.emplace_back(number, 0);
      if (piped_) piped_->start_segment(number);
    });
    counter.breaks = listener.breaks;
    stored_->read(counter, [&](const TextRecord& record, StoredDocuments::Spell spell) {
      if (piped_) piped_->add_raw("", spell());
      try {
        visit(record);
      } catch (const BadRecord& bad) {  // skipping it in one pass alone would shift the positions
        throw std::runtime_error(bad.what());
      }
      ++sizes.back().second;
    });
    // With breaks, the next pass may give the ranks other parts.
    if (listener.breaks == nullptr) sizes_ = std::move(sizes);
  };
  return {engine_, read, [this] { stored_->conclude(); }};
}

void Corpus::write_without(Pairs& left_out) {
  const auto operation = engine_.comm.agreement().operation("write_without()");
  require(can_be_written(), "the corpus is in a format that can be written");
  const auto read_again = [this](Listener& listener,
                                 FunctionRef<void(StoredDocuments::Spell)> visit) {
    if (piped_) {
      return piped_->scan(Spool::Reader::drain, listener,
                          [&](const EncodedPair& kept) { visit([&] { return kept.value; }); });
    }
    const auto on_trial = input_.read_on_trial();
    stored_->read(listener, [&](const TextRecord&, StoredDocuments::Spell spell) { visit(spell); });
  };
  if (!sizes_) {
    require(!piped_, "the records have been read");
    PlacedValues::SegmentSizes& sizes = sizes_.emplace();
    OnSegment counter([&](std::uint32_t number) { sizes.emplace_back(number, 0); });
    read_again(counter, [&](StoredDocuments::Spell) { ++sizes.back().second; });
  }
  PlacedValues placed(*sizes_, left_out);
  const auto kept_lines = [&](Listener& listener, VisitLine visit) {
    BeforeSegments follower(listener, [&](std::uint32_t number) { placed.start_segment(number); });
    read_again(follower, [&](StoredDocuments::Spell spell) {
      bool is_kept = true;
      placed.next([&](std::uint64_t, std::string_view) { is_kept = false; });
      if (is_kept) visit(spelled(spell));
    });
    placed.finish();
  };
  stored_->write({kept_lines});
}

}  // namespace rankfold
