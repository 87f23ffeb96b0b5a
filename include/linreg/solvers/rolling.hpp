// Least squares over a moving or a growing window, at columns³ / 3 for each, whatever its length.
//
// Rows enter and leave double-word moments. What has left still shows in their last digits, so the
// window is measured afresh once it has turned over, or as soon as a column's variation has fallen
// far below its peak, as when a spike leaves.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "linreg/solvers/fit.hpp"

namespace linreg {

struct RollingOptions {
  detail::OptionsTag tag = {};
  bool intercept = true;
  /// If true, every window starts at row 0, and `window` is the length of the first.
  bool expanding = false;
  std::optional<int> threads = std::nullopt;
};

/// Row i is the fit of the window that ends at data row i + window − 1.
template <std::floating_point Scalar>
struct RollingFit {
  Vector<Scalar> intercepts;
  Matrix<Scalar> coefficients;
  Vector<Scalar> residual_sd;  ///< NaN where a window has no residual degrees of freedom
};

namespace detail {

template <class Scalar>
class RollingWindow {
 public:
  RollingWindow(const Dataset& data, Index length, const RollingOptions& options,
                InstructionSet isa)
      : data_(data),
        length_(length),
        options_(options),
        execution_{1, isa},
        space_(data.width()),
        peaks_(data.width()) {}

  void run(Index first, Index count, RollingFit<Scalar>& out) {
    for (Index window = first; window < first + count; ++window) {
      if (window == first || !slide(window)) restart(window);
      if (sums_.weights.rows == 0)
        fail("the window that ends at row ", window + length_ - 1, " has no positive weight");
      if (!solve_plainly(window, out))
        write(solve_precisely(MomentSums(sums_), options_.intercept, false, execution_), window,
              out);
    }
  }

 private:
  /// A fall by more than this, in a sum of squares, calls for a fresh start.
  static constexpr double steepest_fall = 1e4;

  void restart(Index window) {
    sums_ = measure(options_.expanding ? data_.middle_rows(0, window + length_)
                                       : data_.middle_rows(window, length_),
                    execution_);
    steps_ = 0;
    peaks_.fill(0);
    frame_ = sums_.frame;
  }

  void update(Index row, double sign) {
    const WordPointer<double> values = space_.row.row(0);
    data_.read(row, 1, values.high);
    std::fill_n(values.low, data_.width(), 0.0);
    if (data_.has_low_words()) data_.read_low_words(row, values.low);
    if (values.high[0] == 0) return;
    for (Index j = 1; j <= data_.predictors; ++j) {
      if (!is_exact_integer(values.high[j], data_.x.epsilon)) sums_.epsilon[j] = data_.x.epsilon;
    }
    add_row(sums_, space_, sign);
  }

  bool slide(Index window) {
    update(window + length_ - 1, 1);
    if (options_.expanding) return true;
    if (++steps_ > std::max<Index>(length_, 256) || sums_.weights.rows < 2 ||
        sums_.frame.root_scale != frame_.root_scale)
      return false;
    for (Index j = 0; j < sums_.width(); ++j) peaks_[j] = std::max(peaks_[j], sums_.at(j, j));
    update(window - 1, -1);
    for (Index j = 0; j < sums_.width(); ++j) {
      const double square = j == 0 ? sums_.at(0, 0) : sums_.centred(j, j);
      if (sums_.frame.scale[j] != frame_.scale[j] || !is_finite(square) ||
          peaks_[j] > steepest_fall * square)
        return false;
    }
    sums_.drift = resolvable_norm * std::sqrt(steepest_fall);
    return true;
  }

  /// The moments' high words are right to the last bit, so doubles do for all but hard windows.
  bool solve_plainly(Index window, RollingFit<Scalar>& out) const {
    const Index p = data_.predictors;
    if (sums_.weights.rows <= static_cast<double>(p) || data_.has_low_words()) return false;
    const LeastSquares<double> problem(MomentSums(sums_), options_.intercept, execution_);
    const MomentSums& sums = problem.prepared().sums;
    // The trace of G⁻¹, for G with a unit diagonal, bounds what it does to the errors of G.
    double trace = 0;
    double offsets = 1;
    Index parameters = 0;
    for (Index j = problem.prepared().centred ? 0 : 1; j <= p; ++j) {
      if (!problem.elimination().is_pivot(j) && sums.at(j, j) != 0) return false;
      if (!problem.elimination().is_pivot(j)) continue;
      ++parameters;
      trace += problem.exposure(j) * problem.elimination().reciprocal(j);
      offsets +=
          std::pow(sums.frame.origin[j] * sums.frame.scale[j], 2) * sums.at(0, 0) / sums.at(j, j);
    }
    const double exposure = problem.exposure(p + 1);
    const double residual = problem.elimination().residual_square(p + 1);
    constexpr double most_growth = 1e4;  // of rounding errors, which leaves 1e-11
    if (trace * trace * offsets * exposure > most_growth * most_growth * sums.at(p + 1, p + 1) ||
        exposure > 10 * most_growth * residual)
      return false;

    WordMatrix target(1, Solution::first_slope + p, false);
    problem.regress(p + 1, target.row(0));
    problem.split_variation(p + 1, target.row(0));
    write(target, parameters, window, out);
    return true;
  }

  void write(const Solution& solution, Index window, RollingFit<Scalar>& out) const {
    write(solution.targets, solution.report.rank + (options_.intercept ? 1 : 0), window, out);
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
    const double df = sums_.weights.rows - static_cast<double>(parameters);
    out.residual_sd(window) = static_cast<Scalar>(
        df > 0 ? target.at(0, Solution::residual_norm) / std::sqrt(df) : not_a_number);
  }

  const Dataset& data_;
  Index length_;
  const RollingOptions& options_;
  Execution execution_;
  MomentSums sums_;
  MergeSpace space_;
  Frame frame_;     ///< as it was at the last fresh start
  Buffer<> peaks_;  ///< of each sum of squares since then
  Index steps_ = 0;
};

template <class Scalar>
RollingFit<Scalar> fit_rolling(const Dataset& data, Index window, const RollingOptions& options) {
  check_one_target(data.y.cols);
  if (window < 1 || window > data.rows)
    fail("the window must be from 1 to the ", data.rows, " rows, but is ", window);
  check_values(data);
  const Execution execution = execution_with(options.threads);
  const Index count = data.rows - window + 1;
  RollingFit<Scalar> result{Vector<Scalar>(count), allocate<Matrix<Scalar>>(count, data.predictors),
                            Vector<Scalar>(count)};
  for_rows(execution, count, 8 * data.width() * data.width(), [&](Index first, Index length) {
    RollingWindow<Scalar>(data, window, options, execution.isa).run(first, length, result);
  });
  return result;
}

}  // namespace detail

/// Each window's result is that of `fit` on its rows, redundant columns and all.
template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
RollingFit<ScalarOf<XData, YData>> fit_rolling(const XData& X, const YData& y, const WData& weights,
                                               Integer window, const RollingOptions& options = {}) {
  return detail::with_dataset(X, y, weights, [&](const detail::Dataset& data) {
    return detail::fit_rolling<ScalarOf<XData, YData>>(data, window, options);
  });
}

template <DenseData XData, DenseData YData>
RollingFit<ScalarOf<XData, YData>> fit_rolling(const XData& X, const YData& y, Integer window,
                                               const RollingOptions& options = {}) {
  return fit_rolling(X, y, detail::Unweighted{}, window, options);
}

}  // namespace linreg
