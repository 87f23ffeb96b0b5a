// The loss on a grid, from the moments.
#pragma once

#include <algorithm>
#include <concepts>
#include <utility>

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

/// The loss at some evenly spaced values of one parameter. It is a parabola, which is expanded
/// about the lowest of those points, so that its terms do not cancel.
template <Deferred Double>
class LossAlong {
 public:
  LossAlong(MomentObjective<Double>& objective, Index parameters, Index parameter,
            Vector<Double> values)
      : objective_(objective),
        parameter_(parameter),
        values_(std::move(values)),
        reach_(values_.cwiseAbs().maxCoeff()) {
    if (reach_ == 0) reach_ = 1;
    WordVector<Double> direction = WordVector<Double>::Zero(parameters);
    direction(parameter) = reach_;
    half_curvature_ = objective.evaluate(direction, 0).loss.high;
  }

  /// With the other parameters as in `point`.
  Vector<Double> through(const WordVector<Double>& point) const {
    const Tangent first = tangent_at(point, values_(0));
    const double steps_down = half_curvature_ > 0 ? -first.slope / (2 * half_curvature_) : 0;
    const double bottom =
        std::clamp(values_(0) + reach_ * steps_down, values_.minCoeff(), values_.maxCoeff());
    Index lowest = 0;
    (values_.array() - bottom).abs().minCoeff(&lowest);
    const Tangent tangent = tangent_at(point, values_(lowest));
    const auto steps = (values_.array() - values_(lowest)) / reach_;
    return tangent.loss + steps * (tangent.slope + half_curvature_ * steps);
  }

 private:
  struct Tangent {
    double loss;
    double slope;
  };

  Tangent tangent_at(WordVector<Double> point, double value) const {
    point(parameter_) = value;
    const Evaluation<Double> found = objective_.evaluate(point, 1);
    return {found.loss.high, found.gradient(parameter_).high * reach_};
  }

  MomentObjective<Double>& objective_;
  Index parameter_;
  Vector<Double> values_;
  double reach_;  ///< the unit of steps, which keeps the slope and the curvature in range
  double half_curvature_;
};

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
  const Vector<Always<double, Scalar>> along = surface.first.template cast<double>() * unit;
  const LossAlong<Always<double, Scalar>> line(objective, fixed.rows, first.parameter, along);
  surface.loss.resize(first.points, second.points);
  for (Index j = 0; j < second.points; ++j) {
    point(second.parameter) = static_cast<double>(surface.second(j)) * unit;
    surface.loss.col(j) = (line.through(point) / unit / unit).template cast<Scalar>();
  }
  if (!std::ranges::all_of(surface.loss.reshaped(), [](Scalar loss) { return is_finite(loss); }))
    fail("the loss overflows on this grid");
  return surface;
}

}  // namespace linreg::detail
