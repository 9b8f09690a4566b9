#include "rankfold/table/public/corpus.h"

#include "rankfold/table/stored_documents.h"

namespace rankfold {

using namespace detail;

Corpus::Corpus(Job& job, const TextFormat& format, Ids ids)
    : engine_(job.engine()),
      stored_(StoredDocuments::open(engine_, job.input(), format, ids == Ids::used, job.output())) {
}

Corpus::~Corpus() = default;

bool Corpus::can_be_written() const { return stored_->can_be_written(); }

Source<TextRecord> Corpus::records() {
  const auto read = [this](Observer& observer, Source<TextRecord>::Visit visit) {
    PlacedValues::SegmentSizes sizes;
    ForwardingObserver counter(observer,
                               [&](std::uint32_t number) { sizes.emplace_back(number, 0); });
    stored_->read(counter, [&](const TextRecord& record) {
      try {
        visit(record);
      } catch (const BadRecord& bad) {  // skipping it in one pass alone would shift the positions
        throw UnskippableRecord(bad.what());
      }
      ++sizes.back().second;
    });
    // With barriers, the next pass may give the ranks other parts.
    if (observer.barriers == nullptr) sizes_ = std::move(sizes);
  };
  return {engine_, read, [this] { stored_->conclude(); }};
}

void Corpus::write_without(Pairs& left_out) {
  const auto operation = engine_.comm.agreement().operation("write_without()");
  require(can_be_written(), "the corpus is in a format that can be written");
  stored_->write_without(left_out, sizes_);
}

}  // namespace rankfold
