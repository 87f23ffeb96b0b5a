// Batch gradient descent on J(θ) = ‖Aθ − y‖² / 2m.
//
// With a learning rate, the iterates are the textbook's. Where it is cheaper, one pass reduces the
// data to its moments, and each iteration then costs columns², whatever the number of rows;
// otherwise each iteration is one fused pass.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "linreg/detail/descent/steps.hpp"

namespace linreg {

struct DescentOptions {
  detail::OptionsTag tag = {};
  /// Unset: the descent scales the columns, and picks each direction and step itself.
  std::optional<double> learning_rate = std::nullopt;
  /// Unset: until converged. With a learning rate, exactly this many are made.
  std::optional<Index> iterations = std::nullopt;
  bool keep_history = false;
  /// Converged when ‖A(θ − θ*)‖ ≤ tolerance · ‖A(start − θ*)‖ for a minimiser θ*, or when rounding
  /// hides the rest.
  double tolerance = 1e-12;
  /// Called before each update, with the updates so far and the loss. Return false to stop.
  std::function<bool(Index iteration, double loss)> progress = nullptr;
  std::optional<int> threads = std::nullopt;
};

template <std::floating_point Scalar>
struct Descent {
  Vector<Scalar> theta;
  Vector<Scalar> loss_history;   ///< J before each update, with `keep_history`
  Matrix<Scalar> theta_history;  ///< a row of θ after each update, with `keep_history`
  Index iterations = 0;
  bool converged = false;
};

namespace detail {

/// Without a count from the caller, the descent gives up after this many iterations.
inline Index descent_limit(const DescentOptions& options, Index columns) {
  return options.learning_rate ? 1'000'000 : 1000 + 100 * columns;
}

template <class Scalar, class Objective>
Descent<Scalar> descend(Objective& objective, auto step, const View<Work<Scalar>>& start,
                        const DescentOptions& options) {
  const double unit = objective.unit();
  const auto as_reported = [&](DoubleWord x) { return static_cast<Scalar>(scaled(x, 1 / unit)); };
  WordVector theta(static_cast<std::size_t>(start.rows));
  Evaluation at;
  objective.evaluate(theta, 1, at);
  const double loss_at_zero = at.loss.high;
  for (Index j = 0; j < start.rows; ++j)
    theta[static_cast<std::size_t>(j)] = scaled(to_double_word(start(j)), unit);
  objective.evaluate(theta, 1, at);
  if (!is_finite(at.loss.high)) fail("the loss at the start overflows; rescale A and y");

  const DoubleWord least = objective.least_loss();
  // Residuals are only as good as the terms that cancel in them.
  const double rounding = Objective::resolution * Objective::resolution + 1e-30;
  const double noise = Objective::resolution * least.high + rounding * loss_at_zero;
  const double near_enough = options.tolerance * options.tolerance * (at.loss - least).high + noise;
  const auto converged = [&] { return (at.loss - least).high <= near_enough; };
  const bool runs_all = options.learning_rate && options.iterations;
  const Index limit = options.iterations.value_or(descent_limit(options, start.rows));
  const double harmless_rise = 1e-20 * (loss_at_zero + at.loss.high);

  Descent<Scalar> run;
  std::vector<Scalar> losses;
  std::vector<Scalar> path;
  WordVector last_gradient;
  for (; runs_all || !converged(); ++run.iterations) {
    if (run.iterations == limit && options.iterations) break;
    if (run.iterations == limit) {
      fail<NotConverged>("gradient descent did not converge in ", limit, " iterations; ",
                         options.learning_rate ? "scale the columns, or leave learning_rate unset"
                                               : "use normal_equation");
    }
    const double before = at.loss.high;
    if (options.progress && !options.progress(run.iterations, before / unit / unit)) break;
    step(objective, at, theta);
    std::swap(last_gradient, at.gradient);
    objective.evaluate(theta, 1, at);
    // On a quadratic, a stable step never raises the loss.
    if (options.learning_rate &&
        (!is_finite(at.loss.high) || at.loss.high > before * (1 + 1e-10) + harmless_rise)) {
      fail<NotConverged>("gradient descent diverges: the learning rate ", *options.learning_rate,
                         " is above the stable bound of ",
                         number_text(stable_rate(objective, last_gradient), 4),
                         " for this data; lower it, scale the columns, or leave it unset");
    }
    if (!is_finite(at.loss.high))
      fail<NotConverged>("gradient descent overflowed; rescale A and y");
    if (!options.keep_history) continue;
    losses.push_back(as_reported(scaled(before, 1 / unit)));
    for (const DoubleWord x : theta) path.push_back(as_reported(x));
  }

  run.converged = converged();
  run.theta = Vector<Scalar>::NullaryExpr(
      start.rows, [&](Index j) { return as_reported(theta[static_cast<std::size_t>(j)]); });
  if (!is_finite(run.theta.cwiseAbs().maxCoeff())) fail("theta overflows; rescale A and y");
  run.loss_history = Eigen::Map<Vector<Scalar>>(losses.data(), std::ssize(losses));
  run.theta_history =
      Eigen::Map<Matrix<Scalar>>(path.data(), start.rows, std::ssize(losses)).transpose();
  return run;
}

inline bool moments_are_cheaper(Index rows, Index columns, const DescentOptions& options) {
  if (columns > most_dense_columns) return false;
  if (!options.iterations) return columns <= std::max<Index>(rows, 256);
  const auto n = static_cast<double>(rows);
  const auto p = static_cast<double>(columns);
  const auto iterations = static_cast<double>(*options.iterations);
  const double by_moments = 1.5 * n * p * p + 4 * p * p * p + 12 * iterations * p * p;
  // Small problems take the moments at any rate, for their exact test of convergence.
  return by_moments < 1e6 + iterations * work_of_reading(rows, columns);
}

template <class Scalar>
Descent<Scalar> gradient_descent(const View<Scalar>& A, const View<Scalar>& y,
                                 const View<Work<Scalar>>& start, const DescentOptions& options) {
  const StoredColumns<Scalar> columns(A, "A");
  const StoredColumns<Scalar> target(y, "y");
  const Dataset data{columns, target};
  check_shapes(data);
  check_parameters(A.rows, A.cols, start.rows, "start");
  check_finite(start, "start");
  if (options.learning_rate) check_positive(*options.learning_rate, "learning_rate");
  if (options.iterations) check_at_least(*options.iterations, 0, "iterations");
  check_not_negative(options.tolerance, "tolerance");
  if (options.keep_history && options.iterations && options.learning_rate) {
    check_result_size(static_cast<double>(*options.iterations), static_cast<double>(A.cols),
                      "the history");
  }

  const Execution execution = execution_with(options.threads);
  const auto on = [&](auto objective) {
    return options.learning_rate
               ? descend<Scalar>(objective, FixedStep{*options.learning_rate}, start, options)
               : descend<Scalar>(objective, AutomaticStep(column_spread(A, "A", execution)), start,
                                 options);
  };
  if (moments_are_cheaper(A.rows, A.cols, options)) return on(MomentObjective(data, execution));
  return on(DataObjective<Scalar>(data, A, y, !options.iterations, execution));
}

}  // namespace detail

/// Descends from `start`. Throws NotConverged if the learning rate is unstable, naming the bound.
template <DenseData AData, DenseData YData, DenseData Start>
Descent<ScalarOf<AData, YData>> gradient_descent(const AData& A, const YData& y, const Start& start,
                                                 const DescentOptions& options = {}) {
  using Scalar = ScalarOf<AData, YData>;
  return detail::gradient_descent<Scalar>(
      detail::read_columns<Scalar>(A), detail::read_vector<Scalar>(y, "y"),
      detail::read_vector<detail::Work<Scalar>>(start, "start"), options);
}

/// Descends from θ = 0.
template <DenseData AData, DenseData YData>
Descent<ScalarOf<AData, YData>> gradient_descent(const AData& A, const YData& y,
                                                 const DescentOptions& options = {}) {
  const auto design = detail::read_columns(A);
  return gradient_descent(detail::map_of(design), y, Vector<double>::Zero(design.cols), options);
}

}  // namespace linreg
