// The loss on a grid, from the moments.
#pragma once

#include <concepts>

#include "linreg/detail/descent/objectives.hpp"

namespace linreg {
struct Axis;
template <std::floating_point Scalar>
struct LossSurface;
}  // namespace linreg

namespace linreg::detail {

template <std::floating_point Scalar>
Vector<Scalar> axis_values(const std::same_as<Axis> auto& axis, Index parameters) {
  if (axis.parameter < 0 || axis.parameter >= parameters) {
    fail("an axis asks for parameter ", axis.parameter, ", but there are ", parameters);
  }
  check_at_least(axis.points, 2, "an axis' points");
  if (!is_finite(axis.from) || !is_finite(axis.to)) fail("the ends of an axis must be finite");
  return Vector<Always<double, Scalar>>::LinSpaced(axis.points, axis.from, axis.to)
      .template cast<Scalar>();
}

template <std::floating_point Scalar, std::same_as<Axis> Steps>
LossSurface<Scalar> surface_of(const Dataset& data, const View<double>& fixed, const Steps& first,
                               const Steps& second) {
  check_finite(fixed, "theta");
  check_result_size(static_cast<double>(first.points), static_cast<double>(second.points),
                    "the surface");
  LossSurface<Scalar> surface{
      axis_values<Scalar>(first, fixed.rows), axis_values<Scalar>(second, fixed.rows), {}};
  if (first.parameter == second.parameter) fail("both axes ask for parameter ", first.parameter);
  check_one_target(data.y.cols);
  check_parameters(data.rows, data.predictors, fixed.rows, "theta");
  MomentObjective<Always<double, Scalar>> objective(data, default_execution());
  const double unit = objective.unit();
  WordVector<Scalar> point = (map_of(fixed) * unit).template cast<DoubleWord>();
  surface.loss.resize(first.points, second.points);
  for (Index j = 0; j < second.points; ++j) {
    for (Index i = 0; i < first.points; ++i) {
      point(first.parameter) = static_cast<double>(surface.first(i)) * unit;
      point(second.parameter) = static_cast<double>(surface.second(j)) * unit;

      surface.loss(i, j) =
          static_cast<Scalar>(objective.evaluate(point, 1).loss.high / unit / unit);
      if (!is_finite(surface.loss(i, j))) fail("the loss overflows on this grid");
    }
  }
  return surface;
}

}  // namespace linreg::detail
