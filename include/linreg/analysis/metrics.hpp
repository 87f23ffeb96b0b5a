// Scores of predictions against the observed y. One that does not exist is NaN. With weights, each
// is a weighted mean, and a row of weight zero does not count, whatever it holds.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <algorithm>
#include <cmath>

#include "linreg/core/types.hpp"
#include "linreg/detail/inference/scores.hpp"

namespace linreg {

/// The mean absolute error.
template <DenseData YData, DenseData Predicted, detail::OptionalWeights WData = detail::Unweighted>
double mae(const YData& y, const Predicted& predicted, const WData& weights = {}) {
  return detail::score_rows(y, predicted, weights, [](const auto& rows) {
    return rows.mean([](double, double error) { return std::abs(error); });
  });
}

/// The root mean squared error.
template <DenseData YData, DenseData Predicted, detail::OptionalWeights WData = detail::Unweighted>
double rmse(const YData& y, const Predicted& predicted, const WData& weights = {}) {
  return detail::score_rows(y, predicted, weights, [](const auto& rows) {
    return rows.root_mean_square([](double, double error) { return error; });
  });
}

/// The mean of |error / y|, as a fraction rather than a percentage. NaN if some y is 0.
template <DenseData YData, DenseData Predicted, detail::OptionalWeights WData = detail::Unweighted>
double mape(const YData& y, const Predicted& predicted, const WData& weights = {}) {
  return detail::score_rows(y, predicted, weights, [](const auto& rows) {
    return rows.mean([](double observed, double error) {
      return observed == 0 ? detail::not_a_number : std::abs(error / observed);
    });
  });
}

/// 1 − Σ error² / Σ (y − mean)², which is negative if the mean predicts better. NaN for constant y.
template <DenseData YData, DenseData Predicted, detail::OptionalWeights WData = detail::Unweighted>
double r_squared(const YData& y, const Predicted& predicted, const WData& weights = {}) {
  return detail::score_rows(y, predicted, weights, [](const auto& rows) {
    const double error = rows.root_mean_square([](double, double own) { return own; });
    const double sd = rows.y_sd();
    return sd == 0 ? detail::not_a_number : 1 - (error / sd) * (error / sd);
  });
}

/// The score of a forecast of a quantile, which `fit_quantile` minimises: each error counts
/// `quantile` times if y is above the forecast, and 1 − `quantile` times if it is below.
template <DenseData YData, DenseData Predicted, detail::OptionalWeights WData>
double pinball_loss(const YData& y, const Predicted& predicted, const WData& weights,
                    double quantile) {
  detail::check_fraction(quantile, "the quantile");
  return detail::score_rows(y, predicted, weights, [=](const auto& rows) {
    return rows.mean(
        [=](double, double error) { return std::max(-quantile * error, (1 - quantile) * error); });
  });
}

template <DenseData YData, DenseData Predicted>
double pinball_loss(const YData& y, const Predicted& predicted, double quantile) {
  return pinball_loss(y, predicted, detail::Unweighted{}, quantile);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
