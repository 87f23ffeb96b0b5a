// The held-out error of any way of fitting, by refitting on each fold; and that of least squares,
// from one pass to the moments of the folds.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <vector>

#include "linreg/analysis/folds.hpp"
#include "linreg/analysis/metrics.hpp"
#include "linreg/detail/inference/held_out.hpp"
#include "linreg/solvers/fit.hpp"

namespace linreg {

/// The scores are over the test rows of all folds, and no others.
struct CrossValidation {
  Vector<double> fold_rmse;
  double rmse = 0;
  Vector<double> predictions;  ///< for each row, from the last fold that tested it; else NaN
  double mae = 0;
  double mape = 0;  ///< a fraction; NaN if some tested y is 0
  /// The rows that were scored, in rising order, as for `r_squared(y(tested),
  /// predictions(tested))`.
  std::vector<Index> tested = {};
};

/// `fit(X, y)` gets each fold's training rows as a matrix and a vector, and returns anything that
/// has `predict(X)`. Learn scalers and features inside it, so that test rows cannot leak in.
template <DenseData XData, DenseData YData,
          std::invocable<Matrix<ScalarOf<XData, YData>>, Vector<ScalarOf<XData, YData>>> Fit>
CrossValidation cross_validate(const XData& X, const YData& y, const std::vector<Split>& folds,
                               const Fit& fit) {
  using Scalar = ScalarOf<XData, YData>;
  const auto x = detail::read_columns<Scalar>(X);
  const auto targets = detail::read_vector<Scalar>(y, "y");
  return detail::refit_folds<Scalar>(x, targets, {}, folds, [&](const std::vector<Index>& rows) {
    return fit(detail::take_rows<Matrix<Scalar>>(x, rows, detail::default_execution()),
               detail::take_rows<Vector<Scalar>>(targets, rows, detail::default_execution()));
  });
}

/// Likewise with `fit(X, y, weights)`, and with weighted errors.
template <DenseData XData, DenseData YData, DenseData WData, class Fit>
  requires(!std::same_as<Fit, FitOptions>)
CrossValidation cross_validate(const XData& X, const YData& y, const WData& weights,
                               const std::vector<Split>& folds, const Fit& fit) {
  using Scalar = ScalarOf<XData, YData>;
  const auto x = detail::read_columns<Scalar>(X);
  const auto targets = detail::read_vector<Scalar>(y, "y");
  const auto w = detail::read_vector<Scalar>(weights, "weights");
  return detail::refit_folds<Scalar>(x, targets, w, folds, [&](const std::vector<Index>& rows) {
    return fit(detail::take_rows<Matrix<Scalar>>(x, rows, detail::default_execution()),
               detail::take_rows<Vector<Scalar>>(targets, rows, detail::default_execution()),
               detail::take_rows<Vector<Scalar>>(w, rows, detail::default_execution()));
  });
}

/// Of least squares. For `k_fold`, `time_series_folds` and `rolling_origin_folds`, it sums each row
/// just once.
template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
CrossValidation cross_validate(const XData& X, const YData& y, const WData& weights,
                               const std::vector<Split>& folds, const FitOptions& options = {}) {
  return detail::with_held_out(X, y, weights, options,
                               [&](const auto& rows) { return rows.cross_validate(folds); });
}

template <DenseData XData, DenseData YData>
CrossValidation cross_validate(const XData& X, const YData& y, const std::vector<Split>& folds,
                               const FitOptions& options = {}) {
  return cross_validate(X, y, detail::Unweighted{}, folds, options);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
