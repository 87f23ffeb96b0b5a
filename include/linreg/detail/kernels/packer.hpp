// Fills a panel with a block of √w · ([1 X y] − origin) · scale.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>

#include "linreg/detail/data/dataset.hpp"
#include "linreg/detail/kernels/panel_words.hpp"
#include "linreg/detail/kernels/plan.hpp"

namespace linreg::detail {

/// The origin and the unit of each column of [1 X y]. Scales are powers of two, and only double
/// words support any but 1.
struct Frame {
  Buffer<> origin;
  Buffer<> scale;
  double root_scale = 1;  ///< multiplies √w

  explicit Frame(Index width = 0)
      : origin(round_up(width, widest_pack), 0.0), scale(origin.size(), 1.0) {}

  bool is_scaled() const {
    return root_scale != 1 ||
           std::any_of(scale.data(), scale.data() + scale.size(), [](double s) { return s != 1; });
  }
};

/// The roots of the weights where there are none.
alignas(cache_line) inline constexpr std::array<double, most_panel_rows> unit_roots = [] {
  std::array<double, most_panel_rows> values{};
  values.fill(1);
  return values;
}();

/// Copies up to `most_panel_rows` rows of one column, padded with zeros to whole packs. Low words
/// are written only if the column has them.
inline void copy_column(const Columns& column, const Block& rows, InstructionSet isa,
                        WordPointer<double> to, Stretches ahead = {}) {
  const double no_shift = 0;
  column.gather(rows, {&no_shift, unit_roots.data(), ahead}, {Form::inner, isa, 0, to.high, to.low},
                0);
}

class Packer {
 public:
  Packer(const Dataset& data, const Frame& frame, const Plan& plan, Execution execution)
      : data_(data),
        frame_(frame),
        plan_(plan),
        execution_(execution),
        strips_(plan.form == Form::inner ? round_up(plan.width, plan.tile.rows)
                                         : ceil_div(plan.width, plan.lanes)),
        stride_(Panel::stride_for(plan.form, std::min(plan.block, data.rows), plan.lanes)),
        storage_(strips_ * stride_ * (plan.double_word ? 2 : 1)),
        no_shift_(plan.double_word ? frame.origin.size() : 0, 0.0),
        root_storage_(round_up(std::min(plan.block, data.rows), widest_pack) *
                      (plan.double_word ? 2 : 1)) {
    // Columns that only pad a tile are never packed.
    const Index used = plan.form == Form::inner ? plan.width : strips_ - 1;
    for (double* const plane : {panel().high, panel().low}) {
      if (plane != nullptr) std::fill(plane + used * stride_, plane + strips_ * stride_, 0.0);
    }
  }

  Panel panel() {
    double* const high = storage_.data();
    return {plan_.form, plan_.isa, stride_, high,
            plan_.double_word ? high + strips_ * stride_ : nullptr};
  }
  Index strips() const { return strips_; }
  Index steps(Index rows) const {
    return plan_.form == Form::inner ? ceil_div(rows, plan_.lanes) : rows;
  }

  /// The cheapest arithmetic that a run of blocks may start with.
  Arithmetic first_choice() const {
    if (!plan_.double_word) return Arithmetic::plain;
    const bool needs_low_words =
        data_.weights != nullptr || data_.has_low_words() || frame_.is_scaled();
    return needs_low_words ? Arithmetic::two_word : Arithmetic::exact;
  }

  /// Says that the blocks to come are the `count` rows from `first`, which lets them be prefetched.
  void expect_rows(Index first, Index count) {
    // Less data than this is in cache already, or else its reading is not what takes the time.
    constexpr Index cached = 1 << 15;
    if (plan_.by_rows() && count > plan_.block && data_.rows * plan_.width > cached) {
      ahead_ = data_.prefetcher(first, plan_.block);
    } else {
      ahead_ = {};
    }
  }
  /// Whatever works on the panel should fetch its share of the next block.
  Prefetcher& ahead() { return ahead_; }

