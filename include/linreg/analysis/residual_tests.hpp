// Tests of the assumptions behind classical standard errors. X, y and the weights are those of the
// fit. With weights, they look at √w times the residuals.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include "linreg/analysis/least_squares_model.hpp"
#include "linreg/detail/inference/auxiliary.hpp"

namespace linreg {

/// That the residuals' variance does not depend on the columns: Koenker's form of Breusch and
/// Pagan's test, as in lmtest's `bptest`.
template <LeastSquaresModel Model, DenseData XData, DenseData YData,
          detail::OptionalWeights WData = detail::Unweighted>
ChiSquaredTest breusch_pagan(const Model& model, const XData& X, const YData& y,
                             const WData& weights = {}) {
  return detail::with_training_data(model, X, y, weights, [&](const detail::Dataset& data) {
    return detail::test_variance(detail::least_squares_of(model), data);
  });
}

/// That the residuals, in the order of the rows, are not correlated with the `lags` before them, as
/// in lmtest's `bgtest`.
template <LeastSquaresModel Model, DenseData XData, DenseData YData, detail::OptionalWeights WData>
ChiSquaredTest breusch_godfrey(const Model& model, const XData& X, const YData& y,
                               const WData& weights, Integer lags = 1) {
  return detail::with_training_data(model, X, y, weights, [&](const detail::Dataset& data) {
    return detail::test_autocorrelation(detail::least_squares_of(model), data, lags);
  });
}

template <LeastSquaresModel Model, DenseData XData, DenseData YData>
ChiSquaredTest breusch_godfrey(const Model& model, const XData& X, const YData& y,
                               Integer lags = 1) {
  return breusch_godfrey(model, X, y, detail::Unweighted{}, lags);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
