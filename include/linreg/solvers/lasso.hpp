// The lasso and the elastic net:
//   Σ w·r² / 2Σw + penalty · Σⱼ factorⱼ · (l1_ratio · |βⱼ| + (1 − l1_ratio) · βⱼ² / 2).
//
// One pass gives the moments, and an active-set method the exact optimum: zeros are exact, and the
// optimality conditions hold to rounding however correlated the columns are.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <cstdint>
#include <optional>
#include <vector>

#include "linreg/core/moments.hpp"
#include "linreg/core/split.hpp"
#include "linreg/detail/penalized/lasso.hpp"

namespace linreg {

struct LassoOptions {
  detail::OptionsTag tag = {};
  /// Unset: the one on the path with the least k-fold error (from moments, GCV).
  std::optional<double> penalty = std::nullopt;
  /// 1 is the lasso, and 0 is ridge.
  double l1_ratio = 1;
  /// Whether the penalty applies to coefficients times their columns' SDs, so that units do not
  /// matter.
  bool standardize = true;
  bool intercept = true;
  /// One for each column; 0 leaves it unpenalised. Empty: all 1.
  std::vector<double> penalty_factors = {};
  /// The path. Empty: `path_length` penalties, from the least that leaves only zeros down to 1e-4
  /// of that, or 0.01 with no more rows than columns; with a ridge part, down to where that is
  /// as slight. To choose a penalty, the path goes on while its end is the best.
  std::vector<double> penalties = {};
  Index path_length = 100;
  /// The folds are those of `k_fold(rows, folds, {.seed = seed})`.
  Index folds = 5;
  std::uint64_t seed = 0;
  /// Your own folds, in place of those.
  std::vector<Split> splits = {};
  /// Choose the largest penalty whose error is within one standard error of the least.
  bool one_standard_error = false;
  std::optional<int> threads = std::nullopt;
};

template <DenseOrSparse XData, DenseData YData, detail::OptionalWeights WData>
PenalizedModel<ScalarOf<XData, YData>> fit_lasso(const XData& X, const YData& y,
                                                 const WData& weights,
                                                 const LassoOptions& options = {}) {
  return detail::with_dataset(X, y, weights, [&](const detail::Dataset& data) {
    return detail::lasso_of_rows<ScalarOf<XData, YData>>(data, options);
  });
}

template <DenseOrSparse XData, DenseData YData>
PenalizedModel<ScalarOf<XData, YData>> fit_lasso(const XData& X, const YData& y,
                                                 const LassoOptions& options = {}) {
  return fit_lasso(X, y, detail::Unweighted{}, options);
}

void fit_lasso(const auto& X, const auto& y, Number auto) = delete;  // write {.penalty = 0.1}

template <std::floating_point Scalar>
PenalizedModel<Scalar> fit_lasso(const Moments<Scalar>& moments, const LassoOptions& options = {}) {
  return detail::lasso_of_moments<Scalar>(detail::sums_of(moments), options);
}

/// The path alone, with no errors and no choice.
template <DenseOrSparse XData, DenseData YData, detail::OptionalWeights WData>
PenaltyPath<ScalarOf<XData, YData>> lasso_path(const XData& X, const YData& y, const WData& weights,
                                               const LassoOptions& options = {}) {
  return detail::with_dataset(X, y, weights, [&](const detail::Dataset& data) {
    return detail::trace_lasso<ScalarOf<XData, YData>>(data, options);
  });
}

template <DenseOrSparse XData, DenseData YData>
PenaltyPath<ScalarOf<XData, YData>> lasso_path(const XData& X, const YData& y,
                                               const LassoOptions& options = {}) {
  return lasso_path(X, y, detail::Unweighted{}, options);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
