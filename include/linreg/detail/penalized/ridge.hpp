// `fit_ridge` on rows or on moments.
#pragma once

#include <concepts>
#include <utility>

#include "linreg/detail/least_squares/solve.hpp"
#include "linreg/detail/penalized/path.hpp"
#include "linreg/detail/penalized/ridge_solution.hpp"
#include "linreg/detail/penalized/ridge_spectrum.hpp"

namespace linreg {
struct RidgeOptions;
}

namespace linreg::detail {

/// `errors_of(penalties)` scores the path, and `function_at(penalty)` makes the final fit.
template <std::floating_point Scalar>
PenalizedModel<Scalar> choose_ridge(const auto& spectrum,
                                    const std::same_as<RidgeOptions> auto& options,
                                    double resolution, const auto& errors_of,
                                    const auto& function_at) {
  const auto& units = spectrum.units();
  const auto choice = choose_penalty(options, spectrum.range(), resolution, errors_of);
  const auto betas = spectrum.coefficients(choice.penalties);
  PenaltyPath<Scalar> path = path_of<Scalar>(choice.penalties, units.predictors(), [&](Index k) {
    return units.function_of(betas.col(k));
  });
  return chosen_model(function_at(choice.penalties(choice.best)), std::move(path), choice,
                      units.y_sd());
}

template <std::floating_point Scalar, Deferred Double = double>
PenalizedModel<Scalar> fit_wide_ridge(const Dataset& data,
                                      const std::same_as<RidgeOptions> auto& options,
                                      Execution execution) {
  const RowSpectrum<Double> spectrum(
      {data, relative_weights(data.weights, data.rows), options.intercept, execution},
      options.intercept, options.standardize, execution);
  const auto function_at = [&](double penalty) {
    const Vector<Double> beta = spectrum.coefficients(Vector<Double>::Constant(1, penalty));
    return function_from<Scalar>(spectrum.units().function_of(beta));
  };
  if (options.penalty) return {function_at(*options.penalty), *options.penalty};
  const auto errors_of = [&](const Vector<Double>& penalties) {
    return spectrum.leave_one_out_errors(penalties);
  };
  return choose_ridge<Scalar>(spectrum, options, residual_error_resolution, errors_of, function_at);
}

/// `data` holds the rows that the sums are of, or is null.
template <std::floating_point Scalar, Deferred Double = double>
PenalizedModel<Scalar> ridge_of_moments(const MomentSums& sums, const Dataset* data,
                                        const std::same_as<RidgeOptions> auto& options) {
  check_penalties(options);
  const auto function_at = [&](double penalty) {
    return function_of<Scalar>(solve_ridge(sums, penalty, options), 0);
  };
  if (options.penalty) return {function_at(*options.penalty), *options.penalty};
  check_countable(sums.decayed());
  const ColumnSpectrum<Double> spectrum({sums, options.intercept}, options.intercept,
                                        options.standardize, execution_with(options.threads));
  const auto errors_of = [&](const Vector<Double>& penalties) {
    return data == nullptr ? spectrum.generalized_errors(penalties, sums.weights().rows)
                           : spectrum.leave_one_out_errors(penalties, *data, sums.total_weight());
  };
  return choose_ridge<Scalar>(spectrum, options,
                              data == nullptr ? moment_error_resolution : residual_error_resolution,
                              errors_of, function_at);
}

template <std::floating_point Scalar>
PenalizedModel<Scalar> ridge_of_rows(const Dataset& data,
                                     const std::same_as<RidgeOptions> auto& options) {
  check_penalties(options);
  check_one_target(data.y.cols);
  const Execution execution = execution_with(options.threads);
  if (options.penalty == 0)
    return {function_of<Scalar>(solve(data, {.intercept = options.intercept}, execution), 0), 0};
  // A path needs eigenvectors, which cost far more than an elimination, so it takes the smaller
  // side.
  const bool wide = prefers_dual(options.penalty ? data.rows : data.rows / 2, data.predictors);
  if (wide) return fit_wide_ridge<Scalar>(data, options, execution);
  if (options.penalty)
    return {function_of<Scalar>(solve_ridge(data, *options.penalty, options), 0), *options.penalty};
  return ridge_of_moments<Scalar>(measure(data, execution), &data, options);
}

}  // namespace linreg::detail
