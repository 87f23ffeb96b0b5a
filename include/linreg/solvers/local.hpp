// Cleveland's LOWESS: at each x, a line through the nearest points under tricube weights, with
// passes that weigh outliers down. Exact at any x, with no interpolation between fits.
//
// Fitting n points and predicting m take (n + m) · log time. One x alone costs the span's points.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <algorithm>
#include <concepts>
#include <limits>
#include <optional>
#include <utility>

#include "linreg/core/types.hpp"
#include "linreg/detail/curves/lowess.hpp"

namespace linreg {

struct LocalOptions {
  detail::OptionsTag tag = {};
  /// The share of the points that each local line uses, up to 1.
  double span = 2.0 / 3;
  Index robust_passes = 3;
  std::optional<int> threads = std::nullopt;
};

template <std::floating_point Scalar>
class LocalModel {
 public:
  /// How many points each local line uses.
  Index neighbours() const { return state_.neighbours; }

  /// The value at one x.
  Scalar predict(Number auto x) const {
    return state_.template at<Scalar>(static_cast<detail::Promoted<decltype(x)>>(x));
  }
  /// The value at each x, which is far quicker than asking for them one by one.
  template <DenseData Data>
  Vector<Scalar> predict(const Data& x) const {
    const detail::View<ScalarOf<Data>>& queries = detail::read_vector(x, "x");
    return state_.template at<Scalar>(queries);
  }

 private:
  friend struct detail::Access;

  explicit LocalModel(detail::LocalCurve curve) : state_(std::move(curve)) {}

  detail::LocalCurve state_;
};

/// Agrees with R's `lowess` at `delta = 0`. Where no neighbour has any weight, the prediction is
/// the mean of the nearest points.
template <DenseData XData, DenseData YData>
LocalModel<ScalarOf<XData, YData>> fit_local(const XData& x, const YData& y,
                                             const LocalOptions& options = {}) {
  using Scalar = ScalarOf<XData, YData>;
  return detail::Access::make<LocalModel<Scalar>>(detail::fit_lowess<Scalar>(
      detail::read_vector<Scalar>(x, "x"), detail::read_vector<Scalar>(y, "y"),
      std::max<double>(std::numeric_limits<ScalarOf<XData>>::epsilon(), detail::double_epsilon),
      options));
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
