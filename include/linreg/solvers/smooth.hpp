// A penalised cubic spline of one variable, whose smoothness the data chooses by REML. Beyond the
// data it goes on as a line. For several variables, write smooth(x) in a formula.
//
// It costs a sort of x and one pass over the rows, for each number of knots that it tries.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <optional>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "linreg/detail/smooth/one_smooth.hpp"

namespace linreg {

struct SmoothOptions {
  detail::OptionsTag tag = {};
  /// From 4 to 320. Unset, it starts with 20, and doubles them up to 160 while the curve seems to
  /// miss a finer pattern.
  std::optional<Index> knots = std::nullopt;
  /// If set, the curve repeats with this period.
  std::optional<double> period = std::nullopt;
  std::optional<int> threads = std::nullopt;
};

/// `summarize`, `confidence_interval` and `prediction_interval` take it. It computes in doubles.
template <std::floating_point Scalar>
class SmoothModel {
 public:
  /// How many parameters the curve has in effect, beside its level: 1 for a line.
  double effective_df() const {
    return detail::design_of(state_.in_basis).smoothing->terms[0].effective_df;
  }
  const std::vector<double>& knots() const { return state_.basis.axes[0].splines.knots(); }

  /// The value at one x. Allocates nothing.
  Scalar predict(Number auto x) const { return state_.template at<Scalar>(static_cast<double>(x)); }
  /// The value at each x.
  template <DenseData Data>
  Vector<Scalar> predict(const Data& x) const {
    const detail::View<ScalarOf<Data>>& queries = detail::read_vector(x, "x");
    return state_.template at<Scalar>(queries);
  }

 private:
  friend struct detail::Access;
  using Spline = detail::SmoothingSpline<detail::Always<double, Scalar>>;

  explicit SmoothModel(Spline spline) : state_(std::move(spline)) {}

  Spline state_;
};

/// Weights are inverse variances, up to a factor.
template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
SmoothModel<ScalarOf<XData, YData>> fit_smooth(const XData& x, const YData& y, const WData& weights,
                                               const SmoothOptions& options = {}) {
  const auto column = detail::read_vector(x, "x");
  return detail::with_one_target(
      detail::map_of(column), y, weights, [&](const detail::Dataset& data) {
        return detail::Access::make<SmoothModel<ScalarOf<XData, YData>>>(
            detail::smooth_of_rows<detail::Always<double, XData>>(data, options));
      });
}

template <DenseData XData, DenseData YData>
SmoothModel<ScalarOf<XData, YData>> fit_smooth(const XData& x, const YData& y,
                                               const SmoothOptions& options = {}) {
  return fit_smooth(x, y, detail::Unweighted{}, options);
}

template <std::floating_point Scalar>
std::string to_string(const SmoothModel<Scalar>& curve) {
  return detail::concat("A smooth on ", curve.knots().size(), " knots, with ",
                        detail::number_text(curve.effective_df(), 4),
                        " effective degrees of freedom\n");
}

template <std::floating_point Scalar>
std::ostream& operator<<(std::ostream& out, const SmoothModel<Scalar>& curve) {
  return out << to_string(curve);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
