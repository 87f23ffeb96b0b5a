// `fit_ridge` on rows or on moments.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include "linreg/detail/least_squares/solve.hpp"
#include "linreg/detail/penalized/fold_errors.hpp"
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

/// The errors of a path on the caller's folds.
template <Deferred Double>
Matrix<Double> ridge_fold_errors(const Dataset& data, const Vector<Double>& penalties, Double y_sd,
                                 bool wide, const std::same_as<RidgeOptions> auto& options) {
  const Execution execution = execution_with(options.threads);
  const Folds<Double> folds(relative_weights<Double>(data.weights, data.rows), options.splits);
  const auto trace = [&]<class Problem>(Problem&& training, Execution own, const auto& score) {
    using Spectrum =
        std::conditional_t<std::same_as<std::remove_cvref_t<Problem>, StandardRows<Double>>,
                           RowSpectrum<Double>, ColumnSpectrum<Double>>;
    const Spectrum spectrum(std::forward<Problem>(training), options.intercept, options.standardize,
                            own);
    const Matrix<Double> betas = spectrum.coefficients(penalties);
    for (Index l = 0; l < betas.cols(); ++l) score(l, spectrum.units().function_of(betas.col(l)));
  };
  if (wide)
    return errors_by_refitting(data, folds, penalties.size(), options.intercept, y_sd, execution,
                               trace);
  return FoldMoments<Double>(data, folds, false, execution)
      .errors(penalties.size(), options.intercept, y_sd, execution, trace);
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
    if (options.splits.empty()) return spectrum.leave_one_out_errors(penalties);
    return ridge_fold_errors(data, penalties, spectrum.units().y_sd(), true, options);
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
  if (data == nullptr) check_choice_from_moments(options, sums.decayed());
  const ColumnSpectrum<Double> spectrum({sums, options.intercept}, options.intercept,
                                        options.standardize, execution_with(options.threads));
  const auto errors_of = [&](const Vector<Double>& penalties) -> Matrix<Double> {
    if (data == nullptr) return spectrum.generalized_errors(penalties, sums.weights().rows);
    if (options.splits.empty()) return spectrum.leave_one_out_errors(penalties, *data, sums);
    return ridge_fold_errors(*data, penalties, spectrum.units().y_sd(), false, options);
  };
  const bool from_residuals = data != nullptr && options.splits.empty();
  return choose_ridge<Scalar>(spectrum, options,
                              from_residuals ? residual_error_resolution : moment_error_resolution,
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
