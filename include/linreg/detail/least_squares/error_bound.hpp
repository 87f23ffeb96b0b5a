// How far rounding in the sums can have moved a least-squares solution. docs/error_bound.md derives
// it, in the same symbols. It costs columns².
//
// Ĝ is the matrix of cross-products with each column scaled to unit norm, and each of its entries
// is off by up to η. A target's coefficients c, scaled likewise, then move by Ĝ⁻¹e, where e is
// about η·‖c‖ in each place.
#pragma once

#include <algorithm>
#include <cmath>

#include "linreg/detail/least_squares/least_squares.hpp"

namespace linreg::detail {

/// η for plain sums. Random data leaves 2e-16; this covers values that repeat, whose rounding
/// errors all have one sign.
inline constexpr double plain_sum_error = 4e-15;

struct Promise {
  double coefficients;  ///< the error of each, as docs/accuracy.md measures it
  double residual_sum;  ///< the relative error of that, which is twice that of its root
};
inline constexpr Promise fit_promise{1e-12, 1e-9};

/// The norms of Ĝ⁻¹ that matter, for the kept columns of [1 X].
class InverseGram {
 public:
  InverseGram(const PreparedSums& prepared, const Eliminated& elimination)
      : prepared_(prepared),
        elimination_(elimination),
        size_(1 + prepared.sums.predictors()),
        diagonal_(size_) {
    elimination.inverse_diagonal(diagonal_.data(), size_);
  }

  /// At least the norm of any slope's row: ‖row j‖² ≤ Ĝ⁻¹ⱼⱼ·‖Ĝ⁻¹‖, and ‖Ĝ⁻¹‖ ≤ 2 + Σ(Ĝ⁻¹ⱼⱼ − 1).
  double slope_norm() const {
    double largest_inflation = 1;
    double inverse_norm = 2;
    for (Index j = 0; j < size_; ++j) {
      if (!elimination_.is_pivot(j)) continue;
      const double inflation = diagonal_[j] * prepared_.sums.at(j, j);
      if (j > 0) largest_inflation = std::max(largest_inflation, inflation);
      inverse_norm += inflation - 1;
    }
    return std::sqrt(largest_inflation * inverse_norm);
  }

  /// The norm of the row for the intercept, which is the fit at x = 0, in the units of the sums.
  double intercept_norm() const {
    const Frame& frame = prepared_.sums.frame();
    Buffer<> row(size_);
    row[0] = 1;
    for (Index j = 1; j < size_; ++j) row[j] = -frame.origin[j] * frame.scale[j];
    elimination_.solve<double>({row.data()}, size_);
    double square = 0;
    for (Index j = 0; j < size_; ++j) square += row[j] * prepared_.sums.at(j, j) * row[j];
    return std::sqrt(square);
  }

  /// κ, from one step of the power method on the correlations, and one on their inverse that starts
  /// at the column of greatest variance inflation.
  double condition() const {
    const Buffer<>& squares = prepared_.squares;
    Index worst = 0;
    for (Index j = 1; j < size_; ++j) {
      if (diagonal_[j] * squares[j] > diagonal_[worst] * squares[worst]) worst = j;
    }
    if (worst == 0) return 1;
    Buffer<> row(size_, 0.0);
    row[worst] = 1;
    elimination_.solve<double>({row.data()}, size_);
    double square = 0;
    for (Index j = 1; j < size_; ++j) square += row[j] * squares[j] * row[j];
    return std::sqrt(largest_correlation() * square / diagonal_[worst]);
  }

 private:
  /// The greatest Σₖ rⱼₖ² over the kept columns j, for their correlations r.
  double largest_correlation() const {
    const double* const first = prepared_.sums.products().row(0).high;
    const double share = prepared_.centred ? 1 / first[0] : 0;
    Buffer<> inverse(size_, 0.0);
    Buffer<> totals(size_, 1.0);
    double largest = 1;
    for (Index i = size_ - 1; i > 0; --i) {
      if (!elimination_.is_pivot(i)) continue;
      inverse[i] = 1 / prepared_.squares[i];
      const double* const row = prepared_.sums.products().row(i).high;
      for (Index j = i + 1; j < size_; ++j) {
        const double product = row[j] - first[i] * share * first[j];
        const double square = (product * inverse[i]) * (product * inverse[j]);
        totals[i] += square;
        totals[j] += square;
      }
    }
    for (Index i = 1; i < size_; ++i) largest = std::max(largest, totals[i]);
    return largest;
  }

  const PreparedSums& prepared_;
  const Eliminated& elimination_;
  Index size_;
  Buffer<> diagonal_;  ///< of G⁻¹, not scaled
};

/// Plain sums can vouch for a column's redundancy only if it is exactly constant.
inline bool has_certain_rank(const LeastSquares<double>& problem) {
  const MomentSums& sums = problem.prepared().sums;
  for (Index j = 1; j <= sums.predictors(); ++j) {
    if (!problem.elimination().is_pivot(j) && sums.at(j, j) != 0) return false;
  }
  return true;
}

/// What the promise measures a target's errors by, in the units of the sums.
struct TargetSizes {
  double slopes;  ///< S, times the root of the total weight
  double intercept;
};

/// `fitted` is the target's row of `Solution::targets`.
inline TargetSizes sizes_of(const LeastSquares<double>& problem, Index column,
                            const double* fitted) {
  const PreparedSums& prepared = problem.prepared();
  const Frame& frame = prepared.sums.frame();
  const double* const c = problem.elimination().coefficients(column).high;
  double largest_square = prepared.squares[column];
  for (Index j = 1; j <= prepared.sums.predictors(); ++j)
    largest_square = std::max(largest_square, c[j] * c[j] * prepared.squares[j]);
  const double intercept =
      prepared.constant == 0
          ? fitted[Solution::intercept]
          : fitted[Solution::first_slope + prepared.constant - 1] * frame.origin[prepared.constant];
  const double y_sd = std::sqrt(prepared.squares[column] / prepared.sums.at(0, 0));
  return {std::sqrt(largest_square), std::max(std::abs(intercept) * frame.scale[column], y_sd)};
}

/// Whether the `targets` of a solution from plain sums keep a promise.
inline bool keeps(Promise promise, const LeastSquares<double>& problem, const InverseGram& inverse,
                  const WordMatrix& targets) {
  if (!has_certain_rank(problem)) return false;
  const double slope_norm = inverse.slope_norm();
  const double intercept_norm = inverse.intercept_norm();
  for (Index k = 0; k < targets.rows(); ++k) {
    const Index column = 1 + problem.prepared().sums.predictors() + k;
    const TargetSizes sizes = sizes_of(problem, column, targets.row(k).high);
    const double exposure = problem.exposure(column);  // ‖c‖²
    const double error = plain_sum_error * std::sqrt(exposure);
    if (!is_finite(error * slope_norm + intercept_norm)) return false;
    if (error * slope_norm > promise.coefficients * sizes.slopes) return false;
    if (error * intercept_norm > promise.coefficients * sizes.intercept) return false;
    if (plain_sum_error * exposure >
        promise.residual_sum * problem.elimination().residual_square(column))
      return false;
  }
  return true;
}

}  // namespace linreg::detail
