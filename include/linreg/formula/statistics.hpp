// Summaries, intervals and diagnostics for formulas. `f_test` takes their models as it takes any.
// Results have an element for each row of the table, which is NaN if the formula
// leaves that row out.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <algorithm>
#include <concepts>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "linreg/analysis/anova.hpp"
#include "linreg/analysis/diagnostics.hpp"
#include "linreg/analysis/intervals.hpp"
#include "linreg/analysis/residual_tests.hpp"
#include "linreg/analysis/robust_errors.hpp"
#include "linreg/detail/formula/inference.hpp"
#include "linreg/formula/fits.hpp"

namespace linreg {

/// What R's `summary(lm(...))` tells.
template <detail::Deferred S>
Summary summarize(const FormulaModel<LinearModel<S>>& model, const SummaryOptions& options = {}) {
  return detail::named_summary(model, options, [&](const SummaryOptions& own) {
    return detail::classical_summary(model, own, false);
  });
}

template <detail::Deferred S>
Summary summarize(const FormulaModel<LinearModel<S>>& model,
                  std::same_as<KnownVariance> auto /*kind*/, const SummaryOptions& options = {}) {
  return detail::named_summary(model, options, [&](const SummaryOptions& own) {
    return detail::classical_summary(model, own, true);
  });
}

/// With robust errors. The table is that of the fit.
template <detail::Deferred S, RobustErrors Kind>
Summary summarize(const FormulaModel<LinearModel<S>>& model, const Table& table, const Kind& kind,
                  const SummaryOptions& options = {}) {
  return detail::table_summary(
      model, table, [&](const detail::ModelFrame&) { return kind; }, options);
}

/// `Clustered` errors, by one column of the table or by two.
struct ClusteredBy {
  std::string first;
  std::string second = {};
};

template <detail::Deferred S>
Summary summarize(const FormulaModel<LinearModel<S>>& model, const Table& table,
                  const ClusteredBy& columns, const SummaryOptions& options = {}) {
  const auto kind_for = [&](const detail::ModelFrame& frame) {
    const auto groups = [&](const std::string& name) {
      return detail::clusters_in(detail::learned_of(model).specification,
                                 detail::Access::state(table), name, frame);
    };
    return columns.second.empty() ? Clustered(groups(columns.first))
                                  : Clustered(groups(columns.first), groups(columns.second));
  };
  return detail::table_summary(model, table, kind_for, options);
}

/// Where the mean of the left side lies at each row.
template <detail::Deferred S>
Interval<S> confidence_interval(const FormulaModel<LinearModel<S>>& model, const Table& rows,
                                double level = 0.95, VarianceKind known = std::nullopt) {
  return detail::table_interval(model, detail::Access::state(rows), {}, level, known.has_value(),
                                false);
}

/// Where a new value of it will lie. If the formula has weights, the rows need theirs.
template <detail::Deferred S>
Interval<S> prediction_interval(const FormulaModel<LinearModel<S>>& model, const Table& rows,
                                double level = 0.95, VarianceKind known = std::nullopt) {
  return detail::table_interval(model, detail::Access::state(rows), {}, level, known.has_value(),
                                true);
}

/// Either interval, where a lag looks both in `rows` and in `history`.
template <detail::Deferred S>
Interval<S> confidence_interval(const FormulaModel<LinearModel<S>>& model, const Table& rows,
                                const Table& history, double level = 0.95) {
  return detail::table_interval(model, detail::Access::state(rows),
                                {&detail::Access::state(history), 1}, level, false, false);
}
template <detail::Deferred S>
Interval<S> prediction_interval(const FormulaModel<LinearModel<S>>& model, const Table& rows,
                                const Table& history, double level = 0.95) {
  return detail::table_interval(model, detail::Access::state(rows),
                                {&detail::Access::state(history), 1}, level, false, true);
}

/// The table is that of the fit.
template <detail::Deferred S>
Diagnostics diagnose(const FormulaModel<LinearModel<S>>& model, const Table& table) {
  return detail::with_training_table(
      model, detail::Access::state(table),
      [&](const detail::Dataset& data, const detail::ModelFrame& frame) {
        Diagnostics result = detail::influence_of(detail::least_squares_of(model), data);
        if (data.weights != nullptr) result.residuals.array() /= frame.weights.array().sqrt();
        for (Vector<double>* const values :
             {&result.residuals, &result.leverage, &result.studentized, &result.cooks_distance})
          *values = frame.spread(std::move(*values));
        return result;
      });
}

/// By the formula's terms.
template <detail::Deferred S>
Anova anova(const FormulaModel<LinearModel<S>>& model, const AnovaOptions& options = {}) {
  const detail::LearnedFormula& learned = detail::learned_of(model);
  std::vector<detail::TermGroup> terms;
  for (const detail::TermColumns& term : learned.layout.terms) {
    terms.push_back({learned.specification.labels[terms.size()],
                     std::vector<Index>(static_cast<std::size_t>(term.width))});
    std::iota(terms.back().columns.begin(), terms.back().columns.end(), term.first);
  }
  return detail::anova_of<Anova, S>(model, terms, options.sequential, [&](Index other, Index own) {
    const auto& all = learned.specification.terms;
    return std::ranges::includes(detail::at(all, other), detail::at(all, own), {},
                                 &detail::Factor::variable, &detail::Factor::variable);
  });
}

template <detail::Deferred S>
ChiSquaredTest breusch_pagan(const FormulaModel<LinearModel<S>>& model, const Table& table) {
  return detail::with_training_table(model, detail::Access::state(table),
                                     [&](const detail::Dataset& data, const detail::ModelFrame&) {
                                       return detail::test_variance<S>(model, data);
                                     });
}

template <detail::Deferred S>
ChiSquaredTest breusch_godfrey(const FormulaModel<LinearModel<S>>& model, const Table& table,
                               Integer lags = 1) {
  return detail::with_training_table(model, detail::Access::state(table),
                                     [&](const detail::Dataset& data, const detail::ModelFrame&) {
                                       return detail::test_autocorrelation<S>(model, data, lags);
                                     });
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
