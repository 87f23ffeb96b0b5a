// One step of iterative refinement for a solution from plain sums.
//
// The normal equations ask that Zᵀ(Z·c) be zero on the kept columns. A pass in double words finds
// what it is, and the plain elimination solves for the step that removes it. That multiplies the
// error by η·‖Ĝ⁻¹‖, which is at most 1e-9 here. A dropped column is refined as a target is, which
// shows whether it is redundant.
#pragma once

#include <algorithm>
#include <vector>

#include "linreg/detail/kernels/residual_products.hpp"
#include "linreg/detail/least_squares/error_bound.hpp"

namespace linreg::detail {

/// The columns of [1 X y] whose regressions matter: the targets, and the dropped ones that vary.
inline std::vector<Index> columns_to_refine(const LeastSquares<double>& problem) {
  const MomentSums& sums = problem.prepared().sums;
  std::vector<Index> columns;
  for (Index j = 1; j < sums.width(); ++j) {
    if (!problem.elimination().is_pivot(j) && sums.at(j, j) != 0) columns.push_back(j);
  }
  return columns;
}

/// Whether plain sums are good enough for all that refinement leaves as it is: the standard errors
/// and the sums of squares. An exact fit is left to double words, which can tell that it is one.
inline bool is_refinable(const LeastSquares<double>& problem, const InverseGram& inverse) {
  const MomentSums& sums = problem.prepared().sums;
  for (Index j = 1 + sums.predictors(); j < sums.width(); ++j) {
    if (problem.residual_square(j) < plain_sum_error * problem.exposure(j)) return false;
  }
  return plain_sum_error * inverse.norm() <= fit_promise.residual_sum;
}

/// The most columns whose refinement is cheaper than a pass in double words.
inline Index most_refined(const Dataset& data) {
  constexpr Index predictors_per_column = 8;
  return 1 + data.predictors / predictors_per_column;
}

/// Whether a pass for these columns is worth its cost, and can settle the rank.
inline bool is_worth_refining(const LeastSquares<double>& problem, const Dataset& data,
                              const std::vector<Index>& columns) {
  if (columns.empty() || std::ssize(columns) > most_refined(data)) return false;
  // Plain sums take all floats to be rounded, and so may drop a column of whole ones that counts.
  if (columns.front() <= data.predictors && data.x.epsilon > double_epsilon) return false;
  return std::all_of(columns.begin(), columns.end(), [&](Index j) {
    return plain_sum_error * problem.exposure(j) <=
           fit_promise.residual_sum * problem.prepared().squares[j];
  });
}

/// Σ cⱼ·originⱼ, which is what shifting the columns moves into the constant.
inline DoubleWord shift_of(const double* c, const Frame& frame, Index width) {
  DoubleWord shift = 0;
  for (Index j = 1; j < width; ++j) shift += two_product(c[j], frame.origin[j]);
  return shift;
}

/// The step from `start`, which is for the unshifted columns, as are its `products` Zᵀ(Z·start).
inline Regression step_from(const LeastSquares<double>& problem, Index column, const double* start,
                            WordPointer<const double> products) {
  const MomentSums& sums = problem.prepared().sums;
  const Index count = std::min(column, 1 + sums.predictors());
  const auto product = [&](Index j) {
    return products.get<DoubleWord>(j) + two_product(sums.ridge(j), start[j]);
  };
  Buffer<> gradient(count);
  for (Index j = 0; j < count; ++j)
    gradient[j] = leading(product(j) - product(0) * sums.frame().origin[j]);
  Buffer<> step = gradient;
  problem.elimination().solve<double>({step.data()}, count);

  Regression refined{column, WordMatrix(1, sums.width(), true)};
  DoubleWord residual_square = 0;
  double step_square = 0;
  for (Index j = 0; j <= column; ++j) {
    DoubleWord c = start[j];
    residual_square += product(j) * start[j];
    if (j == 0) c += shift_of(start, sums.frame(), sums.width());
    if (j < count) {
      c -= DoubleWord(step[j]);
      residual_square -= two_product(gradient[j], step[j]);
      step_square += step[j] * step[j] * sums.at(j, j);
    }
    refined.coefficients.set(0, j, c);
  }
  refined.residual_square = leading(residual_square);
  refined.step_square = step_square;
  return refined;
}

/// Refines the regressions of `columns`, in one pass over the data that `problem` came from.
inline void refine(LeastSquares<double>& problem, const Dataset& data,
                   const std::vector<Index>& columns, Execution execution) {
  const MomentSums& sums = problem.prepared().sums;
  WordMatrix starts(std::ssize(columns), sums.width(), false);
  for (Index k = 0; const Index column : columns) {
    double* const start = starts.row(k++).high;
    std::copy_n(problem.coefficients(column).high, column + 1, start);
    start[0] = leading(DoubleWord(start[0]) - shift_of(start, sums.frame(), sums.width()));
  }
  const WordMatrix products = residual_products(data, starts, execution);
  for (Index k = 0; const Index column : columns) {
    problem.adopt(step_from(problem, column, starts.row(k).high, products.row(k)));
    ++k;
  }
}

}  // namespace linreg::detail
