
#include "rankfold/table/derived.h"
#include "rankfold/table/join/join_index.h"
#include "rankfold/table/join/matching.h"
#include "rankfold/table/line.h"
#include "rankfold/table/periods.h"
#include "rankfold/table/stages.h"
#include "rankfold/table/steps.h"

namespace rankfold::detail {
namespace {

using Chosen = ColumnChoice::Kind;

class Joined final : public DerivedTable {
 public:
  Joined(Engine& engine, std::vector<Field> fields, const TablePlan& left, const TablePlan& right,
         const std::vector<JoinKey>& keys, JoinType type)
      : DerivedTable(engine, std::move(fields)), type_(type) {
    for (const JoinKey& key : keys) {
      left_keys_.push_back({key.left, Field::Use::text, "--on"});
      right_keys_.push_back({key.right, Field::Use::text, "--on"});
    }
    left_ = open_table(left, left_keys_);
    right_ = open_table(right, right_keys_);
  }

  Origin origin() override {
    Origin origin = left_->origin();
    if (!adds_columns()) return origin;
    if (!origin.kind && origin.keeps_lines) origin = right_->origin();  // its input is empty
    origin.keeps_lines = false;
    origin.has_names |= right_->origin().has_names;
    return origin;
  }

  std::vector<std::string> names() override {
    std::vector<std::string> all = left_->names();
    if (!adds_columns()) return all;
    const std::vector<std::string> of_right = right_->names();
    for (const ColumnChoice& choice : kept_of_right()) all.push_back(of_right[choice.index]);
    return made_different(std::move(all));
  }

  std::uint64_t bytes_of_input() const override {
    return left_->bytes_of_input() + right_->bytes_of_input();
  }

 private:
  bool adds_columns() const { return type_ != JoinType::semi && type_ != JoinType::anti; }

  static std::optional<std::size_t> key_in(const std::vector<Field>& keys,
                                           const std::vector<std::string>& names,
                                           std::size_t column) {
    const auto is_it = [&](const Field& key) { return find_column(names, key.name) == column; };
    const auto found = std::ranges::find_if(keys, is_it);
    return found == keys.end() ? std::nullopt : std::optional<std::size_t>(found - keys.begin());
  }

  std::vector<ColumnChoice> kept_of_right() {
    const std::vector<std::string> all = right_->names();
    const bool is_left_empty = left_->names().empty();  // then it has no columns for the keys
    std::vector<ColumnChoice> kept;
    for (std::size_t column = 0; column < all.size(); ++column) {
      if (is_left_empty || !key_in(right_keys_, all, column))
        kept.push_back({Chosen::column, column});
    }
    return kept;
  }

  // The left's rows; the right's beside them; and for an outer join the right's alone, whose keys
  // then stand in the left's columns.
  std::array<Projection, 3> projections_for(const Form& form) {
    if (!adds_columns())
      return {Projection{form}, Projection{{}, std::vector<ColumnChoice>()}, Projection{}};
    const std::vector<std::string> all = made_different(names(), true);
    const std::vector<std::string> of_left = left_->names();
    const auto middle = all.begin() + std::ssize(of_left);
    std::vector<ColumnChoice> left_columns;
    std::vector<ColumnChoice> alone;
    for (std::size_t column = 0; column < of_left.size(); ++column) {
      left_columns.push_back({Chosen::column, column});
      const auto key = key_in(left_keys_, of_left, column);
      const bool is_cut = key && has_period(right_keys_[*key]);
      alone.push_back({key ? (is_cut ? Chosen::computed_field : Chosen::field) : Chosen::missing,
                       key.value_or(0)});
    }
    const std::vector<ColumnChoice> kept = kept_of_right();
    alone.insert(alone.end(), kept.begin(), kept.end());
    return {Projection{form, left_columns, {all.begin(), middle}},
            Projection{form, kept, {middle, all.end()}}, Projection{form, alone, all}};
  }

  std::string_view key_of(const Row& row) {
    for (std::size_t i = 0; i < left_keys_.size(); ++i) {
      if (row.text(i).empty()) return {};
    }
    return key_of_fields(row, left_keys_.size(), key_);
  }

  KeyedPass keyed(RowPass rows) {
    const auto run = [this, run_rows = std::move(rows.run)](Listener& listener, VisitKeyed visit) {
      run_rows(listener, [&](const Row& row, RowSpeller& speller) {
        visit(key_of(row), speller.spell(0, row));
      });
    };
    return {run, std::move(rows.conclude)};
  }

  std::shared_ptr<Pairs> collect_left(const RowPass& rows) {
    return collect_rows(engine_, rows,
                        [&](const Row& row, RowSpeller& speller, LocalPairs& out, Placed&) {
                          out.add_raw(key_of(row), speller.spell(0, row));
                        });
  }

