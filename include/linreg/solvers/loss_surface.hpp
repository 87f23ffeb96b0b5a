// J(θ) on a grid over two parameters, for contour plots. One pass over the data serves all points.
#pragma once

#include "linreg/detail/descent/objectives.hpp"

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

namespace detail {

template <class Scalar>
Vector<Scalar> axis_values(const Axis& axis, Index parameters) {
  if (axis.parameter < 0 || axis.parameter >= parameters) {
    fail("an axis asks for parameter ", axis.parameter, ", but there are ", parameters);
  }
  check_at_least(axis.points, 2, "an axis' points");
  if (!is_finite(axis.from) || !is_finite(axis.to)) fail("the ends of an axis must be finite");
  return Vector<double>::LinSpaced(axis.points, axis.from, axis.to).template cast<Scalar>();
}

}  // namespace detail

/// The parameters that are on neither axis keep their values from `theta`.
template <DenseData AData, DenseData YData, DenseData Theta>
LossSurface<ScalarOf<AData, YData>> loss_surface(const AData& A, const YData& y, const Theta& theta,
                                                 const Axis& first, const Axis& second) {
  using Scalar = ScalarOf<AData, YData>;
  const auto fixed = detail::read_vector<double>(theta, "theta");
  detail::check_finite(fixed, "theta");
  detail::check_result_size(static_cast<double>(first.points), static_cast<double>(second.points),
                            "the surface");
  LossSurface<Scalar> surface{detail::axis_values<Scalar>(first, fixed.rows),
                              detail::axis_values<Scalar>(second, fixed.rows),
                              {}};
  if (first.parameter == second.parameter)
    detail::fail("both axes ask for parameter ", first.parameter);
  auto objective = detail::with_dataset(
      A, y, detail::Unweighted{},
      [&](const detail::Dataset& data) {
        detail::check_one_target(data.y.cols);
        detail::check_parameters(data.rows, data.predictors, fixed.rows, "theta");
        return detail::MomentObjective<detail::Always<double, Scalar>>(data,
                                                                       detail::default_execution());
      },
      "A");

  const double unit = objective.unit();
  detail::WordVector<Scalar> point =
      (detail::map_of(fixed) * unit).template cast<detail::DoubleWord>();
  surface.loss.resize(first.points, second.points);
  for (Index j = 0; j < second.points; ++j) {
    for (Index i = 0; i < first.points; ++i) {
      point(first.parameter) = static_cast<double>(surface.first(i)) * unit;
      point(second.parameter) = static_cast<double>(surface.second(j)) * unit;

      surface.loss(i, j) =
          static_cast<Scalar>(objective.evaluate(point, 1).loss.high / unit / unit);
      if (!detail::is_finite(surface.loss(i, j))) detail::fail("the loss overflows on this grid");
    }
  }
  return surface;
}

}  // namespace linreg
