#pragma once

#include <functional>

#include "rankfold/comm/agreement.h"
#include "rankfold/dataset/public/dataset.h"

namespace rankfold {

// Input that has not been read yet. Each operation on it makes one pass.
template <class Item>
class Source : public Stage<Source<Item>, Item> {
 public:
  // Job makes sources. `read` is a pass over this rank's items, and `conclude` follows it.
  using Visit = FunctionRef<void(const Item&)>;
  using Read = std::function<void(detail::Observer&, Visit)>;
  Source(
      detail::Engine& engine, Read read, std::function<void()> conclude = [] {})
      : engine_(engine), read_(std::move(read)), conclude_(std::move(conclude)) {}

  // The items for which `keep(item)` is true. It reads nothing yet.
  template <std::predicate<const Item&> Keep>
  Source filter(Keep keep) const {
    const auto read_some = [read = read_, keep](detail::Observer& observer, Visit visit) mutable {
      read(observer, [&](const Item& item) {
        if (keep(item)) visit(item);
      });
    };
    return {engine(), read_some, conclude_};
  }

  std::uint64_t size() const {  // collective
    return this->sum([](const Item&) { return 1U; });
  }

 private:
  friend class Stage<Source, Item>;

  detail::Engine& engine() const { return *engine_; }
  auto operation(const char* name) const { return engine().comm.agreement().operation(name); }
  void pass(detail::Order /*order*/, detail::Observer& observer, Visit visit) const {
    read_(observer, visit);
  }
  void conclude() const { conclude_(); }

  detail::EngineRef engine_;
  Read read_;
  std::function<void()> conclude_;
};

}  // namespace rankfold
