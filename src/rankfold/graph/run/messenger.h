#pragma once

#include "rankfold/base/raw_bytes.h"
#include "rankfold/engine/shuffle.h"

namespace rankfold::detail {

// Carries small items of any one type between ranks, through a shuffle that stays open. A graph
// shares it with its contractions.
class Messenger : Immovable {
 public:
  explicit Messenger(Engine& engine)
      : shuffle_(engine, [this](std::string_view items) { receive_.value()(items); }) {}

  // Collective. `produce(post)` calls `post(rank, place, value)` any number of times, and each ends
  // in `receive(place, value)` on that rank, perhaps before `produce` has returned.
  template <class T, class Produce, class Receive>
  void exchange(Produce&& produce, Receive&& receive) {
    const auto post = [this](std::size_t rank, std::uint32_t place, const T& value) {
      shuffle_.add(rank, [&](Bytes& out) {
        out.append_fixed(place);
        out.append_fixed(value);
      });
    };
    exchange_bytes([&](Shuffle&) { produce(post); },
                   [&](std::string_view items) {
                     for (std::size_t at = 0; at < items.size(); at += 4 + sizeof(T))
                       receive(load<std::uint32_t>(&items[at]), load<T>(&items[at + 4]));
                   });
  }

  void exchange_bytes(FunctionRef<void(Shuffle&)> produce,
                      FunctionRef<void(std::string_view)> receive) {
    receive_ = receive;
    produce(shuffle_);
    shuffle_.drain();
    receive_.reset();
  }

 private:
  std::optional<FunctionRef<void(std::string_view)>> receive_;
  Shuffle shuffle_;
};

}  // namespace rankfold::detail