  /// Starts a block, and prepares its weights; call it before `pack`.
  WeightTally weigh(Index first, Index rows) {
    ahead_.start_block();
    const Index padded = round_up(rows, widest_pack);
    double* const high = root_storage_.data();
    if (data_.weights == nullptr) {
      roots_ = {padded == rows ? unit_roots.data() : high, nullptr};
      if (padded != rows) std::fill(std::fill_n(high, rows, 1.0), high + padded, 0.0);
      return {static_cast<double>(rows), 0};
    }
    double* const low = plan_.double_word ? high + root_storage_.size() / 2 : nullptr;
    if (low != nullptr) std::fill_n(low, padded, 0.0);
    copy_column(*data_.weights, data_.block(first, rows, 1), plan_.isa, {high, low},
                share(effort_of_gathering));
    roots_ = {high, low};
    return take_roots(plan_.isa, {high, low}, padded, frame_.root_scale, share(effort_of_weighing));
  }

  /// Packs a block for `mode`. Fails if that is `exact` and the shift may have rounded.
  bool pack(Index first, Index rows, Arithmetic mode) {
    if (plan_.by_rows()) return pack_columns(first, rows, mode, 0, plan_.width);
    const Partition shares{plan_.width, task_rows};
    std::atomic<bool> packed = true;
    parallel_for(execution_.team(shares.parts(), plan_.work(rows)), shares.parts(),
                 [&](Index part) {
                   const Index left = shares.first(part);
                   if (!pack_columns(first, rows, mode, left, left + shares.size(part)))
                     packed = false;
                 });
    return packed;
  }

 private:
  /// In the outer form the tiles take nearly all the time, and so do all the fetching.
  Stretches share(Index effort) {
    return plan_.form == Form::inner ? ahead_.next(effort) : Stretches{};
  }

  bool pack_columns(Index first, Index rows, Arithmetic mode, Index left, Index right) {
    const Panel to = panel();
    const Index per_strip = to.row_step();
    const Index first_strip = plan_.form == Form::inner ? left : left / per_strip;
    const Index last_strip = plan_.form == Form::inner ? right : ceil_div(right, per_strip);
    if (plan_.double_word && data_.has_low_words()) {
      std::fill(to.low + first_strip * stride_, to.low + last_strip * stride_, 0.0);
    }

    // Two words are packed raw, since `shift_in_words` must see what the shift rounds away.
    const bool raw = mode == Arithmetic::two_word;
    const double* const origin = raw ? no_shift_.data() : frame_.origin.data();
    const double* const root = raw ? unit_roots.data() : roots_.high;
    if (left == 0 && plan_.form == Form::inner) {
      if (root != unit_roots.data() || !holds_ones_)
        std::copy_n(root, round_up(rows, widest_pack), to.high);
      holds_ones_ = !raw && root == unit_roots.data() && rows == plan_.block;
    } else if (left == 0) {
      for (Index i = 0; i < rows; ++i) to.high[i * per_strip] = root[i];
    }
    const auto gather_from = [&](const Columns& source, Index offset, Index cols) {
      const Index begin = std::max(left, offset);
      Block block = data_.block(first, rows, std::min(right, offset + cols) - begin);
      block.first_col = begin - offset;
      if (block.cols <= 0) return;
      source.gather(block, {origin + begin, root, share(block.cols * effort_of_gathering)}, to,
                    begin);
    };
    gather_from(data_.x, 1, data_.predictors);
    gather_from(data_.y, 1 + data_.predictors, data_.y.cols);

    if (raw) {
      shift_in_words(
          to,
          {frame_.origin.data(), frame_.scale.data(), roots_, data_.has_low_words(), steps(rows)},
          first_strip, last_strip);
    }
    return mode == Arithmetic::plain ||
           bound_strips(to, origin, steps(rows), first_strip, last_strip);
  }

  const Dataset& data_;
  const Frame& frame_;
  const Plan& plan_;
  Execution execution_;
  Index strips_;
  Index stride_;
  Buffer<512> storage_;
  Buffer<> no_shift_;
  Buffer<256> root_storage_;
  WordPointer<const double> roots_;
  Prefetcher ahead_;
  bool holds_ones_ = false;  ///< whether the first strip is still all ones
};

}  // namespace linreg::detail
