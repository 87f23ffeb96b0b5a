// Ridge regression at one penalty. That adds to the diagonal of the moments, so the fit is `fit`'s
// elimination, with its accuracy.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "linreg/detail/data/with_dataset.hpp"
#include "linreg/detail/least_squares/solve.hpp"
#include "linreg/detail/moments/spread.hpp"

namespace linreg::detail {

template <class Options>
concept RidgeLike =
    requires(const Options& options) { options.intercept&& options.standardize&& options.threads; };

void add_ridges(MomentSums& sums, double penalty, const RidgeLike auto& options) {
  constexpr double largest_ridge = 1e280;  // which leaves a slope of zero, and overflows nothing
  if (!options.intercept) sums.move_origin_to_zero<DoubleWord>();
  const double total = sums.at(0, 0);
  for (Index j = 1; j <= sums.predictors(); ++j) {
    const double scale = sums.frame().scale[j];
    if (spread_of<double>(sums, j, options.intercept).sd == 0) continue;
    const double square = options.intercept ? sums.centred<DoubleWord>(j, j).high : sums.at(j, j);
    const double ridge = penalty * (options.standardize ? square : total * scale * scale);
    sums.add_ridge(j, std::min(ridge, largest_ridge));
  }
}

Solution solve_ridge(MomentSums sums, double penalty, const RidgeLike auto& options) {
  check_one_target(sums.targets());
  check_some_weight(sums.weights().rows);
  const Execution execution = execution_with(options.threads);
  if (penalty == 0) return solve_precisely(std::move(sums), {options.intercept}, execution);
  add_ridges(sums, penalty, options);
  return LeastSquares<DoubleWord>(std::move(sums), options.intercept, execution).solution();
}

/// From rows, by `fit`'s choice of method.
Solution solve_ridge(const Dataset& data, double penalty, const RidgeLike auto& options) {
  const Execution execution = execution_with(options.threads);
  const Goal goal{options.intercept};
  check_dense_width(data.predictors);
  if (auto sums =
          looks_easy(data, goal, execution) ? measure_roughly(data, execution) : std::nullopt) {
    add_ridges(*sums, penalty, options);
    if (auto solution = solve_plainly(std::move(*sums), data, goal, execution))
      return std::move(*solution);
  }
  return solve_ridge(measure(data, execution), penalty, options);
}

}  // namespace linreg::detail
