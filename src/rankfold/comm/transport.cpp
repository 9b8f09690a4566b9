#include "rankfold/comm/transport.h"

#include <algorithm>
#include <numeric>

#include "rankfold/base/public/sizes.h"

namespace rankfold {
namespace {

class ElementType : Immovable {
 public:
  explicit ElementType(std::size_t bytes) {
    check_mpi(MPI_Type_contiguous(narrow<int>(bytes), MPI_BYTE, &type_));
    check_mpi(MPI_Type_commit(&type_));
  }
  ~ElementType() { MPI_Type_free(&type_); }
  MPI_Datatype get() const { return type_; }

 private:
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
};

std::vector<std::uint64_t> starts_of(const std::vector<std::uint64_t>& sizes) {
  std::vector<std::uint64_t> starts(sizes.size());
  std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), std::uint64_t{0});
  return starts;
}

}  // namespace

// A receiver sees its chunks as one stream, and round n carries the stream's nth window. Each
// sender learns where its chunk lies in that stream, and so knows what to send in every round.
void ChunkExchange::run(std::string_view chunks, const std::vector<std::uint64_t>& sizes,
                        FunctionRef<void(std::string_view)> deliver) {
  const std::vector<std::uint64_t> own_starts = starts_of(sizes);
  const std::vector<std::uint64_t> in_sizes = comm_.all_to_all(sizes);
  const std::vector<std::uint64_t> in_starts = starts_of(in_sizes);
  const std::vector<std::uint64_t> places = comm_.all_to_all(in_starts);
  const std::uint64_t longest_stream = comm_.max(in_starts.back() + in_sizes.back());

  const std::size_t ranks = comm_.ranks();
  std::vector<int> send_counts(ranks);
  std::vector<int> send_offsets(ranks);
  std::vector<int> receive_counts(ranks);
  std::vector<int> receive_offsets(ranks);
  std::size_t next_sender = 0;
  received_.clear();
  for (std::uint64_t low = 0; low < longest_stream; low += round_bytes_) {
    const std::uint64_t high = low + round_bytes_;
    const auto below = [](std::uint64_t bound, std::uint64_t start, std::uint64_t size) {
      return std::clamp(bound, start, start + size) - start;
    };
    std::size_t arriving = 0;
    for (std::size_t peer = 0; peer < ranks; ++peer) {
      const std::uint64_t sent = below(low, places[peer], sizes[peer]);
      send_offsets[peer] = narrow<int>(own_starts[peer] + sent);
      send_counts[peer] = narrow<int>(below(high, places[peer], sizes[peer]) - sent);
      const std::uint64_t count = below(high, in_starts[peer], in_sizes[peer]) -
                                  below(low, in_starts[peer], in_sizes[peer]);
      receive_offsets[peer] = narrow<int>(arriving);
      receive_counts[peer] = narrow<int>(count);
      arriving += count;
    }
    char* window = received_.room(arriving);
    comm_.barrier();
    complete([&](MPI_Request* request) {
      return MPI_Ialltoallv(chunks.data(), send_counts.data(), send_offsets.data(), MPI_BYTE,
                            window, receive_counts.data(), receive_offsets.data(), MPI_BYTE,
                            comm_.native(), request);
    });
    received_.end_at(window + arriving);

    std::string_view rest = received_.view();
    for (; next_sender < ranks && in_sizes[next_sender] <= rest.size(); ++next_sender) {
      if (in_sizes[next_sender] > 0) deliver(rest.substr(0, in_sizes[next_sender]));
      rest.remove_prefix(in_sizes[next_sender]);
    }
    if (rest.data() != received_.data()) std::memmove(received_.data(), rest.data(), rest.size());
    received_.truncate(rest.size());
  }
  if (received_.capacity() > 4 * round_bytes_) received_ = Bytes();
}

Route::Side::Side(const std::vector<std::uint64_t>& sizes) {
  for (const std::uint64_t size : sizes) {
    counts.push_back(narrow<int>(size));
    offsets.push_back(narrow<int>(std::int64_t{offsets.back()} + counts.back()));
  }
}

Route::Route(Comm& comm, const std::vector<std::uint64_t>& counts)
    : comm_(&comm), out_(counts), in_(comm.all_to_all(counts)) {}

std::uint64_t Route::move(const void* from, const Side& sent, void* to, const Side& received,
                          std::size_t element_bytes) const {
  const ElementType type(element_bytes);
  comm_->barrier();
  complete([&](MPI_Request* request) {
    return MPI_Ialltoallv(from, sent.counts.data(), sent.offsets.data(), type.get(), to,
                          received.counts.data(), received.offsets.data(), type.get(),
                          comm_->native(), request);
  });
  const int own = sent.counts[static_cast<std::size_t>(comm_->rank())];
  return static_cast<std::uint64_t>(sent.offsets.back() - own) * element_bytes;
}

}  // namespace rankfold
