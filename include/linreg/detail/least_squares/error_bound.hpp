// How far rounding in the sums can have moved a least-squares solution.
//
// Scale G to a unit diagonal, and let each entry be off by η. The coefficients c then move by
// G⁻¹e, where e is about η·‖c‖ in each place. The diagonal of G⁻¹ bounds the rest of it, since
// Σ(λᵢ + 1/λᵢ − 2) = Σ(G⁻¹ⱼⱼ − 1) has no negative term on the left. All this costs columns².
#pragma once

#include <algorithm>
#include <cmath>

#include "linreg/detail/least_squares/least_squares.hpp"

namespace linreg::detail {

/// η for plain sums. Random data leaves 2e-16; this covers values that repeat, whose rounding
/// errors all have one sign.
inline constexpr double plain_sum_error = 4e-15;

/// The promised errors: of a coefficient, and (twice that of its root) of the residual sum.
inline constexpr double promised_coefficient_error = 1e-12;
inline constexpr double promised_residual_error = 1e-9;

/// The norms of G⁻¹ that matter, for the kept columns.
struct Sensitivity {
  double condition = 1;  ///< κ, from one step of the power method on G and on G⁻¹
  double slopes = 0;     ///< at least the norm of any slope's row of G⁻¹
  double intercept = 0;  ///< the norm of the row for the intercept, in its units
};

/// The greatest Σₖ rⱼₖ² over the kept columns j, for their correlations r.
inline double largest_correlation(const PreparedSums& prepared, const Factors& elimination) {
  const Index size = 1 + prepared.sums.predictors;
  const double* const first = prepared.sums.products.row(0).high;
  const double share = prepared.centred ? 1 / first[0] : 0;
  Buffer<> inverse(size, 0.0);
  Buffer<> totals(size, 1.0);
  double largest = 1;
  for (Index i = size - 1; i > 0; --i) {
    if (!elimination.is_pivot(i)) continue;
    inverse[i] = 1 / prepared.squares[i];
    const double* const row = prepared.sums.products.row(i).high;
    for (Index j = i + 1; j < size; ++j) {
      const double product = row[j] - first[i] * share * first[j];
      const double square = (product * inverse[i]) * (product * inverse[j]);
      totals[i] += square;
      totals[j] += square;
    }
  }
  for (Index i = 1; i < size; ++i) largest = std::max(largest, totals[i]);
  return largest;
}

inline Sensitivity sensitivity(const PreparedSums& prepared, const Factors& elimination,
                               const Matrix<double>& root) {
  const Index size = 1 + prepared.sums.predictors;
  Buffer<> diagonal(size, 0.0);
  for (Index i = 0; i < size; ++i) {
    const double* const c = elimination.coefficients(i).high;
    const double weight = elimination.reciprocal(i);
    for (Index j = 0; j <= i; ++j) diagonal[j] += c[j] * weight * c[j];
  }
  Index worst = 0;
  double largest_inflation = 1;
  double inverse_norm = 2;
  for (Index j = 0; j < size; ++j) {
    if (!elimination.is_pivot(j)) continue;
    const double inflation = diagonal[j] * prepared.sums.products.at(j, j);
    if (j > 0) largest_inflation = std::max(largest_inflation, inflation);
    inverse_norm += inflation - 1;
    if (diagonal[j] * prepared.squares[j] > diagonal[worst] * prepared.squares[worst]) worst = j;
  }

  Buffer<> worst_row(size, 0.0);
  Buffer<> intercept_row(size, 0.0);
  for (Index i = 0; i < size; ++i) {
    const double* const c = elimination.coefficients(i).high;
    const double weight = elimination.reciprocal(i);
    const double of_worst = c[worst] * weight;
    const double of_intercept = root(size, i) * std::sqrt(weight);
    for (Index j = 0; j <= i; ++j) {
      worst_row[j] += c[j] * of_worst;
      intercept_row[j] += c[j] * of_intercept;
    }
  }
  double worst_square = 0;
  double intercept_square = 0;
  for (Index j = 0; j < size; ++j) {
    worst_square += worst_row[j] * prepared.squares[j] * worst_row[j];
    intercept_square += intercept_row[j] * prepared.sums.products.at(j, j) * intercept_row[j];
  }
  return {worst == 0 ? 1
                     : std::sqrt(largest_correlation(prepared, elimination) * worst_square /
                                 diagonal[worst]),
          std::sqrt(largest_inflation * inverse_norm), std::sqrt(intercept_square)};
}

/// Whether a solution from plain sums keeps the accuracy promise.
inline bool keeps_promise(const LeastSquares<double>& problem, const Solution& solution,
                          const Sensitivity& reach) {
  const PreparedSums& prepared = problem.prepared();
  const MomentSums& sums = prepared.sums;
  // Plain sums can vouch for a column's redundancy only if it is exactly constant.
  for (const Index dropped : solution.report.dropped) {
    if (sums.at(dropped + 1, dropped + 1) != 0) return false;
  }
  if (prepared.constant != 0 && sums.at(prepared.constant, prepared.constant) != 0) return false;

  for (Index k = 0; k < sums.targets(); ++k) {
    const Index column = 1 + sums.predictors + k;
    const double* const c = problem.elimination().coefficients(column).high;
    double largest_square = prepared.squares[column];
    for (Index j = 1; j <= sums.predictors; ++j)
      largest_square = std::max(largest_square, c[j] * c[j] * prepared.squares[j]);
    const double intercept = prepared.constant == 0
                                 ? solution.targets.at(k, Solution::intercept)
                                 : leading(solution.slope(k, prepared.constant - 1)) *
                                       sums.frame.origin[prepared.constant];
    const double intercept_size =
        std::max(std::abs(intercept), std::sqrt(prepared.squares[column] / sums.at(0, 0)));

    const double exposure = problem.exposure(column);
    const double error = plain_sum_error * std::sqrt(exposure);
    if (!is_finite(error * reach.slopes + reach.intercept) ||
        error * reach.slopes > promised_coefficient_error * std::sqrt(largest_square) ||
        error * reach.intercept > promised_coefficient_error * intercept_size ||
        plain_sum_error * exposure >
            promised_residual_error * problem.elimination().residual_square(column)) {
      return false;
    }
  }
  return true;
}

}  // namespace linreg::detail
