// The loop of gradient descent.
#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <utility>
#include <vector>

#include "linreg/detail/descent/convergence.hpp"
#include "linreg/detail/descent/steps.hpp"

namespace linreg {
struct DescentOptions;
template <std::floating_point Scalar>
struct Descent;
}  // namespace linreg

namespace linreg::detail {

/// Without a count from the caller, the descent gives up after this many iterations.
Index descent_limit(const std::same_as<DescentOptions> auto& options, Index columns) {
  constexpr Index fixed_steps = 1'000'000;
  constexpr Index conjugate_steps_per_column = 100;  // exact arithmetic would need one
  return options.iterations.value_or(
      options.learning_rate ? fixed_steps : conjugate_steps_per_column * (columns + 10));
}

/// On a quadratic, a stable step never raises the loss by more than its rounding.
template <Deferred Double>
void check_stable(auto& objective, const StandardView<Double>& view, const Iterate<Double>& before,
                  const Iterate<Double>& after, std::optional<double> rate) {
  constexpr double loss_rounding = 1e-10;
  const double residual_rounding = loss_rounding * view.centred_terms(before.theta);
  const double most =
      before.at.loss.high * (1 + loss_rounding) + residual_rounding * residual_rounding;
  const bool finite = is_finite(after.at.loss.high);
  if (rate && (!finite || after.at.loss.high > most)) {
    fail<NotConverged>("gradient descent diverges: the learning rate ", *rate,
                       " is above the stable bound of ",
                       number_text(stable_rate(objective, before.at.gradient), 4),
                       " for this data; lower it, scale the columns, or leave it unset");
  }
  if (!finite) fail<NotConverged>("gradient descent overflowed; rescale A and y");
}

template <std::floating_point Scalar, class Objective, Deferred Double = double>
Descent<Scalar> descend(Objective objective, const Dataset& data, const View<Work<Scalar>>& start,
                        const std::same_as<DescentOptions> auto& options) {
  const Index p = data.predictors;
  const double unit = objective.unit();
  const auto reported = [unit](DoubleWord x) { return static_cast<Scalar>(scaled(x, 1 / unit)); };

  Iterate<Double> current;
  current.theta =
      map_of(start).unaryExpr([unit](Work<Scalar> x) { return scaled(to_double_word(x), unit); });
  current.at = objective.evaluate(current.theta, 1);
  if (!is_finite(current.at.loss.high)) fail("the loss at the start overflows; rescale A and y");

  const StandardView<Double> view(objective.spread(), column_epsilons(data), unit);
  DescentSteps<Double> steps(options.learning_rate, view, p);
  DescentJudge<Double> judge(view, current, options.tolerance, Objective::rounding);
  const auto finished = [&] {
    return options.learning_rate ? !options.iterations && judge.converged() : judge.exhausted();
  };

  std::vector<Scalar> losses;
  std::vector<Scalar> path;
  bool stopped = false;  // by the caller
  bool retreated = false;
  for (const Index limit = descent_limit(options, p); current.number < limit && !finished();) {
    const double loss = current.at.loss.high;
    stopped = options.progress && !options.progress(current.number, loss / unit / unit);
    if (stopped) break;
    Iterate<Double> next{
        current.theta + steps.change(objective, current.at.gradient), {}, current.number + 1};
    next.at = objective.evaluate(next.theta, 1);
    check_stable(objective, view, current, next, options.learning_rate);
    judge.observe(current, next);
    current = std::move(next);
    if (options.keep_history) {
      losses.push_back(reported(scaled(loss, 1 / unit)));
      for (Index j = 0; j < p; ++j) path.push_back(reported(current.theta(j)));
    }
    if (const Iterate<Double>* stable = options.learning_rate ? nullptr : judge.retreat(current)) {
      current = *stable;
      retreated = true;
      break;
    }
  }

  const bool converged = retreated || judge.converged();
  if (!converged && !stopped && !options.iterations) {
    fail<NotConverged>("gradient descent did not converge in ", current.number, " iterations; ",
                       options.learning_rate ? "scale the columns, or leave learning_rate unset"
                                             : "use normal_equation");
  }
  const Vector<Scalar> theta = current.theta.unaryExpr(reported);
  if (!is_finite(theta.cwiseAbs().maxCoeff())) fail("theta overflows; rescale A and y");
  const Index recorded = options.keep_history ? current.number : 0;
  return {theta, Eigen::Map<Vector<Scalar>>(losses.data(), recorded),
          Eigen::Map<Matrix<Scalar>>(path.data(), p, recorded).transpose(), current.number,
          converged};
}

/// Compares the two objectives' costs, in multiply-adds.
inline bool moments_are_cheaper(Index rows, Index columns, std::optional<Index> iterations) {
  constexpr Index few_columns = 256;   // whose moments are cheap, however few the rows
  constexpr double little_work = 1e6;  // for which the moments' extra digits are worth having
  if (columns > most_dense_columns) return false;
  if (!iterations) return columns <= std::max(rows, few_columns);
  const auto squared = static_cast<double>(columns * columns);
  const auto count = static_cast<double>(*iterations);
  constexpr double work_per_row = 1.5;  // times columns², in double words
  constexpr double work_per_iteration = 12;
  const double by_moments =
      (work_per_row * static_cast<double>(rows) + work_per_iteration * count) * squared;
  return by_moments < little_work + count * work_of_reading(rows, columns);
}

template <std::floating_point Scalar>
Descent<Scalar> descend_rows(const Dataset& data, const View<Work<Scalar>>& start,
                             const std::same_as<DescentOptions> auto& options) {
  check_parameters(data.rows, data.predictors, start.rows, "start");
  check_finite(start, "start");
  if (options.learning_rate) check_positive(*options.learning_rate, "learning_rate");
  if (options.iterations) check_at_least(*options.iterations, 0, "iterations");
  check_not_negative(options.tolerance, "tolerance");
  if (options.keep_history && options.iterations && options.learning_rate) {
    check_result_size(static_cast<double>(*options.iterations),
                      static_cast<double>(data.predictors), "the history");
  }
  const Execution execution = execution_with(options.threads);
  if (moments_are_cheaper(data.rows, data.predictors, options.iterations))
    return descend<Scalar>(MomentObjective<Always<double, Scalar>>(data, execution), data, start,
                           options);
  return descend<Scalar>(DataObjective<Work<Scalar>>(data, execution), data, start, options);
}

}  // namespace linreg::detail
