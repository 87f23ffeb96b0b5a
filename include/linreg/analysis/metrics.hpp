// Scores of predictions against the observed y. One that does not exist is NaN.
#pragma once

#include <cmath>

#include "linreg/core/types.hpp"
#include "linreg/detail/inference/scores.hpp"

namespace linreg {

/// The mean absolute error.
template <DenseData YData, DenseData Predicted>
double mae(const YData& y, const Predicted& predicted) {
  return detail::mean_of(y, predicted, [](double, double error) { return std::abs(error); });
}

/// The root mean squared error.
template <DenseData YData, DenseData Predicted>
double rmse(const YData& y, const Predicted& predicted) {
  const auto mean_square = [&](double unit) {
    return detail::mean_of(y, predicted, [=](double, double error) {
      return detail::scaled(error, unit) * detail::scaled(error, unit);
    });
  };
  const double square = mean_square(1);
  if (detail::in_square_range(square)) return std::sqrt(square);
  const double unit = detail::normalizer(mae(y, predicted));
  return std::sqrt(mean_square(unit)) / unit;
}

/// The mean of |error / y|, as a fraction rather than a percentage. NaN if some y is 0.
template <DenseData YData, DenseData Predicted>
double mape(const YData& y, const Predicted& predicted) {
  return detail::mean_of(y, predicted, [](double observed, double error) {
    return observed == 0 ? detail::not_a_number : std::abs(error / observed);
  });
}

/// 1 − Σ error² / Σ (y − mean)², which is negative if the mean predicts better. NaN for constant y.
template <DenseData YData, DenseData Predicted>
double r_squared(const YData& y, const Predicted& predicted) {
  const double error = rmse(y, predicted);
  const auto sd =
      static_cast<double>(detail::column_spread<ScalarOf<YData>>(detail::read_vector(y, "y"), "y",
                                                                 detail::default_execution())
                              .sd(0));
  return sd == 0 ? detail::not_a_number : 1 - (error / sd) * (error / sd);
}

}  // namespace linreg
