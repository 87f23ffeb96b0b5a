// The sums of cross_products.hpp for a formula, at the cost of its carriers rather than of its
// columns.
//
// Within one pattern, every column is a carrier or is zero. So the tiles sum the few carriers over
// a run of such rows, and each product is then added wherever the pattern puts it. A column that
// the frame shifts or scales needs its carrier shifted and scaled likewise: each such variant is a
// slot of the small problem.
#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "linreg/detail/data/with_dataset.hpp"
#include "linreg/detail/formula/layout.hpp"
#include "linreg/detail/formula/patterns.hpp"
#include "linreg/detail/kernels/cross_products.hpp"

namespace linreg::detail {

/// The work of the pass, in the multiply-adds of the dense one.
inline double work_by_patterns(const Layout& layout, Index rows, Index runs) {
  constexpr double per_slot = 150;     // to fetch a number from a scattered row
  constexpr double per_run = 5e4;      // to set up the tiles
  constexpr double per_product = 100;  // to fold it, or to add it to the result
  const auto slots = static_cast<double>(layout.carriers() + 1);
  double entries = 2;
  for (const TermColumns& term : layout.terms)
    entries += static_cast<double>(layout.group_of(term).width);
  return static_cast<double>(rows) * slots * (1.5 * slots + per_slot) +
         static_cast<double>(runs) * (per_run + per_product * (slots * slots + entries * entries));
}

class PatternProducts {
 public:
  /// `data` has all the columns of the layout.
  PatternProducts(const Layout& layout, const ModelFrame& rows, const Dataset& data,
                  const Frame& frame)
      : layout_(layout),
        rows_(rows),
        y_(data.y),

        weighted_(data.weights != nullptr),
        weights_(weighted_ ? *data.weights : data.y),
        width_(data.width()) {
    std::map<Slot, Index> known;
    const auto slot_for = [&](Index carrier, Index column) {
      const Slot slot{carrier, frame.origin[column], frame.scale[column]};
      const auto [entry, is_new] = known.try_emplace(slot, std::ssize(slots_));
      if (is_new) slots_.push_back(slot);
      return entry->second;
    };
    slot_of_.push_back(slot_for(0, 0));
    for (const TermColumns& term : layout.terms) {
      const CarrierGroup& group = layout.group_of(term);
      for (Index k = 0; k < term.width; ++k) {
        const Index column = 1 + term.first + k;
        slot_of_.push_back(slot_for(group.first + k % group.width, column));
        if (frame.origin[column] != 0 && !term.indicators.empty())
          shifted_zeros_.push_back({column, slot_for(zero, column)});
      }
    }
    for (Index k = 0; k < data.y.cols; ++k)
      slot_of_.push_back(slot_for(first_target - k, 1 + layout.columns + k));

    frame_ = Frame(std::ssize(slots_));
    frame_.root_scale = frame.root_scale;
    for (Index s = 0; s < std::ssize(slots_); ++s)
      std::tie(std::ignore, frame_.origin[s], frame_.scale[s]) = at(slots_, s);
  }

  WordMatrix sum(const Patterns& patterns, Execution execution, WeightTally& tally) const {
    constexpr Index products_per_task = Index{1} << 11;
    const Index slots = std::ssize(slots_);
    const Partition tasks{patterns.runs(), std::max<Index>(products_per_task / (slots * slots), 1)};
    std::vector<LongSum> totals(static_cast<std::size_t>(width_ * (width_ + 1) / 2));
    const Execution alone(1, execution.isa);
    parallel_reduce(
        execution.team(tasks.parts(), work_by_patterns(layout_, rows_.rows(), patterns.runs())),
        tasks.parts(), [&] { return Room(layout_, slots); },
        [&](Room& room, Index task) {
          Part part;
          for (Index k = tasks.first(task); k < tasks.first(task) + tasks.size(task); ++k)
            add_run(patterns.run(k), room, alone, part);
          return part;
        },
        [&](const Part& part) {
          scatter(part, totals);
          tally += part.tally;
        });
    WordMatrix products(width_, width_, true);
    for (Index i = 0; i < width_; ++i) {
      for (Index j = i; j < width_; ++j) products.set(i, j, at(totals, row_start(i) + j).value());
    }
    return products;
  }

 private:
  /// A carrier, an origin and a scale.
  using Slot = std::tuple<Index, double, double>;
  /// In place of a carrier.
  static constexpr Index zero = -1;
  static constexpr Index first_target = -2;  ///< and the others count down from it

  struct Entry {
    Index column;  ///< of [1 X y]
    Index slot;
  };

  /// What some runs found.
  struct Part {
    std::vector<std::vector<Entry>> entries;  ///< for each run, by rising column
    std::vector<DoubleWord> products;         ///< for each run, those of all slots with all
    WeightTally tally;
  };

  /// One thread's.
  struct Room {
    Room(const Layout& layout, Index slot_count)
        : inputs(Patterns::longest_run, std::ssize(layout.inputs)),
          carriers(Matrix<double>::Ones(Patterns::longest_run, layout.carriers())),
          slots(Patterns::longest_run, slot_count) {}

