// Ridge regression: Σ w·r² / 2Σw + penalty · ‖β‖² / 2.
//
// A penalty adds to the diagonal of the moments, so a ridge fit is `fit`'s elimination, with its
// accuracy. To choose one, a second pass gives the exact leave-one-out error of a whole path.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "linreg/detail/penalized/ridge_spectrum.hpp"
#include "linreg/solvers/fit.hpp"

namespace linreg {

struct RidgeOptions {
  detail::OptionsTag tag = {};
  /// Unset: the one on the path with the least leave-one-out error (from moments, GCV).
  std::optional<double> penalty = std::nullopt;
  /// Whether the penalty applies to coefficients times their columns' SDs, so that units do not
  /// matter.
  bool standardize = true;
  bool intercept = true;
  /// The path. Empty: `path_length` penalties that span the eigenvalues of X.
  std::vector<double> penalties = {};
  Index path_length = 50;
  std::optional<int> threads = std::nullopt;
};

namespace detail {

template <class Scalar>
LinearFunction<Scalar> ridge_function(MomentSums sums, double penalty,
                                      const RidgeOptions& options) {
  check_one_target(sums.targets());
  check_some_weight(sums.weights.rows);
  if (!options.intercept && penalty > 0) sums.move_origin_to_zero<DoubleWord>();
  for (Index j = 1; j <= sums.predictors && penalty > 0; ++j) {
    const double square = options.intercept ? sums.centred<DoubleWord>(j, j).high : sums.at(j, j);
    if (is_constant(std::sqrt(std::max(square, 0.0) / sums.at(0, 0)) / sums.frame.scale[j],
                    sums.frame.origin[j], sums.epsilon[j]))
      continue;
    const double unit =
        options.standardize ? square : sums.at(0, 0) * sums.frame.scale[j] * sums.frame.scale[j];
    sums.products.set(j, j, sums.at<DoubleWord>(j, j) + std::min(penalty * unit, 1e280));
  }
  const Execution execution = execution_with(options.threads);
  return function_of<Scalar>(
      penalty > 0
          ? LeastSquares<DoubleWord>(std::move(sums), options.intercept, execution).solution()
          : solve_precisely(std::move(sums), options.intercept, false, execution),
      0);
}

/// `errors_of(penalties)` scores the path, and `function_at(penalty)` makes the final fit.
template <class Scalar, class Real>
PenalizedModel<Scalar> choose_ridge(const RidgeSpectrum<Real>& spectrum,
                                    const RidgeOptions& options, const auto& errors_of,
                                    const auto& function_at) {
  const Vector<double> penalties = spectrum.grid(options);
  const Matrix<Real> betas = spectrum.coefficients(penalties, execution_with(options.threads));
  auto path = path_of<Scalar>(penalties, betas.cols(), [&](Index k) {
    return spectrum.units().function_of(betas.row(k).transpose());
  });
  const double best = penalties(record_errors(path, errors_of(penalties), spectrum.units().y_sd()));
  return {function_at(best), best, std::move(path)};
}

template <class Scalar, class Real = double>
PenalizedModel<Scalar> fit_ridge(const Dataset& data, const RidgeOptions& options) {
  check_penalties(options);
  check_one_target(data.y.cols);
  const Execution execution = execution_with(options.threads);
  if (options.penalty == 0)
    return {function_of<Scalar>(solve(data, {.intercept = options.intercept}, execution), 0), 0};
  if (prefers_dual(data.rows, data.predictors)) {
    const RidgeSpectrum<Real> spectrum(
        {data, relative_weights(data.weights, data.rows), options.intercept, execution},
        options.intercept, options.standardize, execution);
    const auto function_at = [&](double penalty) {
      const Matrix<Real> beta =
          spectrum.coefficients(Vector<Real>::Constant(1, penalty), execution);
      return function_from<Scalar>(spectrum.units().function_of(beta.row(0).transpose()));
    };
    if (options.penalty) return {function_at(*options.penalty), *options.penalty};
    return choose_ridge<Scalar>(
        spectrum, options,
        [&](const Vector<double>& penalties) {
          return spectrum.leave_one_out_errors(penalties, data, 1, execution);
        },
        function_at);
  }
  const MomentSums sums = measure(data, execution);
  const auto function_at = [&](double penalty) {
    return ridge_function<Scalar>(sums, penalty, options);
  };
  if (options.penalty) return {function_at(*options.penalty), *options.penalty};
  const RidgeSpectrum<Real> spectrum(Correlations<Real>(sums, options.intercept), options.intercept,
                                     options.standardize);
  return choose_ridge<Scalar>(
      spectrum, options,
      [&](const Vector<double>& penalties) {
        return spectrum.leave_one_out_errors(penalties, data, sums.total_weight(), execution);
      },
      function_at);
}

}  // namespace detail

template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
PenalizedModel<ScalarOf<XData, YData>> fit_ridge(const XData& X, const YData& y,
                                                 const WData& weights,
                                                 const RidgeOptions& options = {}) {
  return detail::with_dataset(X, y, weights, [&](const detail::Dataset& data) {
    return detail::fit_ridge<ScalarOf<XData, YData>>(data, options);
  });
}

template <DenseData XData, DenseData YData>
PenalizedModel<ScalarOf<XData, YData>> fit_ridge(const XData& X, const YData& y,
                                                 const RidgeOptions& options = {}) {
  return fit_ridge(X, y, detail::Unweighted{}, options);
}

void fit_ridge(const auto& X, const auto& y, Number auto) = delete;  // write {.penalty = 0.1}

template <class Scalar>
PenalizedModel<Scalar> fit_ridge(const Moments<Scalar>& moments, const RidgeOptions& options = {}) {
  detail::check_penalties(options);
  const detail::MomentSums& sums = moments.sums();
  const auto function_at = [&](double penalty) {
    return detail::ridge_function<Scalar>(sums, penalty, options);
  };
  if (options.penalty) return {function_at(*options.penalty), *options.penalty};
  detail::check_countable(sums.decayed);
  const detail::RidgeSpectrum<double> spectrum(
      detail::Correlations<double>(sums, options.intercept), options.intercept,
      options.standardize);
  return detail::choose_ridge<Scalar>(
      spectrum, options,
      [&](const Vector<double>& penalties) {
        return spectrum.generalized_errors(penalties, sums.weights.rows);
      },
      function_at);
}

}  // namespace linreg
