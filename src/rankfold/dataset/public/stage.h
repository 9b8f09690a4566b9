#pragma once

#include <optional>

#include "rankfold/base/public/integers.h"
#include "rankfold/checkpoint/checkpointed_variable.h"
#include "rankfold/comm/sums.h"
#include "rankfold/dataset/public/grouped.h"
#include "rankfold/encoding/public/storable.h"
#include "rankfold/engine/map_reduce.h"

namespace rankfold {

enum class Combining { in_mapper, none };

// What can be done with a source or a dataset, whose items are passed to a function as `Items...`.
// Every operation is collective and runs at once.
//
// `Self` has engine(), operation(name), pass(Order, Observer&, visit), and conclude(), which
// follows a pass and may be collective.
template <class Self, class... Items>
class Stage {
 public:
  // The pairs that `mapper` emits, in input order.
  template <class K, class V = Nothing, class Mapper>
  Dataset<K, V> map(Mapper mapper) const {
    using namespace detail;
    const auto operation = self().operation("map()");
    return Dataset<K, V>(run_stage(self().engine(), stage_of<K, V>("map"), [&](StageRun& stage) {
      auto out = std::make_unique<LocalPairs>(self().engine());
      Bytes key_buffer;
      auto emit = make_emit<K, V>(*out, key_buffer);
      stage.appends_to(*out, *out, [&] { emit.report_count(); });
      run(mapper, Order::needed, *out, emit);
      self().conclude();
      return StageResult{std::move(out)};
    }));
  }

  // One pair for each key, in key order. `combine` must be exactly associative and commutative.
  template <class K, class V = Nothing, class Mapper, class Combine>
  Dataset<K, V> map_reduce(Mapper mapper, Combine combine,
                           Combining combining = Combining::in_mapper) const {
    using namespace detail;
    const auto operation = self().operation("map_reduce()");
    Engine& engine = self().engine();
    return Dataset<K, V>(run_stage(engine, stage_of<K, V>("map_reduce"), [&](StageRun& stage) {
      MapReduce<V, Combine> work(engine, std::move(combine), combining == Combining::in_mapper);
      Bytes key_buffer;
      const auto add = [&table = work.table(), &key_buffer ](const auto& key, auto&& value)
          __attribute__((always_inline)) {
        table.add(encode_key<K>(key_buffer, key),
                  converted<V>(std::forward<decltype(value)>(value)));
      };
      auto emit = make_emit<K, V>(engine.report, add);
      const auto pause = [&] {
        emit.report_count();
        return work.pause();
      };
      stage.folds(work.observer(), pause,
                  [&](LocalPairs& so_far, std::uint64_t salt) { work.go_on_from(so_far, salt); });
      run(mapper, Order::any, work.observer(), emit);
      const Phase phase(engine.report, "reduce");
      work.finish_sending();
      self().conclude();
      return StageResult{work.finish(), Pairs::State::unsorted};
    }));
  }

  // The different keys that `mapper` emits, in order.
  template <class K, class Mapper>
  Dataset<K, Nothing> distinct(Mapper mapper) const {
    return map_reduce<K, Nothing>(mapper, [](Nothing, Nothing) { return Nothing{}; });
  }

  // Brings each key's values together for Grouped::reduce.
  template <class K, class V = Nothing, class Mapper>
  Grouped<K, V> group(Mapper mapper, Grouping<K> grouping = {}) const {
    using namespace detail;
    const auto operation = self().operation("group()");
    Engine& engine = self().engine();
    const StageKind kind =
        stage_of<K, V>("group", grouping.sort_values ? Loading::evenly : Loading::renumbered);
    auto pairs = run_stage(engine, kind, [&](StageRun& stage) {
      auto out = std::make_unique<LocalPairs>(engine);
      GroupKeys<K, V> keys(*out, grouping, stage.is_saved());
      auto emit = make_emit<K, V>(
          engine.report, [&](const auto& key, const auto& value) { keys.add(key, value); });
      stage.appends_to(*out, *out, [&] { emit.report_count(); });
      run(mapper, grouping.sort_values ? Order::any : Order::needed, *out, emit);
      self().conclude();
      return StageResult{std::move(out)};
    });
    return {std::move(pairs), std::move(grouping)};
  }

  // What `value_of` gives for each item, combined into one value on every rank. Nothing if there
  // are no items.
  template <std::invocable<const Items&...> ValueOf, class Combine>
  auto reduce(ValueOf value_of, Combine combine) const {
    using V = std::remove_cvref_t<std::invoke_result_t<ValueOf&, const Items&...>>;
    const auto operation = self().operation("reduce()");
    const auto to_one_key = [&](const Items&... items, auto& emit) {
      emit(Nothing{}, value_of(items...));
    };
    auto all = map_reduce<Nothing, V>(to_one_key, std::move(combine)).broadcast();
    return all.empty() ? std::nullopt : std::optional<V>(std::move(all[0].second));
  }

  // The exact sum of what `term_of` gives for each item, on every rank: a 64-bit integer for
  // integers, and else the nearest double.
  template <std::invocable<const Items&...> TermOf>
  auto sum(TermOf term_of) const {
    using Term = std::remove_cvref_t<std::invoke_result_t<TermOf&, const Items&...>>;
    const auto operation = self().operation("sum()");
    std::conditional_t<std::is_integral_v<Term>, detail::IntegerSum, ExactSum> own{};
    const detail::CheckpointedVariable kept(self().engine(), own,
                                            [](auto a, const auto& b) { return a += b; });
    run_stage(self().engine(), detail::stage_of<Term, Nothing>("sum"),
              [&](detail::StageRun& stage) {
                detail::Observer observer;
                stage.keeps_variables(observer);
                visit_all(detail::Order::any, observer,
                          [&](const Items&... items) { own += term_of(items...); });
                return detail::StageResult{};
              });
    if constexpr (std::is_integral_v<Term>) {
      using Total = std::conditional_t<std::is_signed_v<Term>, std::int64_t, std::uint64_t>;
      return detail::sum_across<Total>(self().engine().comm, own.value);
    } else {
      return detail::sum_across(self().engine().comm, own).value();
    }
  }

  // Visits this rank's items, in order. It is no stage: a run that resumes does it again.
  template <std::invocable<const Items&...> Visit>
  void for_each(Visit&& visit) const {
    const auto operation = self().operation("for_each()");
    detail::Observer no_observer;
    visit_all(detail::Order::needed, no_observer, visit);
  }

 private:
  const Self& self() const { return static_cast<const Self&>(*this); }

  template <class Visit>
  void visit_all(detail::Order order, detail::Observer& observer, Visit&& visit) const {
    self().pass(order, observer, [&](const Items&... items) { visit(items...); });
    self().conclude();
  }

  template <class Mapper, class Emit>
  void run(Mapper& mapper, detail::Order order, detail::Observer& observer, Emit& emit) const {
    const detail::Phase phase(self().engine().report, "map");
    self().pass(order, observer,
                [&](const Items&... items) { detail::call_with_emit(mapper, items..., emit); });
  }
};

}  // namespace rankfold
