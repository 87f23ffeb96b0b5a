// Intervals at new rows: for the mean response (confidence), and for one new observation
// (prediction). Each row costs columns² / 2. Limits that do not exist are NaN. They are
// infinite at a row where the prediction rests on a coefficient that the data did not determine.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <initializer_list>
#include <optional>

#include "linreg/analysis/least_squares_model.hpp"
#include "linreg/detail/inference/intervals.hpp"

namespace linreg {

template <std::floating_point Scalar>
struct Interval {
  Vector<Scalar> fitted;
  Vector<Scalar> lower;
  Vector<Scalar> upper;
};

/// Pass `KnownVariance{}` if the weights are 1/σ²; otherwise σ is estimated from the residuals.
using VarianceKind = std::optional<KnownVariance>;

/// Where the mean of y lies at each row of X.
template <LeastSquaresModel Model, DenseData Data>
auto confidence_interval(const Model& model, const Data& X, double level = 0.95,
                         VarianceKind known = std::nullopt) {
  return detail::interval_at<Model, ScalarOf<Data>>(
      model, detail::read_rows(X), level, known.has_value(), [](Index, Index) { return 0.0; });
}

/// Where a new y will lie at each row of X.
template <LeastSquaresModel Model, DenseData Data>
auto prediction_interval(const Model& model, const Data& X, double level = 0.95,
                         VarianceKind known = std::nullopt) {
  if (detail::design_of(detail::least_squares_of(model)).weighted) {
    detail::fail(
        "the model was fitted with weights, so a prediction interval needs the new rows' weights, "
        "after X");
  }
  return detail::interval_at<Model, ScalarOf<Data>>(
      model, detail::read_rows(X), level, known.has_value(), [](Index, Index) { return 1.0; });
}

/// Either interval at one row, as in `prediction_interval(model, {40, 3.3})`.
template <LeastSquaresModel Model>
auto confidence_interval(const Model& model, std::initializer_list<double> row,
                         double level = 0.95) {
  return confidence_interval(model, detail::row_of(row), level);
}
template <LeastSquaresModel Model>
auto prediction_interval(const Model& model, std::initializer_list<double> row,
                         double level = 0.95) {
  return prediction_interval(model, detail::row_of(row), level);
}

/// For new rows with these weights, on the scale of the training weights.
template <LeastSquaresModel Model, DenseData Data, DenseData WData>
auto prediction_interval(const Model& model, const Data& X, const WData& weights,
                         double level = 0.95, VarianceKind known = std::nullopt) {
  const auto x = detail::read_rows(X);
  const auto w = detail::read_vector<double>(weights, "weights");
  detail::check_same_rows(x.rows, "X", w.rows, "weights");
  for (Index i = 0; i < w.rows; ++i) {
    detail::check_weight(w(i), i);
    if (w(i) == 0)
      detail::fail("weights must be positive for a prediction interval, but row ", i, " is 0");
  }
  return detail::interval_at<Model, ScalarOf<Data>>(
      model, x, level, known.has_value(), [&](Index first, Index count) {
        return Eigen::ArrayXd::NullaryExpr(count,
                                           [&w, first](Index i) { return 1 / w(first + i); });
      });
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
