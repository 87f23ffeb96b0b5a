// `fit_bounded`. An active-set method finds which bounds hold. The other slopes then come from
// `fit`'s own elimination, so they have its accuracy.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <utility>
#include <vector>

#include "linreg/detail/least_squares/solve.hpp"
#include "linreg/detail/penalized/active_set.hpp"
#include "linreg/detail/penalized/gram.hpp"

namespace linreg::detail {

/// Stands for an infinite bound, which is safe under -ffast-math too.
inline constexpr double no_bound = std::numeric_limits<double>::max();

struct BoundedSlope {
  double lower;
  double upper;
  double value = 0;
  bool fixed = false;

  void fix(double at) {
    value = std::clamp(at, lower, upper);
    fixed = true;
  }
};

inline std::vector<BoundedSlope> bounded_slopes(const std::vector<double>& lower,
                                                const std::vector<double>& upper) {
  std::vector<BoundedSlope> slopes;
  for (std::size_t j = 0; j < lower.size(); ++j) {
    if (lower[j] > upper[j] || lower[j] == no_bound || upper[j] == -no_bound)
      fail("no slope lies between the bounds of column ", j, ": ", lower[j], " and ", upper[j]);
    slopes.push_back({lower[j], upper[j]});
  }
  return slopes;
}

/// Solves the standardised problem in doubles, and fixes the slopes that rest on a bound.
template <Deferred Double>
void find_binding_bounds(Units<Double> units, const auto& gram, const Vector<Double>& with_y,
                         std::vector<BoundedSlope>& slopes) {
  // A bound can force a slope even on a constant y, and any scale then serves.
  if (units.y_sd() == 0) units.sd(units.predictors()) = 1;
  std::vector<Variable> variables;
  for (const BoundedSlope& slope : slopes) {
    const double unit = units.sd(std::ssize(variables)) / units.y_sd();
    const auto standardised = [unit](double bound) {
      const bool binds = std::abs(bound) != no_bound && is_finite(bound * unit);
      return binds ? bound * unit : std::copysign(no_bound, bound);
    };
    variables.push_back({.lower = standardised(slope.lower), .upper = standardised(slope.upper)});
  }
  ActiveSet<Double> set;
  set.minimize(gram, with_y, variables);

  const Affine<Double> function = units.function_of(set.beta());
  for (Index j = 0; j < units.predictors(); ++j) {
    BoundedSlope& slope = slopes[static_cast<std::size_t>(j)];
    const Variable& variable = variables[static_cast<std::size_t>(j)];
    slope.value = function.slopes()(j);
    if (units.sd(j) == 0) {
      slope.fix(0);
    } else if (set.beta()(j) <= variable.lower) {
      slope.fix(slope.lower);
    } else if (set.beta()(j) >= variable.upper) {
      slope.fix(slope.upper);
    }
  }
}

/// Least squares on the free slopes. One that this pushes past a bound keeps the value it had.
/// Rough sums come with the `rows` that they are of, and only with slopes that are fixed at zero.
template <std::floating_point Real>
Affine<Real> solve_free_slopes(MomentSums sums, std::vector<BoundedSlope> slopes, bool intercept,
                               Execution execution, const Dataset* rows = nullptr) {
  const auto precisely = [&] {
    return solve_free_slopes<Real>(measure(*rows, execution), slopes, intercept, execution);
  };
  const auto slope_at = [&](Index j) -> BoundedSlope& {
    return slopes[static_cast<std::size_t>(j)];
  };
  if (!intercept) sums.move_origin_to_zero<DoubleWord>();
  for (Index j = 0; j < sums.predictors(); ++j) {
    if (slope_at(j).fixed) sums.fix_slope(1 + j, slope_at(j).value);
  }
  for (;;) {
    const std::optional<Solution> solved =
        rows != nullptr
            ? solve_plainly(MomentSums(sums), *rows, {intercept}, execution)
            : LeastSquares<DoubleWord>(MomentSums(sums), intercept, execution).solution();
    if (!solved) return precisely();
    const Solution& solution = *solved;
    bool settled = true;
    for (Index j = 0; j < sums.predictors(); ++j) {
      BoundedSlope& slope = slope_at(j);
      const double found = solution.slope(0, j).high;
      if (slope.fixed || (found >= slope.lower && found <= slope.upper)) continue;
      if (rows != nullptr) return precisely();
      slope.fix(slope.value);
      sums.fix_slope(1 + j, slope.value);
      settled = false;
    }
    if (!settled) continue;

    Affine<Real> function = affine_of<Real>(solution, 0);
    DoubleWord at_zero = solution.targets.at<DoubleWord>(0, Solution::intercept);
    for (Index j = 0; j < sums.predictors(); ++j) {
      if (!slope_at(j).fixed) continue;
      function.slopes()(j) = slope_at(j).value;
      at_zero -= two_product(slope_at(j).value, solution.centre[j]);
    }
    function.intercept = static_cast<Real>(at_zero);
    return function;
  }
}

template <std::floating_point Scalar, Deferred Double = double>
LinearFunction<Scalar> bounded_of_moments(const MomentSums& sums, std::vector<BoundedSlope> slopes,
                                          bool intercept, Execution execution,
                                          const Dataset* rows = nullptr) {
  const Correlations<Double> problem(sums, intercept);
  find_binding_bounds(problem.units, StoredGram<Double>{problem.of_x}, problem.with_y, slopes);
  return function_from<Scalar>(
      solve_free_slopes<Work<Scalar>>(sums, std::move(slopes), intercept, execution, rows));
}

/// At most about as many slopes are free as there are rows, and only their moments are formed.
template <std::floating_point Scalar, Deferred Double = double>
LinearFunction<Scalar> fit_wide_bounded(const Dataset& data, std::vector<BoundedSlope> slopes,
                                        bool intercept, Execution execution) {
  const StandardRows<Double> z(data, relative_weights(data.weights, data.rows), intercept,
                               execution);
  find_binding_bounds(z.units(), ImplicitGram<StandardRows<Double>>{z}, z.transpose_times(z.y()),
                      slopes);

  Affine<Double> function{0, 0, {data.predictors, 2}};
  function.centre() = z.units().centre.head(data.predictors);
  std::vector<Index> free_columns;
  std::vector<BoundedSlope> free_slopes;
  for (Index j = 0; j < data.predictors; ++j) {
    const BoundedSlope& slope = slopes[static_cast<std::size_t>(j)];
    function.slopes()(j) = slope.fixed ? slope.value : 0;
    if (slope.fixed) continue;
    free_columns.push_back(j);
    free_slopes.push_back(slope);
  }

  const Vector<Double> rest = residuals_of(function, data, execution);
  const SelectedColumns x(data.x, free_columns);
  const StoredColumns<Double> y(const_view_of(rest), "y");
  const Affine<Double> free = solve_free_slopes<Double>(
      measure({x, y, data.weights}, execution), std::move(free_slopes), intercept, execution);

  function.at_centre = free.at_centre;
  function.intercept = free.intercept - function.slopes().dot(function.centre());
  function.slopes()(free_columns) = free.slopes();
  function.centre()(free_columns) = free.centre();
  return function_from<Scalar>(function);
}

template <std::floating_point Scalar>
LinearFunction<Scalar> bounded_of_rows(const Dataset& data, std::vector<BoundedSlope> slopes,
                                       bool intercept, Execution execution) {
  check_one_target(data.y.cols);
  if (prefers_dual(data.rows, data.predictors))
    return fit_wide_bounded<Scalar>(data, std::move(slopes), intercept, execution);
  // A slope at zero just leaves its column out, which refinement can follow.
  const bool only_signs = std::all_of(slopes.begin(), slopes.end(), [](const BoundedSlope& slope) {
    return (slope.lower == 0 || slope.lower == -no_bound) &&
           (slope.upper == 0 || slope.upper == no_bound);
  });
  if (only_signs && prefers_rough_sums(data, intercept, execution)) {
    if (const std::optional<MomentSums> sums = measure_roughly(data, execution))
      return bounded_of_moments<Scalar>(*sums, std::move(slopes), intercept, execution, &data);
  }
  return bounded_of_moments<Scalar>(measure(data, execution), std::move(slopes), intercept,
                                    execution);
}

}  // namespace linreg::detail
