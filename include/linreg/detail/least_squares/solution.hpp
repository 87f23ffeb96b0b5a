// The result of least squares, and the models that are made of it.
#pragma once

#include <concepts>
#include <utility>

#include "linreg/core/linear_model.hpp"
#include "linreg/detail/simd/word_matrix.hpp"

namespace linreg::detail {

/// The solved problem, in the caller's units.
struct Solution {
  enum Column : Index { residual_norm, explained_norm, at_centre, intercept, first_slope };

  Solution(Index predictors, Index target_count)
      : targets(target_count, first_slope + predictors, true), centre(predictors, 0.0) {}

  WordMatrix targets;  ///< a row for each target, in double words
  Buffer<> centre;
  FitReport report;
  Design design;

  DoubleWord slope(Index target, Index j) const {
    return targets.at<DoubleWord>(target, first_slope + j);
  }

  /// Gives the targets their levels at another centre. The factor is not moved.
  void move_centre(const Buffer<>& other) {
    for (Index k = 0; k < targets.rows(); ++k) {
      DoubleWord moved = targets.at<DoubleWord>(k, at_centre);
      for (Index j = 0; j < centre.size(); ++j)
        moved += slope(k, j) * two_sum(other[j], -centre[j]);
      targets.set(k, at_centre, moved);
    }
    centre = other;
  }
};

template <std::floating_point Real>
Affine<Real> affine_of(const Solution& solution, Index target) {
  const auto at = [&](Index column) {
    return static_cast<Real>(solution.targets.at<DoubleWord>(target, column));
  };
  Affine<Real> affine{
      at(Solution::intercept), at(Solution::at_centre), {solution.centre.size(), 2}};
  for (Index j = 0; j < solution.centre.size(); ++j) {
    affine.terms(j, 0) = at(Solution::first_slope + j);
    affine.terms(j, 1) = solution.centre[j];
  }
  return affine;
}

template <std::floating_point Scalar>
LinearFunction<Scalar> function_of(const Solution& solution, Index target) {
  return function_from<Scalar>(affine_of<Work<Scalar>>(solution, target));
}

template <std::floating_point Scalar, int Targets>
LinearModel<Scalar, Targets> model_of(Solution&& solution) {
  using Model = LinearModel<Scalar, Targets>;
  const auto variation = [&](Index k) {
    return Variation{solution.targets.at(k, Solution::residual_norm),
                     solution.targets.at(k, Solution::explained_norm)};
  };
  if constexpr (Targets == 1) {
    return Access::make<Model>(function_of<Scalar>(solution, 0), std::move(solution.report),
                               std::move(solution.design), variation(0));
  } else {
    TargetsState<Scalar> state{std::move(solution.design), {}, {}};
    for (Index k = 0; k < solution.targets.rows(); ++k) {
      state.functions.push_back(function_of<Scalar>(solution, k));
      state.variations.push_back(variation(k));
    }
    return Access::make<Model>(std::move(solution.report), std::move(state));
  }
}

}  // namespace linreg::detail
