// Every fit, from a table and a formula. The formula holds all that concerns the data, and the
// solver's options come last; `.intercept = false` among them is the formula's − 1.
//
// No design matrix is stored. Where categories make most of it zero, the moments cost only the
// products of a row's numbers, however many columns those are spread over.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <Eigen/SparseCore>
#include <concepts>
#include <string>
#include <vector>

#include "linreg/formula/model.hpp"
#include "linreg/solvers/bounded.hpp"
#include "linreg/solvers/fit.hpp"
#include "linreg/solvers/groups.hpp"
#include "linreg/solvers/huber.hpp"
#include "linreg/solvers/iterative.hpp"
#include "linreg/solvers/lasso.hpp"
#include "linreg/solvers/local.hpp"
#include "linreg/solvers/polynomial.hpp"
#include "linreg/solvers/quantile.hpp"
#include "linreg/solvers/ridge.hpp"
#include "linreg/solvers/rolling.hpp"

namespace linreg {

// Each is a template only so that it is compiled just for those who call it: S is always double.

template <detail::Deferred S = double>
FormulaModel<LinearModel<S>> fit(const Table& table, const Formula& formula,
                                 const FitOptions& options = {}) {
  const detail::Training training(detail::Access::state(table), formula, options,
                                  !options.minimum_norm);
  if (training.learned().specification.is_structural()) return training.fit_structure<S>();
  if (training.learned().specification.has_smooths()) {
    return training.named(detail::model_of<S, 1>(
        detail::smooth_fit_of<S>(training.learned(), training.execution()).solve(training.data())));
  }
  return training.named(detail::least_squares_of_rows<S, 1>(
      training.data(), {training.intercept(), options.minimum_norm}, training.execution()));
}

/// The rows of `options.splits` are those of the table.
template <detail::Deferred S = double>
FormulaModel<PenalizedModel<S>> fit_ridge(const Table& table, const Formula& formula,
                                          const RidgeOptions& options = {}) {
  const detail::Training training(detail::Access::state(table), formula, options);
  return training.named(
      detail::ridge_of_rows<S>(training.with_slopes().data(), training.adapted(options)));
}

template <detail::Deferred S = double>
FormulaModel<PenalizedModel<S>> fit_lasso(const Table& table, const Formula& formula,
                                          const LassoOptions& options = {}) {
  const detail::Training training(detail::Access::state(table), formula, options);
  return training.named(
      detail::lasso_of_rows<S>(training.with_slopes().data(), training.adapted(options)));
}

/// Its coefficients are in the order of `column_names(table, formula)`.
template <detail::Deferred S = double>
PenaltyPath<S> lasso_path(const Table& table, const Formula& formula,
                          const LassoOptions& options = {}) {
  const detail::Training training(detail::Access::state(table), formula, options);
  return detail::trace_lasso<S>(training.with_slopes().data(), training.adapted(options));
}

template <detail::Deferred S = double>
FormulaModel<LinearFunction<S>> fit_bounded(const Table& table, const Formula& formula,
                                            const Bound& lower, const Bound& upper,
                                            const BoundedOptions& options = {}) {
  const detail::Training training(detail::Access::state(table), formula, options);
  const detail::Dataset data = training.with_slopes().data();
  return training.named(detail::bounded_of_rows<S>(
      data,
      detail::bounded_slopes(lower.for_columns(data.predictors, "lower"),
                             upper.for_columns(data.predictors, "upper")),
      training.intercept(), training.execution()));
}

/// Its `weights()` are those of the rows that it did not leave out.
template <detail::Deferred S = double>
FormulaModel<HuberModel<S>> fit_huber(const Table& table, const Formula& formula,
                                      const HuberOptions& options = {}) {
  const detail::Training training(detail::Access::state(table), formula, options);
  return training.named(detail::huber_of_rows<S>(training.data(), training.adapted(options)));
}

/// As with a matrix, this holds one dense copy of the columns.
template <detail::Deferred S = double>
FormulaModel<LinearFunction<S>> fit_quantile(const Table& table, const Formula& formula,
                                             double quantile, const QuantileOptions& options = {}) {
  const detail::Training training(detail::Access::state(table), formula, options);
  return training.named(detail::quantiles_of_rows<S>(training.data(), {&quantile, 1},
                                                     training.intercept(), training.execution())
                            .front());
}

/// Its predictions have a column for each quantile.
template <detail::Deferred S = double>
FormulaModel<QuantileModel<S>> fit_quantiles(const Table& table, const Formula& formula,
                                             const std::vector<double>& quantiles,
                                             const QuantileOptions& options = {}) {
  const detail::Training training(detail::Access::state(table), formula, options);
  return training.named(detail::Access::make<QuantileModel<S>>(
      quantiles, detail::quantiles_of_rows<S>(training.data(), quantiles, training.intercept(),
                                              training.execution())));
}

/// For categories with many thousands of levels. It holds the columns' non-zeros.
template <detail::Deferred S = double>
FormulaModel<IterativeModel<S>> fit_iterative(const Table& table, const Formula& formula,
                                              const IterativeOptions& options = {}) {
  const detail::Training training(detail::Access::state(table), formula, options);
  const auto X =
      training.with_slopes().matrix().sparse<Eigen::SparseMatrix<S, Eigen::RowMajor, Index>>();
  return training.named(training.with_weights([&](const auto& weights) {
    return fit_iterative(X, training.frame().y, weights, training.adapted(options));
  }));
}

/// The formula makes one column, as in y ~ x.
template <detail::Deferred S = double>
FormulaModel<PolynomialModel<S>> fit_polynomial(const Table& table, const Formula& formula,
                                                Integer degree,
                                                const PolynomialOptions& options = {}) {
  const detail::Training training(detail::Access::state(table), formula, options);
  const Vector<S> x = training.only_column();
  return training.named(training.with_weights([&](const auto& weights) {
    return fit_polynomial(x, training.frame().y, weights, degree, training.adapted(options));
  }));
}

/// Likewise, and with no weights.
template <detail::Deferred S = double>
FormulaModel<LocalModel<S>> fit_local(const Table& table, const Formula& formula,
                                      const LocalOptions& options = {}) {
  if (!formula.options().weights.empty()) detail::fail("fit_local takes no weights");
  const detail::Training training(detail::Access::state(table), formula, options);
  return training.named(fit_local(Vector<S>(training.only_column()), training.frame().y, options));
}

/// Windows count the rows that the formula does not leave out.
template <detail::Deferred S = double>
RollingFit<S> fit_rolling(const Table& table, const Formula& formula, Integer window,
                          const RollingOptions& options = {}) {
  const detail::Training training(detail::Access::state(table), formula, options);
  const Matrix<S> X = training.with_slopes().matrix().dense();
  return training.with_weights([&](const auto& weights) {
    return fit_rolling(X, training.frame().y, weights, window, training.adapted(options));
  });
}

/// The fits of a formula's groups, whose labels are in the order of a category's levels.
struct FormulaGroupFit : GroupFit<double, std::string> {
  std::vector<std::string> names;  ///< of the coefficients' columns
};

/// A fit for each level of the column `by`. The levels, centres and knots of the terms are learned
/// from all rows, so that the groups' coefficients mean the same. It holds a dense copy of the
/// columns.
template <detail::Deferred S = double>
FormulaGroupFit fit_groups(const Table& table, const Formula& formula, const std::string& by,
                           const BatchOptions& options = {}) {
  const detail::Cells& cells = detail::Access::state(table);
  const detail::Training training(cells, formula, options);
  const Matrix<S> X = training.with_slopes().matrix().dense();
  const detail::StoredColumns<S> x(detail::view_of(X), "X");
  const detail::Dataset data = training.data();
  FormulaGroupFit result;
  result.names = training.learned().names;
  const auto [labels, groups] =
      detail::groups_in(training.learned().specification, cells, by, training.frame());
  result.labels = labels;
  detail::fit_listed_groups<S>(
      {x, data.y, data.weights}, detail::GroupLists::of(groups, std::ssize(labels)),
      detail::goal_of(training.adapted(options)), training.execution(), result);
  return result;
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
