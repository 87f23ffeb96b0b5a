// J(θ) on a grid over two parameters, for contour plots. One pass over the data serves all points.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>

#include "linreg/core/types.hpp"
#include "linreg/detail/descent/surface.hpp"

namespace linreg {

/// Evenly spaced values of one parameter, both ends included.
struct Axis {
  Index parameter = 0;
  double from = 0;
  double to = 1;
  Index points = 51;
};

template <std::floating_point Scalar>
struct LossSurface {
  Vector<Scalar> first;
  Vector<Scalar> second;
  Matrix<Scalar> loss;  ///< J at (first(i), second(j))
};

/// The parameters that are on neither axis keep their values from `theta`.
template <DenseData AData, DenseData YData, DenseData Theta>
LossSurface<ScalarOf<AData, YData>> loss_surface(const AData& A, const YData& y, const Theta& theta,
                                                 const Axis& first, const Axis& second) {
  using Scalar = ScalarOf<AData, YData>;
  const auto fixed = detail::read_vector<double>(theta, "theta");
  return detail::with_dataset(
      A, y, detail::Unweighted{},
      [&](const detail::Dataset& data) {
        return detail::surface_of<Scalar>(data, fixed, first, second);
      },
      "A");
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
