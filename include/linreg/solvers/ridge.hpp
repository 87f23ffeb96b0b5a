// Ridge regression: Σ w·r² / 2Σw + penalty · ‖β‖² / 2.
//
// A penalty adds to the diagonal of the moments, so a ridge fit is `fit`'s elimination, with its
// accuracy. To choose one, a second pass gives the exact leave-one-out error of a whole path.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <optional>
#include <vector>

#include "linreg/core/moments.hpp"
#include "linreg/core/split.hpp"
#include "linreg/detail/penalized/ridge.hpp"

namespace linreg {

struct RidgeOptions {
  detail::OptionsTag tag = {};
  /// Unset: the one on the path with the least leave-one-out error (from moments, GCV).
  std::optional<double> penalty = std::nullopt;
  /// Whether the penalty applies to coefficients times their columns' SDs, so that units do not
  /// matter.
  bool standardize = true;
  bool intercept = true;
  /// The path. Empty: `path_length` penalties that span the eigenvalues of X, and more
  /// below them while the last is the best.
  std::vector<double> penalties = {};
  Index path_length = 50;
  /// Your own folds, in place of leaving out one row at a time.
  std::vector<Split> splits = {};
  /// Choose the largest penalty whose error is within one standard error of the least.
  bool one_standard_error = false;
  std::optional<int> threads = std::nullopt;
};

template <DenseOrSparse XData, DenseData YData, detail::OptionalWeights WData>
PenalizedModel<ScalarOf<XData, YData>> fit_ridge(const XData& X, const YData& y,
                                                 const WData& weights,
                                                 const RidgeOptions& options = {}) {
  return detail::with_dataset(X, y, weights, [&](const detail::Dataset& data) {
    return detail::ridge_of_rows<ScalarOf<XData, YData>>(data, options);
  });
}

template <DenseOrSparse XData, DenseData YData>
PenalizedModel<ScalarOf<XData, YData>> fit_ridge(const XData& X, const YData& y,
                                                 const RidgeOptions& options = {}) {
  return fit_ridge(X, y, detail::Unweighted{}, options);
}

void fit_ridge(const auto& X, const auto& y, Number auto) = delete;  // write {.penalty = 0.1}

template <std::floating_point Scalar>
PenalizedModel<Scalar> fit_ridge(const Moments<Scalar>& moments, const RidgeOptions& options = {}) {
  return detail::ridge_of_moments<Scalar>(detail::sums_of(moments), nullptr, options);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
