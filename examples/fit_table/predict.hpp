// A saved model's predictions for a file, as CSV. Columns are matched by name.
#pragma once

#include <cmath>
#include <iostream>
#include <linreg/formula.hpp>
#include <linreg/io/json.hpp>
#include <variant>

#include "arguments.hpp"
#include "progress.hpp"

namespace fit_table {

using Forecast = linreg::Interval<double>;  ///< with no limits if the model has none

template <class Model>
Forecast forecast(const linreg::FormulaModel<Model>& model, const linreg::Table& rows,
                  const Arguments& arguments) {
  if constexpr (linreg::LeastSquaresModel<Model>) {
    if (model.factors() > 0) return {model.predict(rows), {}, {}};
    if (!model.weighted()) return linreg::prediction_interval(model, rows);
    if (!arguments.weights.empty()) {
      const Eigen::VectorXd weights = rows.column(example::find_column(rows, arguments.weights));
      return linreg::prediction_interval(model,
                                         rows.with(model.formula().options().weights, weights));
    }
  }
  return {model.predict(rows), {}, {}};
}

template <class Model>
Forecast forecast(const linreg::Pipeline<Model>& pipeline, const linreg::Table& rows,
                  const Arguments& arguments) {
  Eigen::MatrixXd X(rows.rows(), pipeline.features().input_names().size());
  for (linreg::Index j = 0; const std::string& name : pipeline.features().input_names()) {
    const std::vector<std::string> levels = pipeline.levels(j);
    X.col(j++) = levels.empty() ? rows.column(name) : rows.codes(name, levels);
  }
  if constexpr (linreg::LeastSquaresModel<Model>) {
    if (!arguments.weights.empty())
      return linreg::prediction_interval(
          pipeline, X, rows.column(example::find_column(rows, arguments.weights)));
    if (!pipeline.model().weighted()) return linreg::prediction_interval(pipeline, X);
  }
  return {pipeline.predict(X), {}, {}};
}

template <class Model>
linreg::ColumnKeys columns_used(const Model& model, const linreg::Table& rows,
                                const Arguments& arguments) {
  linreg::ColumnKeys keys{};
  if constexpr (requires { model.features(); }) {
    keys = model.features().input_names();
  } else {
    keys = model.input_names();
  }
  if (!arguments.weights.empty()) keys.emplace_back(example::find_column(rows, arguments.weights));
  return keys;
}

/// Rows are numbered from 1, and those that are dropped leave gaps in the numbers.
template <class Model>
void predict_with(const Model& model, const Arguments& arguments) {
  bool has_lags = false;  // which may look at any row
  if constexpr (requires { model.formula(); }) has_lags = !model.formula().options().time.empty();
  linreg::TableReader reader(arguments.file, arguments.format);
  const ProgressBar bar(arguments.file, reader);
  linreg::Index rows_before = 0;
  linreg::Index printed = 0;
  for (auto chunk = has_lags ? reader.rest() : reader.next(); chunk; chunk = reader.next()) {
    if (chunk->rows() == 0) continue;
    const linreg::ColumnKeys needed =
        arguments.drop_missing ? columns_used(model, *chunk, arguments) : linreg::ColumnKeys{};
    const Forecast found = forecast(model, chunk->drop_missing(needed), arguments);
    const bool has_limits = found.lower.size() > 0;
    std::string text;
    for (linreg::Index i = -1; const bool lacks : chunk->missing(needed)) {
      ++rows_before;
      if (lacks || std::isnan(found.fitted(++i))) continue;
      if (printed++ == 0)
        text += has_limits ? "row,prediction,lower95,upper95\n" : "row,prediction\n";
      text += example::joined(rows_before, ",", found.fitted(i));
      text += has_limits ? example::joined(",", found.lower(i), ",", found.upper(i), "\n") : "\n";
    }
    bar.erase();
    std::cout << text;
    bar.draw();
  }
  bar.erase();
  if (printed == 0) std::cout << "row,prediction\n";
  if (printed < rows_before)
    std::cerr << "Dropped " << rows_before - printed << " rows with missing values.\n";
}

/// Rows are dropped only if this run asks for that, whatever the fit did.
template <class Model>
Model as_asked(const Model& model, const Arguments& arguments) {
  if constexpr (requires { model.formula(); }) {
    const linreg::FormulaOptions& options = model.formula().options();
    const bool drops_for_lags = arguments.drop_missing && !options.time.empty();
    if (options.missing != linreg::Missing::impute)
      return model.with_missing(drops_for_lags ? linreg::Missing::drop : linreg::Missing::refuse);
  }
  return model;
}

inline void predict(const Arguments& arguments) {
  using Function = linreg::LinearFunction<double>;
  using LeastSquares = linreg::LinearModel<double>;
  std::visit([&](const auto& model) { predict_with(as_asked(model, arguments), arguments); },
             linreg::load_one_of<linreg::FormulaModel<LeastSquares>, linreg::FormulaModel<Function>,
                                 linreg::Pipeline<LeastSquares>, linreg::Pipeline<Function>>(
                 arguments.model));
}

}  // namespace fit_table
