// Least squares: `fit` and `normal_equation`.
//
// One pass forms the cross-products of [1 X y], in rows · columns² / 2 multiply-adds, and one
// elimination solves them. It takes more digits for that only where a bound on the error shows that
// the accuracy promise needs them.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <optional>

#include "linreg/core/instruction_set.hpp"
#include "linreg/core/linear_model.hpp"
#include "linreg/core/moments.hpp"
#include "linreg/detail/data/with_dataset.hpp"
#include "linreg/detail/least_squares/solve.hpp"

namespace linreg {

struct FitOptions {
  detail::OptionsTag tag = {};
  bool intercept = true;
  /// Share the effect of redundant columns out as the slopes of least norm, and drop none.
  bool minimum_norm = false;
  /// Unset: as many as OpenMP offers. The result is the same for any number.
  std::optional<int> threads = std::nullopt;
};

/// Weighted least squares of y on X. Weights are precisions; a weight of 0 deletes its row.
template <DenseOrSparse XData, DenseData YData, detail::OptionalWeights WData>
detail::ModelOf<XData, YData> fit(const XData& X, const YData& y, const WData& weights,
                                  const FitOptions& options = {}) {
  return detail::with_dataset(X, y, weights, [&](const detail::Dataset& data) {
    return detail::least_squares_of_rows<ScalarOf<XData, YData>, detail::targets_of<YData>>(
        data, {options.intercept, options.minimum_norm}, detail::execution_with(options.threads));
  });
}

/// Least squares of y on X. A y of matrix type fits each of its columns, in the same pass.
template <DenseOrSparse XData, DenseData YData>
detail::ModelOf<XData, YData> fit(const XData& X, const YData& y, const FitOptions& options = {}) {
  return fit(X, y, detail::Unweighted{}, options);
}

/// Least squares on all the rows that `moments` has seen.
template <std::floating_point Scalar>
LinearModel<Scalar> fit(const Moments<Scalar>& moments, const FitOptions& options = {}) {
  if (moments.targets() != 1) {
    detail::fail("these moments have ", moments.targets(), " targets: use fit_targets(moments)");
  }
  return detail::model_of<Scalar, 1>(detail::solve_precisely(
      detail::MomentSums(detail::sums_of(moments)), {options.intercept, options.minimum_norm},
      detail::execution_with(options.threads)));
}

/// Likewise for moments of several targets, whose model is of another type.
template <std::floating_point Scalar>
LinearModel<Scalar, Eigen::Dynamic> fit_targets(const Moments<Scalar>& moments,
                                                const FitOptions& options = {}) {
  return detail::model_of<Scalar, Eigen::Dynamic>(detail::solve_precisely(
      detail::MomentSums(detail::sums_of(moments)), {options.intercept, options.minimum_norm},
      detail::execution_with(options.threads)));
}

// The commonest misuses get one line of explanation, in place of a list of candidates.

template <class XData, class YData>
  requires detail::UnusableData<XData, YData>
void fit(const XData&, const YData&) = delete;  // give dense Eigen data, or vectors of numbers
void fit(const auto& X, const auto& y, Number auto) = delete;  // options: {.intercept = false}

/// The θ that minimises ‖Aθ − y‖, for a design matrix that holds its own column of ones, if any.
template <DenseData AData, DenseData YData>
auto normal_equation(const AData& A, const YData& y) {
  return detail::with_dataset(
      A, y, detail::Unweighted{},
      [](const detail::Dataset& data) {
        return detail::least_squares_of_rows<ScalarOf<AData, YData>, detail::targets_of<YData>>(
                   data, {.intercept = false}, detail::default_execution())
            .coefficients();
      },
      "A");
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
