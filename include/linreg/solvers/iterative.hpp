// Matrix-free least squares or ridge, for sparse X or very many columns.
//
// Conjugate gradients on the normal equation of the standardised columns. Centring and scaling are
// implicit, so X is never made dense, and an iteration is one fused pass over it. If the columns
// prove too nearly dependent for that, and are at most 2,000, the fit is finished directly, as by
// `fit`.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <optional>
#include <utility>

#include "linreg/detail/iterative/solve.hpp"

namespace linreg {

struct IterativeOptions {
  detail::OptionsTag tag = {};
  /// A ridge penalty, as in `fit_ridge`.
  double penalty = 0;
  bool standardize = true;
  bool intercept = true;
  /// Converged when the gradient shows that the fitted values are right to this share of their
  /// spread, or when rounding hides the rest. Coefficients are then good to about κ · tolerance.
  double tolerance = 1e-12;
  /// If set, the fit may stop after this many with `converged()` false.
  std::optional<Index> iterations = std::nullopt;
  std::optional<int> threads = std::nullopt;
};

template <std::floating_point Scalar>
class IterativeModel : public LinearFunction<Scalar> {
 public:
  IterativeModel(LinearFunction<Scalar> function, Index iterations, bool converged)
      : LinearFunction<Scalar>(std::move(function), iterations, converged) {}
};

/// X is dense, or an `Eigen::SparseMatrix` of either storage order. If many fits are equally good,
/// this is the one whose standardised coefficients have the least norm.
template <class XData, DenseData YData, detail::OptionalWeights WData>
  requires DenseData<XData> || SparseData<XData>
IterativeModel<detail::IterativeScalar<XData, YData>> fit_iterative(
    const XData& X, const YData& y, const WData& weights, const IterativeOptions& options = {}) {
  using Scalar = detail::IterativeScalar<XData, YData>;
  return detail::iterative_of_rows<Scalar>(X, y, weights, options);
}

template <class XData, DenseData YData>
  requires DenseData<XData> || SparseData<XData>
IterativeModel<detail::IterativeScalar<XData, YData>> fit_iterative(
    const XData& X, const YData& y, const IterativeOptions& options = {}) {
  return fit_iterative(X, y, detail::Unweighted{}, options);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
