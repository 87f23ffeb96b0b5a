// `fit_lasso` and `lasso_path` on rows or on moments.
#pragma once

#include <concepts>
#include <utility>
#include <vector>

#include "linreg/core/moments.hpp"
#include "linreg/detail/least_squares/dual.hpp"
#include "linreg/detail/penalized/fold_errors.hpp"
#include "linreg/detail/penalized/path.hpp"
#include "linreg/detail/penalized/sparse_lasso.hpp"
#include "linreg/detail/penalized/tall_lasso.hpp"
#include "linreg/detail/penalized/wide_lasso.hpp"

namespace linreg {
struct LassoOptions;
}

namespace linreg::detail {

LassoShape checked_shape(const std::same_as<LassoOptions> auto& options, Index columns) {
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

/// As in glmnet, a path stops sooner where its end would interpolate.
PenaltyRange lasso_range(const auto& solver, double rows) {
  constexpr double tall_share = 1e-4;
  constexpr double wide_share = 1e-2;
  return solver.range(rows > static_cast<double>(solver.units().predictors()) ? tall_share
                                                                              : wide_share);
}

/// Whether X is sparse, and too large both for its moments and for a dense copy.
inline bool needs_sparse_lasso(const Dataset& data) {
  constexpr double most_copied = 1 << 24;
  if (data.sparse_pass() == nullptr) return false;
  if (!prefers_dual(data.rows, data.predictors)) return data.predictors > most_dense_columns;
  return static_cast<double>(data.rows) * static_cast<double>(data.predictors) > most_copied;
}

/// Calls `use(solver)` with the solver that suits the shape of the data.
template <Deferred Double = double>
auto with_lasso_solver(const Dataset& data, const std::same_as<LassoOptions> auto& options,
                       const auto& use) {
  const LassoShape shape = checked_shape(options, data.predictors);
  check_one_target(data.y.cols);
  const Execution execution = execution_with(options.threads);
  if (needs_sparse_lasso(data)) {
    const SparseStandard<Double> z(data.sparse_pass()->by_columns(), data,
                                   relative_weights(data.weights, data.rows), options.intercept);
    return use(SparseLasso<Double>(z, shape, execution));
  }
  if (!prefers_dual(data.rows, data.predictors)) {
    const bool rough = prefers_rough_sums(data, options.intercept, execution);
    return use(
        TallLasso<Double>({measure_for_doubles(data, rough, execution), options.intercept}, shape));
  }
  const StandardRows<Double> rows(data, relative_weights(data.weights, data.rows),
                                  options.intercept, execution);
  return use(WideLasso(rows, shape, execution));
}

template <std::floating_point Scalar>
PenalizedModel<Scalar> lasso_at(auto&& solver, double penalty) {
  return {function_from<Scalar>(solver.units().function_of(solver.solve(penalty))), penalty};
}

template <Deferred Double>
void score_path(auto&& solver, const Vector<Double>& penalties, const auto& score) {
  for (Index l = 0; l < penalties.size(); ++l)
    score(l, solver.units().function_of(solver.solve(penalties(l))));
}

/// `errors_of(penalties)` scores the path, with solvers of its own.
template <std::floating_point Scalar, Deferred Double = double>
PenalizedModel<Scalar> choose_lasso(auto&& solver, double rows,
                                    const std::same_as<LassoOptions> auto& options,
                                    const auto& errors_of) {
  const Units<Double>& units = solver.units();
  const PenaltyChoice<Double> choice = choose_penalty<Double>(options, lasso_range(solver, rows),
                                                              moment_error_resolution, errors_of);
  Affine<Double> best;
  PenaltyPath<Scalar> path = path_of<Scalar>(choice.penalties, units.predictors(), [&](Index k) {
    Affine<Double> function = units.function_of(solver.solve(choice.penalties(k)));
    if (k == choice.best) best = function;
    return function;
  });
  return chosen_model(function_from<Scalar>(best), std::move(path), choice, units.y_sd());
}

template <std::floating_point Scalar, Deferred Double = double>
PenalizedModel<Scalar> lasso_of_rows(const Dataset& data,
                                     const std::same_as<LassoOptions> auto& options) {
  if (options.penalty) {
    return with_lasso_solver(
        data, options, [&](auto&& solver) { return lasso_at<Scalar>(solver, *options.penalty); });
  }
  const LassoShape shape = checked_shape(options, data.predictors);
  check_one_target(data.y.cols);
  const Execution execution = execution_with(options.threads);
  Vector<Double> weights = relative_weights<Double>(data.weights, data.rows);
  const Folds<Double> folds = options.splits.empty()
                                  ? Folds<Double>(std::move(weights), options.folds, options.seed)
                                  : Folds<Double>(std::move(weights), options.splits);
  const auto rows = static_cast<double>(folds.rows());

  if (needs_sparse_lasso(data)) {
    const SparseRows<double> columns = data.sparse_pass()->by_columns();
    const SparseStandard<Double> all(columns, data, folds.weights(), options.intercept);
    const auto errors_of = [&](const Vector<Double>& penalties) {
      return sparse_fold_errors(columns, data, folds, penalties, shape, options.intercept,
                                all.units().y_sd(), execution);
    };
    return choose_lasso<Scalar>(SparseLasso<Double>(all, shape, execution), rows, options,
                                errors_of);
  }
  if (prefers_dual(data.rows, data.predictors)) {
    const StandardRows<Double> all(data, folds.weights(), options.intercept, execution);
    const auto errors_of = [&](const Vector<Double>& penalties) {
      const auto trace = [&](const StandardRows<Double>& training, Execution own,
                             const auto& score) {
        score_path(WideLasso(training, shape, own), penalties, score);
      };
      return errors_by_refitting(data, folds, penalties.size(), options.intercept,
                                 all.units().y_sd(), execution, trace);
    };
    return choose_lasso<Scalar>(WideLasso(all, shape, execution), rows, options, errors_of);
  }
  const bool rough = prefers_rough_sums(data, options.intercept, execution);
  const FoldMoments<Double> moments(data, folds, rough, execution);
  TallLasso<Double> solver({moments.all(), options.intercept}, shape);
  const auto errors_of = [&](const Vector<Double>& penalties) {
    const auto trace = [&](Correlations<Double> training, Execution, const auto& score) {
      score_path(TallLasso<Double>(std::move(training), shape), penalties, score);
    };
    return moments.errors(penalties.size(), options.intercept, solver.units().y_sd(), execution,
                          trace);
  };
  return choose_lasso<Scalar>(solver, rows, options, errors_of);
}

template <std::floating_point Scalar, Deferred Double = double>
PenalizedModel<Scalar> lasso_of_moments(const MomentSums& sums,
                                        const std::same_as<LassoOptions> auto& options) {
  TallLasso<Double> solver({sums, options.intercept}, checked_shape(options, sums.predictors()));
  if (options.penalty) return lasso_at<Scalar>(solver, *options.penalty);
  check_choice_from_moments(options, sums.decayed());
  const Execution execution = execution_with(options.threads);
  TallLasso<Double> scout = solver;
  return choose_lasso<Scalar>(
      solver, sums.weights().rows, options, [&](const Vector<Double>& penalties) {
        Vector<Double> errors(penalties.size());
        for (Index k = 0; k < penalties.size(); ++k) {
          const Vector<Double> beta = scout.solve(penalties(k));
          const double parameters =
              scout.degrees_of_freedom(beta, penalties(k), execution) + (options.intercept ? 1 : 0);
          errors(k) = generalized_error(scout.mean_square(beta), parameters, sums.weights().rows);
        }
        return errors;
      });
}

template <std::floating_point Scalar, Deferred Double = double>
PenaltyPath<Scalar> trace_lasso(const Dataset& data,
                                const std::same_as<LassoOptions> auto& options) {
  if (options.penalty) fail("a path takes penalties, not one penalty");
  return with_lasso_solver(data, options, [&](auto&& solver) {
    const auto rows = static_cast<double>(
        (relative_weights<Double>(data.weights, data.rows).array() > 0).count());
    const Vector<Double> penalties = penalty_grid<Double>(options, lasso_range(solver, rows));
    return path_of<Scalar>(penalties, data.predictors, [&](Index k) {
      return solver.units().function_of(solver.solve(penalties(k)));
    });
  });
}

}  // namespace linreg::detail
