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

/// The error of `residual_products`, as a share of the norms of the unshifted columns.
inline constexpr double residual_product_error = 1e-25;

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

  /// At least ‖Ĝ⁻¹‖, which is at most 2 + Σ(Ĝ⁻¹ⱼⱼ − 1).
  double norm() const {
    double sum = 2;
    for (Index j = 0; j < size_; ++j) {
      if (elimination_.is_pivot(j)) sum += inflation(j) - 1;
    }
    return sum;
  }

  /// At least the norm of any slope's row: ‖row j‖² ≤ Ĝ⁻¹ⱼⱼ·‖Ĝ⁻¹‖.
  double slope_norm() const {
    double largest = 1;
    for (Index j = 1; j < size_; ++j) largest = std::max(largest, inflation(j));
    return std::sqrt(largest * norm());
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
  /// Ĝ⁻¹ⱼⱼ.
  double inflation(Index j) const { return diagonal_[j] * prepared_.sums.at(j, j); }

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

/// What rounding can have left in a column's regression.
struct RegressionError {
  double equations;     ///< in each normal equation
  double residual_sum;  ///< in its residual sum of squares
};

/// The most that any column's norm grows by when its origin is put back.
inline double reach_of_origins(const MomentSums& sums) {
  double largest = 0;
  for (Index j = 1; j < sums.width(); ++j) {
    const double origin = sums.frame().origin[j];
    if (sums.at(j, j) > 0) largest = std::max(largest, origin * origin / sums.at(j, j));
  }
  return 1 + std::sqrt(largest * sums.at(0, 0));
}

/// After refinement, the errors of the sums act only on the step.
inline RegressionError error_of(const LeastSquares<double>& problem, Index column) {
  const double exposure = problem.exposure(column);  // ‖c‖²
  const Regression* const refined = problem.refined(column);
  if (refined == nullptr)
    return {plain_sum_error * std::sqrt(exposure), plain_sum_error * exposure};
  const double step = std::sqrt(refined->step_square);
  const double residual = std::sqrt(std::abs(refined->residual_square));
  const MomentSums& sums = problem.prepared().sums;
  const double of_pass = residual_product_error * reach_of_origins(sums) * std::sqrt(exposure);
  // A ridge is a multiple of a centred plain sum, and refinement leaves its error.
  double pull_square = 0;
  for (Index j = 1; j < column; ++j) {
    const double pull = most_rough_inflation * sums.ridge(j) * refined->coefficients.at(0, j);
    if (pull != 0) pull_square += pull / sums.at(j, j) * pull;
  }
  return {plain_sum_error * (step + std::sqrt(pull_square)) + of_pass,
          plain_sum_error * step * step + of_pass * (residual + step + of_pass)};
}

/// Whether each dropped column is redundant for certain. Without refinement, only a constant is.
inline bool has_certain_rank(const LeastSquares<double>& problem) {
  const PreparedSums& prepared = problem.prepared();
  for (Index j = 1; j <= prepared.sums.predictors(); ++j) {
    if (problem.elimination().is_pivot(j) || prepared.sums.at(j, j) == 0) continue;
    if (problem.refined(j) == nullptr) return false;
    const double most = problem.residual_square(j) + error_of(problem, j).residual_sum;
    const double noise = problem.elimination().noise_in_residual(j, prepared.noise.data());
    if (!is_finite(most) || most > noise * noise) return false;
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
    const RegressionError error = error_of(problem, column);
    if (!is_finite(error.equations * slope_norm + intercept_norm)) return false;
    if (error.equations * slope_norm > promise.coefficients * sizes.slopes) return false;
    if (error.equations * intercept_norm > promise.coefficients * sizes.intercept) return false;
    if (error.residual_sum > promise.residual_sum * problem.residual_square(column)) return false;
  }
  return true;
}

}  // namespace linreg::detail
