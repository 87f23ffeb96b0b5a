// The lasso and the elastic net:
//   Σ w·r² / 2Σw + penalty · Σⱼ factorⱼ · (l1_ratio · |βⱼ| + (1 − l1_ratio) · βⱼ² / 2).
//
// One pass gives the moments, and an active-set method the exact optimum: zeros are exact, and the
// optimality conditions hold to rounding however correlated the columns are.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "linreg/core/moments.hpp"
#include "linreg/detail/penalized/lasso_folds.hpp"
#include "linreg/solvers/dual.hpp"
#include "linreg/solvers/penalized_model.hpp"

namespace linreg {

struct LassoOptions {
  detail::OptionsTag tag = {};
  /// Unset: the one on the path with the least k-fold error (from moments, GCV).
  std::optional<double> penalty = std::nullopt;
  /// 1 is the lasso, and 0 is ridge.
  double l1_ratio = 1;
  /// Whether the penalty applies to coefficients times their columns' SDs, so that units do not
  /// matter.
  bool standardize = true;
  bool intercept = true;
  /// One for each column; 0 leaves it unpenalised. Empty: all 1.
  std::vector<double> penalty_factors = {};
  /// The path. Empty: `path_length` penalties, from the least that leaves only zeros down to 1e-4
  /// of that, or 0.01 with no more rows than columns.
  std::vector<double> penalties = {};
  Index path_length = 100;
  /// The folds are those of `k_fold(rows, folds, {.seed = seed})`.
  Index folds = 5;
  std::uint64_t seed = 0;
  std::optional<int> threads = std::nullopt;
};

namespace detail {

inline LassoShape checked_shape(const LassoOptions& options, Index columns) {
  check_penalties(options);
  if (!is_finite(options.l1_ratio) || options.l1_ratio < 0 || options.l1_ratio > 1)
    fail("l1_ratio must be from 0 to 1, but is ", options.l1_ratio);
  if (!options.penalty_factors.empty() && std::ssize(options.penalty_factors) != columns) {
    fail("there are ", options.penalty_factors.size(), " penalty_factors for ", columns,
         " columns");
  }
  for (const double factor : options.penalty_factors)
    check_not_negative(factor, "each of penalty_factors");
  return {options.l1_ratio, options.standardize, options.penalty_factors};
}

template <class Real = double>
LassoSolver<Real> lasso_solver(const Dataset& data, const LassoOptions& options) {
  const LassoShape shape = checked_shape(options, data.predictors);
  check_one_target(data.y.cols);
  const Execution execution = execution_with(options.threads);
  if (prefers_dual(data.rows, data.predictors))
    return {{data, relative_weights(data.weights, data.rows), options.intercept, execution},
            shape,
            execution};
  return {{measure(data, execution), options.intercept}, shape};
}

/// Solves the path, keeping the standardised coefficients in `betas`.
template <class Scalar, class Real>
PenaltyPath<Scalar> trace_lasso(LassoSolver<Real>& solver, double rows, const LassoOptions& options,
                                std::vector<Vector<Real>>& betas) {
  const Index p = solver.units().predictors();
  const Real highest = solver.highest_penalty();
  const Vector<Real> penalties =
      penalty_grid(options, highest, highest * (rows > static_cast<double>(p) ? 1e-4 : 1e-2));
  return path_of<Scalar>(penalties, p, [&](Index k) {
    return solver.units().function_of(betas.emplace_back(solver.solve(penalties(k))));
  });
}

template <class Scalar, class Real>
PenalizedModel<Scalar> lasso_at(LassoSolver<Real> solver, double penalty) {
  return {function_from<Scalar>(solver.units().function_of(solver.solve(penalty))), penalty};
}

/// `errors_of(penalties, betas, y_sd)` scores the path.
template <class Scalar, class Real>
PenalizedModel<Scalar> choose_lasso(LassoSolver<Real> solver, double rows,
                                    const LassoOptions& options, const auto& errors_of) {
  std::vector<Vector<Real>> betas;
  PenaltyPath<Scalar> path = trace_lasso<Scalar>(solver, rows, options, betas);
  const Index best = record_errors(path, errors_of(path.penalties, betas, solver.units().y_sd()),
                                   solver.units().y_sd());
  const double penalty = path.penalties(best);
  return {function_from<Scalar>(solver.units().function_of(betas[static_cast<std::size_t>(best)])),
          penalty, std::move(path)};
}

template <class Scalar, class Real = double>
PenalizedModel<Scalar> fit_lasso(const Dataset& data, const LassoOptions& options) {
  if (options.penalty) return lasso_at<Scalar>(lasso_solver<Real>(data, options), *options.penalty);
  const LassoShape shape = checked_shape(options, data.predictors);
  check_one_target(data.y.cols);
  const Execution execution = execution_with(options.threads);
  const auto weights = relative_weights<Vector<Real>>(data.weights, data.rows);
  const std::vector<Index> fold_of = deal_folds(weights, options.folds, options.seed);
  const auto rows = static_cast<double>((weights.array() > 0).count());
  if (prefers_dual(data.rows, data.predictors)) {
    return choose_lasso<Scalar>(lasso_solver<Real>(data, options), rows, options,
                                [&](const Vector<Real>& penalties, const auto&, Real y_sd) {
                                  return errors_by_refitting(data, weights, fold_of, options.folds,
                                                             penalties, shape, options.intercept,
                                                             y_sd, execution);
                                });
  }
  const FoldMoments<Real> moments(data, fold_of, options.folds, execution);
  return choose_lasso<Scalar>(LassoSolver<Real>({moments.all, options.intercept}, shape), rows,
                              options, [&](const Vector<Real>& penalties, const auto&, Real y_sd) {
                                return moments.errors(penalties, shape, options.intercept, y_sd,
                                                      execution);
                              });
}

template <class Scalar, class Real = double>
PenalizedModel<Scalar> fit_lasso(const MomentSums& sums, const LassoOptions& options) {
  const LassoShape shape = checked_shape(options, sums.predictors);
  const Correlations<Real> problem(sums, options.intercept);
  LassoSolver<Real> solver(Correlations<Real>{problem}, shape);
  if (options.penalty) return lasso_at<Scalar>(std::move(solver), *options.penalty);
  check_countable(sums.decayed);
  const double rows = sums.weights.rows;
  return choose_lasso<Scalar>(
      std::move(solver), rows, options, [&](const auto& penalties, const auto& betas, double) {
        Vector<Real> errors(penalties.size());
        Index k = 0;
        for (const Vector<Real>& beta : betas) {
          const auto parameters =
              static_cast<double>((beta.array() != 0).count() + (options.intercept ? 1 : 0));
          const Vector<Real> fitted = problem.of_x * beta;
          errors(k++) =
              generalized_error(1 - beta.dot(2 * problem.with_y - fitted), parameters, rows);
        }
        return errors;
      });
}

}  // namespace detail

template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
PenalizedModel<ScalarOf<XData, YData>> fit_lasso(const XData& X, const YData& y,
                                                 const WData& weights,
                                                 const LassoOptions& options = {}) {
  return detail::with_dataset(X, y, weights, [&](const detail::Dataset& data) {
    return detail::fit_lasso<ScalarOf<XData, YData>>(data, options);
  });
}

template <DenseData XData, DenseData YData>
PenalizedModel<ScalarOf<XData, YData>> fit_lasso(const XData& X, const YData& y,
                                                 const LassoOptions& options = {}) {
  return fit_lasso(X, y, detail::Unweighted{}, options);
}

void fit_lasso(const auto& X, const auto& y, Number auto) = delete;  // write {.penalty = 0.1}

template <class Scalar>
PenalizedModel<Scalar> fit_lasso(const Moments<Scalar>& moments, const LassoOptions& options = {}) {
  return detail::fit_lasso<Scalar>(moments.sums(), options);
}

/// The path alone, with no errors and no choice.
template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
PenaltyPath<ScalarOf<XData, YData>> lasso_path(const XData& X, const YData& y, const WData& weights,
                                               const LassoOptions& options = {}) {
  if (options.penalty) detail::fail("a path takes penalties, not one penalty");
  return detail::with_dataset(X, y, weights, [&](const detail::Dataset& data) {
    auto solver = detail::lasso_solver(data, options);
    const auto rows = static_cast<double>(
        (detail::relative_weights(data.weights, data.rows).array() > 0).count());
    std::vector<Vector<double>> betas;
    return detail::trace_lasso<ScalarOf<XData, YData>>(solver, rows, options, betas);
  });
}

template <DenseData XData, DenseData YData>
PenaltyPath<ScalarOf<XData, YData>> lasso_path(const XData& X, const YData& y,
                                               const LassoOptions& options = {}) {
  return lasso_path(X, y, detail::Unweighted{}, options);
}

}  // namespace linreg
