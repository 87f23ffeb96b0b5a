// Huber's M-estimate: residuals within `threshold` scales count as squares, and those beyond as
// absolute values. The scale is the weighted median of |r| over 0.6745, as in statsmodels' RLM.
//
// If most of the weight can be fitted exactly, the scale may fall to zero. The fit is then the
// limit, which has the least absolute residuals. A few Newton iterations each cost about three
// passes.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <optional>
#include <utility>

#include "linreg/detail/robust/huber.hpp"

namespace linreg {

struct HuberOptions {
  detail::OptionsTag tag = {};
  /// The default keeps 95% of the efficiency of least squares under normal errors.
  double threshold = 1.345;
  bool intercept = true;
  /// Converged when no fitted value moves by more than this share of the scale, or by rounding.
  double tolerance = 1e-10;
  /// If set, the fit may stop after this many with `converged()` false.
  std::optional<Index> iterations = std::nullopt;
  std::optional<int> threads = std::nullopt;
};

template <std::floating_point Scalar>
class HuberModel : public LinearFunction<Scalar> {
 public:
  HuberModel(LinearFunction<Scalar> function, Scalar scale, Vector<Scalar> weights,
             Index iterations, bool converged)
      : LinearFunction<Scalar>(std::move(function), iterations, converged),
        scale_(scale),
        weights_(std::move(weights)) {}

  /// A robust estimate of the residual SD.
  Scalar scale() const { return scale_; }
  /// How much each row counted in the end, from 0 to 1, before the caller's own weights.
  const Vector<Scalar>& weights() const { return weights_; }

 private:
  Scalar scale_;
  Vector<Scalar> weights_;
};

template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
HuberModel<ScalarOf<XData, YData>> fit_huber(const XData& X, const YData& y, const WData& weights,
                                             const HuberOptions& options = {}) {
  using Scalar = ScalarOf<XData, YData>;
  return detail::with_one_target(X, y, weights, [&](const detail::Dataset& data) {
    return detail::huber_of_rows<Scalar>(data, options);
  });
}

template <DenseData XData, DenseData YData>
HuberModel<ScalarOf<XData, YData>> fit_huber(const XData& X, const YData& y,
                                             const HuberOptions& options = {}) {
  return fit_huber(X, y, detail::Unweighted{}, options);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
