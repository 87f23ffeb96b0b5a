// Least squares with a lower and an upper bound on each slope; the intercept is free.
//
// An active-set method on the moments finds which bounds hold. The other slopes then come from
// `fit`'s own elimination, so they have its accuracy.
#pragma once

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "linreg/core/standardized.hpp"
#include "linreg/detail/penalized/active_set.hpp"
#include "linreg/solvers/fit.hpp"

namespace linreg {

/// A bound that is none: `fit_bounded(X, y, 0, unbounded)` is non-negative least squares.
inline constexpr double unbounded = detail::infinity;

/// One bound for each slope, or one number for all.
class Bound {
 public:
  Bound(Number auto all) : values_{static_cast<double>(all)}, shared_(true) {}
  /// A braced list. Unlike an initializer list it cannot be empty, so `{}` always means options.
  Bound(Number auto first, Number auto second, Number auto... rest)
      : values_{static_cast<double>(first), static_cast<double>(second),
                static_cast<double>(rest)...} {}
  template <DenseData Data>
  Bound(const Data& each) {
    const auto given = detail::read_vector<double>(each, "a bound");
    for (Index j = 0; j < given.rows; ++j) values_.push_back(given(j));
  }

  /// With infinities as the largest double, which is safe under -ffast-math too.
  std::vector<double> for_columns(Index columns, const char* name) const {
    if (!shared_ && std::ssize(values_) != columns)
      detail::fail(name, " has ", values_.size(), " elements, but X has ", columns, " columns");
    std::vector<double> result =
        shared_ ? std::vector<double>(static_cast<std::size_t>(columns), values_[0]) : values_;
    for (std::size_t j = 0; j < result.size(); ++j) {
      if (detail::is_nan(result[j])) detail::fail(name, " is NaN for column ", j);
      if (!detail::is_finite(result[j]))
        result[j] = std::copysign(std::numeric_limits<double>::max(), result[j]);
    }
    return result;
  }

 private:
  std::vector<double> values_;
  bool shared_ = false;
};

struct BoundedOptions {
  detail::OptionsTag tag = {};
  bool intercept = true;
  std::optional<int> threads = std::nullopt;
};

namespace detail {

/// Takes slope · column j out of y, and the column out of the problem. The origin of y stays.
inline void fix_slope(MomentSums& sums, Index j, double slope) {
  const Index y = sums.width() - 1;
  const double share = slope / sums.frame.scale[j] * sums.frame.scale[y];
  const DoubleWord before = sums.at<DoubleWord>(j, y);
  for (Index k = 0; k < y; ++k)
    sums.products.set(k, y, sums.at<DoubleWord>(k, y) - sums.at<DoubleWord>(k, j) * share);
  sums.products.set(y, y, sums.at<DoubleWord>(y, y) - (before + sums.at<DoubleWord>(j, y)) * share);
  multiply_column(sums, j, vanishing_exponent);
}

template <class Scalar, class Real = double>
LinearFunction<Scalar> fit_bounded(MomentSums sums, const Bound& lower, const Bound& upper,
                                   const BoundedOptions& options) {
  constexpr Real largest = std::numeric_limits<Real>::max();
  const Index p = sums.predictors;
  const std::vector<Real> low = lower.for_columns(p, "lower");
  const std::vector<Real> high = upper.for_columns(p, "upper");
  if (!options.intercept) sums.move_origin_to_zero<DoubleWord>();
  Correlations<Real> problem(sums, options.intercept);
  // A bound can force a slope even on a constant y, and any scale then serves.
  if (problem.units.y_sd() == 0) problem.units.sd(p) = 1;

  std::vector<typename ActiveSet<Real>::Variable> variables;
  for (std::size_t j = 0; j < low.size(); ++j) {
    if (low[j] > high[j] || low[j] == largest || high[j] == -largest)
      fail("no slope lies between the bounds of column ", j, ": ", low[j], " and ", high[j]);
    const Real unit = problem.units.sd(static_cast<Index>(j)) / problem.units.y_sd();
    const auto standardised = [&](Real bound) {
      return std::abs(bound) == largest || !is_finite(bound * unit) ? std::copysign(largest, bound)
                                                                    : bound * unit;
    };
    variables.push_back({.lower = standardised(low[j]), .upper = standardised(high[j])});
  }
  ActiveSet<Real> set;
  set.minimize(problem.of_x, problem.with_y, variables);

  Vector<Real> slopes = problem.units.function_of(set.beta()).slopes();
  std::vector<bool> fixed(low.size());
  const auto fix = [&](std::size_t j, Real slope) {
    fixed[j] = true;
    slopes(static_cast<Index>(j)) = slope;
    fix_slope(sums, static_cast<Index>(j) + 1, slope);
  };
  for (std::size_t j = 0; j < low.size(); ++j) {
    const Real beta = set.beta()(static_cast<Index>(j));
    if (problem.units.sd(static_cast<Index>(j)) == 0) {
      fix(j, std::clamp<Real>(0, low[j], high[j]));
    } else if (beta <= variables[j].lower || beta >= variables[j].upper) {
      fix(j, beta <= variables[j].lower ? low[j] : high[j]);
    }
  }

  // A slope that the elimination drops, or pushes past a bound, keeps the value it had.
  for (;;) {
    const Solution solution = LeastSquares<DoubleWord>(MomentSums(sums), options.intercept,
                                                       execution_with(options.threads))
                                  .solution();
    bool settled = true;
    for (std::size_t j = 0; j < low.size(); ++j) {
      const auto column = static_cast<Index>(j);
      const Real slope = solution.slope(0, column).high;
      if (fixed[j] || (slope >= low[j] && slope <= high[j])) continue;
      fix(j, std::clamp(slopes(column), low[j], high[j]));
      settled = false;
    }
    if (!settled) continue;
    Affine<Work<Scalar>> affine = function_of<Scalar>(solution, 0).affine();
    DoubleWord intercept = solution.targets.at<DoubleWord>(0, Solution::intercept);
    for (Index j = 0; j < p; ++j) {
      if (!fixed[static_cast<std::size_t>(j)]) continue;
      affine.terms(j, 0) = slopes(j);
      intercept -= two_product(slopes(j), solution.centre[j]);
    }
    affine.intercept = static_cast<Work<Scalar>>(intercept);
    return LinearFunction<Scalar>(std::move(affine));
  }
}

}  // namespace detail

template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
LinearFunction<ScalarOf<XData, YData>> fit_bounded(const XData& X, const YData& y,
                                                   const WData& weights, const Bound& lower,
                                                   const Bound& upper,
                                                   const BoundedOptions& options = {}) {
  return detail::with_dataset(X, y, weights, [&](const detail::Dataset& data) {
    return detail::fit_bounded<ScalarOf<XData, YData>>(
        detail::measure(data, detail::execution_with(options.threads)), lower, upper, options);
  });
}

template <DenseData XData, DenseData YData>
LinearFunction<ScalarOf<XData, YData>> fit_bounded(const XData& X, const YData& y,
                                                   const Bound& lower, const Bound& upper,
                                                   const BoundedOptions& options = {}) {
  return fit_bounded(X, y, detail::Unweighted{}, lower, upper, options);
}

template <class Scalar>
LinearFunction<Scalar> fit_bounded(const Moments<Scalar>& moments, const Bound& lower,
                                   const Bound& upper, const BoundedOptions& options = {}) {
  return detail::fit_bounded<Scalar>(moments.sums(), lower, upper, options);
}

}  // namespace linreg
