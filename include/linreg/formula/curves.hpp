// A smooth term's curve or surface, with its band, to draw or to tabulate. The band is pointwise
// and Bayesian, so it allows for the bias of smoothing. It is that of the term alone, whose values
// sum to zero over the training rows.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <optional>
#include <string_view>

#include "linreg/detail/formula/smooth_curve.hpp"
#include "linreg/formula/model.hpp"

namespace linreg {

struct CurveOptions {
  detail::OptionsTag tag = {};
  /// Where to read it. If empty, on an even grid over the training rows' range, or over one period.
  Vector<double> x = {};
  /// For a surface, the second coordinate of each of those points.
  Vector<double> z = {};
  /// Along each axis of the grid. Unset, 200 for a curve and 40 for a surface.
  std::optional<Index> points = std::nullopt;
  double level = 0.95;
};

struct SmoothCurve {
  Vector<double> x;
  Vector<double> z;  ///< empty for a curve; on a grid it runs fastest
  Vector<double> fitted;
  Vector<double> lower;
  Vector<double> upper;
};

/// `name` is one of those in `model.smooths()`, such as "smooth(temperature)".
template <detail::Deferred S>
SmoothCurve smooth_curve(const FormulaModel<LinearModel<S>>& model, std::string_view name,
                         const CurveOptions& options = {}) {
  return detail::curve_of<SmoothCurve, S>(model, *detail::Access::state(model), name, options);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