  // If the left side is much the smaller, it is the one that goes to every rank, and only the
  // right's rows that have a partner are kept.
  std::shared_ptr<Pairs> collect_right(const RowPass& rows, Pairs* small_left) {
    std::optional<JoinIndex> wanted;
    if (small_left != nullptr && JoinIndex::fits(small_left->own(Order::any)))
      wanted.emplace(small_left->own(Order::any));
    return collect_rows(
        engine_, rows, [&](const Row& row, RowSpeller& speller, LocalPairs& out, Placed&) {
          const std::string_view key = key_of(row);
          const std::string_view line = speller.spell(0, row);
          if (!key.empty() && (!wanted || wanted->find(key, wanted->start(key),
                                                       [](std::string_view) { return false; })))
            out.add_raw(key, line);
        });
  }

  // Each rank would otherwise take in more than a few times its share of the input.
  bool is_worth_copying(Pairs& side) const {
    const std::uint64_t bytes = engine_.comm.sum(side.own(Order::any).bytes());
    return bytes < 64 * mib || bytes < 4 * (bytes_of_input() / engine_.comm.ranks());
  }

  LinePass matched(KeyedPass left, std::shared_ptr<Pairs> right, JoinType type,
                   const Projection& of_right) {
    const bool joins_lines =
        (type == JoinType::inner || type == JoinType::left) && !of_right.names.empty();
    LineBuilder blanks(of_right.form, of_right.names);
    blanks.start();
    for (std::size_t i = 0; i < of_right.names.size(); ++i) blanks.add({CellType::missing, {}});
    return {[this, left = std::move(left), right = std::move(right), type, joins_lines,
             form = of_right.form,
             nothing = std::string(blanks.finish())](Listener& listener, VisitLine visit) {
      Bytes line;
      match_sides(left, *right, type, is_worth_copying(*right), listener,
                  [&](std::string_view own, std::optional<std::string_view> partner) {
                    if (!joins_lines) return visit(own);
                    line.clear();
                    append_joined(line, own, partner.value_or(nothing), form);
                    visit(line.view());
                  });
    }};
  }

  LinePass lines(const Form& form) override {
    const auto [of_left, of_right, alone] = projections_for(form);
    if (type_ == JoinType::outer) return outer_lines(of_left, of_right, alone);
    const bool is_left_small = left_->bytes_of_input() < right_->bytes_of_input() / 4;
    const RowPass left_rows = left_->pass({of_left});
    // With checkpoints, the stages must not depend on what fits.
    const auto left =
        is_left_small || engine_.journal != nullptr ? collect_left(left_rows) : nullptr;
    auto right = collect_right(right_->pass({of_right}), is_left_small ? left.get() : nullptr);
    return matched(left ? keyed_in(left) : keyed(left_rows), std::move(right), type_, of_right);
  }

  // A left join, and then the right's rows that an anti join with the left leaves.
  LinePass outer_lines(const Projection& of_left, const Projection& of_right,
                       const Projection& alone) {
    const auto left = collect_left(left_->pass({of_left}));
    Bytes both;
    const auto right =
        collect_rows(engine_, right_->pass({of_right, alone}),
                     [&](const Row& row, RowSpeller& speller, LocalPairs& out, Placed&) {
                       both.clear();
                       append_value<std::string>(both, speller.spell(0, row));
                       both.append(speller.spell(1, row));
                       out.add_raw(key_of(row), both.view());
                     });
    const auto partners = with_keys_only(
        *right, [](std::string_view value) { return ValueReader(value.data()).text(); });
    const auto first =
        collect_lines(engine_, matched(keyed_in(left), partners, JoinType::left, of_right));
    const auto left_keys =
        with_keys_only(*left, [](std::string_view) { return std::string_view(); });
    const LinePass unmatched = matched(keyed_in(right), left_keys, JoinType::anti, of_right);
    const auto last =
        collect_lines(engine_, {[&](Listener& listener, VisitLine visit) {
                        unmatched.run(listener, [&](std::string_view value) {
                          const std::string_view beside = ValueReader(value.data()).text();
                          visit({beside.data() + beside.size(), value.data() + value.size()});
                        });
                      }});
    return lines_of(run_stage(engine_, {.name = "outer join", .has_text_keys = true},
                              [&](StageRun&) { return Made{concatenated(*first, *last)}; }));
  }

  // The pairs that have a key, each with a part of its value.
  std::shared_ptr<Pairs> with_keys_only(
      Pairs& side, FunctionRef<std::string_view(std::string_view)> part_of) const {
    return run_stage(engine_, {.name = "keys", .has_text_keys = true}, [&](StageRun&) {
      auto out = std::make_unique<LocalPairs>(engine_);
      side.own(Order::any).scan(Spool::Reader::keep, *out, [&](const EncodedPair& pair) {
        if (!pair.key.empty()) out->add_raw(pair.key, part_of(pair.value));
      });
      return Made{std::move(out)};
    });
  }

  JoinType type_;
  std::vector<Field> left_keys_;
  std::vector<Field> right_keys_;
  std::unique_ptr<OpenTable> left_;
  std::unique_ptr<OpenTable> right_;
  Bytes key_;
};

}  // namespace

SharedPlan plan_join(Engine& engine, const SharedPlan& left, const SharedPlan& right,
                     const std::vector<JoinKey>& keys, JoinType type) {
  return make_plan([=, &engine](std::vector<Field> fields) {
    return std::make_unique<Joined>(engine, std::move(fields), *left, *right, keys, type);
  });
}

}  // namespace rankfold::detail
