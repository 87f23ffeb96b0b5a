// The held-out error of a formula. The lags of the test rows look in the whole table, so a fair
// test of forecasts has no lag shorter than its horizon.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <vector>

#include "linreg/analysis/backtest.hpp"
#include "linreg/detail/formula/validation.hpp"
#include "linreg/formula/fits.hpp"

namespace linreg {

/// `fit(rows, formula)` gets each fold's training rows as a table, and returns a `FormulaModel`. So
/// levels, knots and imputed values are learned within the fold.
template <std::invocable<const Table&, const Formula&> Fit>
CrossValidation cross_validate(const Table& table, const Formula& formula,
                               const std::vector<Split>& folds, const Fit& fit) {
  return detail::TableValidation<Table, detail::Always<CrossValidation, Fit>>(table, formula)
      .refit(folds, fit);
}

/// Likewise for least squares.
template <detail::Deferred S = double>
CrossValidation cross_validate(const Table& table, const Formula& formula,
                               const std::vector<Split>& folds) {
  return cross_validate(table, formula, folds,
                        [](const auto& rows, const Formula& own) { return fit(rows, own); });
}

/// Least squares at each origin, from moments that grow. The rows must be in order of time. Knots
/// and imputed values are those of the first window, and each origin chooses its own penalties.
template <detail::Deferred S = double>
CrossValidation backtest(const Table& table, const Formula& formula, const RollingOrigin& origin) {
  const detail::Origins origins(table.rows(), origin);
  return detail::TableValidation<Table, detail::Always<CrossValidation, S>>(table, formula)
      .backtest(origins, [](const auto& rows, const Formula& own) { return fit(rows, own); });
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