    Matrix<double> inputs;
    Matrix<double> carriers;
    Matrix<double> slots;  ///< with the weights in place of the ones
    std::vector<Patterns::Row> rows;
  };

  /// Read in place, if they are stored.
  struct Values {
    explicit Values(const Columns& columns) : view(columns.stored()) {
      if (view.data != nullptr || columns.cols == 0) return;
      copy.resize(columns.cols, columns.rows);
      columns.read({0, columns.rows, 0, columns.cols}, copy.data(), columns.cols);
      view = const_view_of(copy).transposed();
    }

    Matrix<double> copy;
    View<double> view;
  };

  Index row_start(Index i) const { return i * width_ - i * (i + 1) / 2; }

  void add_run(std::span<const Patterns::Row> run, Room& room, Execution alone, Part& part) const {
    if (weighted_) {
      room.rows.assign(run.begin(), run.end());
      std::erase_if(room.rows, [this](Index i) { return magnitude_bits(weights_.view(i)) == 0; });
      run = room.rows;
    }
    if (run.empty()) return;
    fill_slots(run, room);
    const View<double> slots = const_view_of(room.slots).middle_rows(0, std::ssize(run));
    const StoredColumns<double> weights(slots.middle_cols(0, 1), "weights");
    const StoredColumns<double> x(slots.middle_cols(1, slots.cols - 1), "the carriers");
    const WordMatrix sums = cross_products({x, no_columns(), weighted_ ? &weights : nullptr},
                                           frame_, true, alone, &part.tally);
    for (Index a = 0; a < slots.cols; ++a) {
      for (Index b = 0; b < slots.cols; ++b)
        part.products.push_back(sums.at<DoubleWord>(std::min(a, b), std::max(a, b)));
    }
    part.entries.push_back(entries_at(run[0]));
  }

  void fill_slots(std::span<const Patterns::Row> run, Room& room) const {
    const Index count = std::ssize(run);
    const auto fetch = [&](const View<double>& from, double* to) {
      for (const Index i : run) *to++ = from(i);
    };
    for (Index j = 0; j < room.inputs.cols(); ++j)
      fetch(const_view_of(rows_.numbers).middle_cols(j, 1), &room.inputs(0, j));
    const StoredColumns<double> inputs(const_view_of(room.inputs), "the formula's numbers");
    for (const CarrierGroup& group : layout_.groups) {
      if (group.bases.empty()) continue;
      room.carriers.block(0, group.first, count, group.width) =
          Product<>(group.bases).evaluate({inputs, layout_.inputs, 0, count});
    }
    if (weighted_) fetch(weights_.view, room.slots.data());
    for (Index s = 1; s < room.slots.cols(); ++s) {
      const Index carrier = std::get<0>(at(slots_, s));
      auto column = room.slots.col(s).head(count);
      if (carrier <= first_target)
        fetch(y_.view.middle_cols(first_target - carrier, 1), column.data());
      if (carrier == zero) column.setZero();
      if (carrier >= 0) column = room.carriers.col(carrier).head(count);
    }
  }

  /// The columns that are not zero, after their shift, in the pattern of this row.
  std::vector<Entry> entries_at(Index row) const {
    std::vector<Entry> entries;
    entries.reserve(layout_.terms.size() + 2 * slots_.size());
    auto shifted = shifted_zeros_.begin();
    const auto append = [&](Index column) {
      for (; shifted != shifted_zeros_.end() && shifted->column <= column; ++shifted) {
        if (shifted->column < column) entries.push_back(*shifted);
      }
      entries.push_back({column, at(slot_of_, column)});
    };
    append(0);
    for (const TermColumns& term : layout_.terms) {
      const Index cell =
          term.cell([&](Index variable) { return at(at(rows_.codes, variable), row); });
      for (Index k = 0; cell >= 0 && k < layout_.group_of(term).width; ++k)
        append(1 + term.first + cell + k);
    }
    for (Index column = 1 + layout_.columns; column < width_; ++column) append(column);
    entries.insert(entries.end(), shifted, shifted_zeros_.end());
    return entries;
  }

  void scatter(const Part& part, std::vector<LongSum>& totals) const {
    const Index slots = std::ssize(slots_);
    const DoubleWord* products = part.products.data();
    for (const std::vector<Entry>& entries : part.entries) {
      for (auto left = entries.begin(); left != entries.end(); ++left) {
        LongSum* const row = totals.data() + row_start(left->column);
        for (auto right = left; right != entries.end(); ++right)
          row[right->column].add(products[left->slot * slots + right->slot]);
      }
      products += slots * slots;
    }
  }

  const Layout& layout_;
  const ModelFrame& rows_;
  Values y_;

  bool weighted_;
  Values weights_;
  Index width_;
  std::vector<Slot> slots_;
  std::vector<Index> slot_of_;        ///< for each column of [1 X y], where it is a carrier
  std::vector<Entry> shifted_zeros_;  ///< for those with an origin, where they are zero
  Frame frame_;                       ///< of the slots
};

}  // namespace linreg::detail
