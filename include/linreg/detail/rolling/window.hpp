// One moving or growing window of `fit_rolling`.
//
// Rows enter and leave double-word moments. What has left still shows in their last digits, so the
// window is measured afresh once it has turned over, or as soon as a column's variation has fallen
// far below its peak, as when a spike leaves.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>

#include "linreg/detail/least_squares/solve.hpp"
#include "linreg/detail/moments/accumulator.hpp"

namespace linreg {
struct RollingOptions;
template <std::floating_point Scalar>
struct RollingFit;
}  // namespace linreg

namespace linreg::detail {

template <std::floating_point Scalar>
class RollingWindow {
 public:
  RollingWindow(const Dataset& data, Index length, bool intercept, bool expanding,
                InstructionSet isa)
      : data_(data),
        length_(length),
        intercept_(intercept),
        expanding_(expanding),
        execution_{1, isa},
        window_({data.predictors, 1}),
        peaks_(data.width()) {}

  void run(Index first, Index count, RollingFit<Scalar>& out) {
    for (Index window = first; window < first + count; ++window) {
      if (window == first || !slide(window)) restart(window);
      if (sums().weights().rows == 0)
        fail("the window that ends at row ", window + length_ - 1, " has no positive weight");
      if (!solve_plainly(window, out))
        write(solve_precisely(MomentSums(sums()), {intercept_}, execution_), window, out);
    }
  }

 private:
  /// A fall by more than this, in a sum of squares, calls for a fresh start.
  static constexpr double steepest_fall = 1e4;
  /// Short windows slide at least this far between fresh starts.
  static constexpr Index least_run = 256;
  /// What plain doubles must keep here. The moments' high words are right to the last bit, so this
  /// bound, which is for plain sums, overstates the error tenfold.
  static constexpr Promise promise{1e-10, 1e-9};

  const MomentSums& sums() const { return window_.sums(); }

  void restart(Index window) {
    window_ = Accumulator(measure(
        expanding_ ? data_.middle_rows(0, window + length_) : data_.middle_rows(window, length_),
        execution_));
    steps_ = 0;
    peaks_.fill(0);
    frame_ = sums().frame();
  }

  bool slide(Index window) {
    window_.add_row(data_, window + length_ - 1);
    if (expanding_) return true;
    if (++steps_ > std::max(length_, least_run) || sums().weights().rows < 2 ||
        sums().frame().root_scale != frame_.root_scale)
      return false;
    for (Index j = 0; j < sums().width(); ++j) peaks_[j] = std::max(peaks_[j], sums().at(j, j));
    window_.remove_row(data_, window - 1, resolvable_norm * std::sqrt(steepest_fall));
    for (Index j = 0; j < sums().width(); ++j) {
      const double square = j == 0 ? sums().at(0, 0) : sums().centred(j, j);
      if (sums().frame().scale[j] != frame_.scale[j] || !is_finite(square) ||
          peaks_[j] > steepest_fall * square)
        return false;
    }

    return true;
  }

  /// Doubles do for all but hard windows.
  bool solve_plainly(Index window, RollingFit<Scalar>& out) const {
    const Index p = data_.predictors;
    if (sums().weights().rows <= static_cast<double>(p) || data_.has_low_words()) return false;
    const LeastSquares<double> problem(MomentSums(sums()), intercept_, execution_);
    WordMatrix target(1, Solution::first_slope + p, false);
    problem.regress(p + 1, target.row(0));
    problem.write_variation(p + 1, target.row(0));
    if (!keeps(promise, problem, InverseGram(problem.prepared(), problem.elimination()), target))
      return false;
    Index parameters = 0;
    for (Index j = 0; j <= p; ++j) parameters += problem.elimination().is_pivot(j) ? 1 : 0;
    write(target, parameters, window, out);
    return true;
  }

  void write(const Solution& solution, Index window, RollingFit<Scalar>& out) const {
    write(solution.targets, solution.report.rank + (intercept_ ? 1 : 0), window, out);
  }

  void write(const WordMatrix& target, Index parameters, Index window,
             RollingFit<Scalar>& out) const {
    const auto at = [&](Index column) {
      const auto value =
          static_cast<Scalar>(target.double_word() ? target.at<DoubleWord>(0, column)
                                                   : DoubleWord(target.at(0, column)));
      if (!is_finite(value))
        fail("the fit of the window that ends at row ", window + length_ - 1,
             " overflows; rescale X or y");
      return value;
    };
    out.intercepts(window) = at(Solution::intercept);
    for (Index j = 0; j < data_.predictors; ++j)
      out.coefficients(window, j) = at(Solution::first_slope + j);
    const double df = sums().weights().rows - static_cast<double>(parameters);
    out.residual_sd(window) = static_cast<Scalar>(
        df > 0 ? target.at(0, Solution::residual_norm) / std::sqrt(df) : not_a_number);
  }

  const Dataset& data_;
  Index length_;
  bool intercept_;
  bool expanding_;
  Execution execution_;
  Accumulator window_;
  Frame frame_;     ///< as it was at the last fresh start
  Buffer<> peaks_;  ///< of each sum of squares since then
  Index steps_ = 0;
};

template <std::floating_point Scalar>
RollingFit<Scalar> roll_over(const Dataset& data, Index window,
                             const std::same_as<RollingOptions> auto& options) {
  check_one_target(data.y.cols);
  if (window < 1 || window > data.rows)
    fail("the window must be from 1 to the ", data.rows, " rows, but is ", window);
  check_values(data);
  const Execution execution = execution_with(options.threads);
  const Index count = data.rows - window + 1;
  RollingFit<Scalar> result{Vector<Scalar>(count), allocate<Matrix<Scalar>>(count, data.predictors),
                            Vector<Scalar>(count)};
  for_rows(execution, count, 8 * data.width() * data.width(), [&](Index first, Index length) {
    RollingWindow<Scalar>(data, window, options.intercept, options.expanding, execution.isa)
        .run(first, length, result);
  });
  return result;
}

}  // namespace linreg::detail
