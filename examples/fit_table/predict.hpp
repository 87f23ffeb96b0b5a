// A saved model's predictions for a file, as CSV. Columns are matched by name.
#pragma once

#include <linreg/io/json.hpp>
#include <linreg/linreg.hpp>

#include "source.hpp"

namespace fit_table {

inline Layout layout_for(const linreg::Features& features, const linreg::Table& table) {
  Layout layout;
  for (const std::string& name : features.input_names()) {
    const std::vector<std::string> levels = features.levels(layout.inputs.size());
    layout.inputs.push_back({name, table.position(name), !levels.empty(), levels});
  }
  return layout;
}

/// Rows are numbered from 1, and those that are dropped leave gaps in the numbers.
inline std::vector<Index> complete_rows(const linreg::Table& table, const Layout& layout,
                                        Index before) {
  const std::vector<bool> missing = table.missing(layout.positions());
  std::vector<Index> numbers;
  for (const bool lacks : missing) {
    ++before;
    if (!lacks) numbers.push_back(before);
  }
  return numbers;
}

template <class Model>
void predict_with(const linreg::Pipeline<Model>& pipeline, const Arguments& arguments) {
  constexpr bool has_interval = linreg::LeastSquaresModel<Model>;
  Index rows_before = 0;
  Index dropped = 0;
  for_each_chunk(arguments, [&](const linreg::Table& chunk) {
    Layout layout = layout_for(pipeline.features(), chunk);
    if (!arguments.weights.empty()) layout.weights = find_column(chunk, arguments.weights);
    const linreg::Table table =
        arguments.drop_missing ? chunk.drop_missing(layout.positions()) : chunk;
    const Rows rows = layout.numbers(table);

    linreg::Interval<double> found{pipeline.predict(rows.x), {}, {}};
    bool with_interval = false;
    if constexpr (has_interval) {
      with_interval = layout.weights || !pipeline.model().weighted();
      if (with_interval)
        found = layout.weights ? linreg::prediction_interval(pipeline, rows.x, rows.weights)
                               : linreg::prediction_interval(pipeline, rows.x);
    }
    std::string text = rows_before > 0 ? ""
                       : with_interval ? "row,prediction,lower95,upper95\n"
                                       : "row,prediction\n";
    Index i = 0;
    for (const Index number : complete_rows(chunk, layout, rows_before)) {
      text += example::joined(number, ",", found.fitted(i));
      text +=
          with_interval ? example::joined(",", found.lower(i), ",", found.upper(i), "\n") : "\n";
      ++i;
    }
    std::cout << text;
    rows_before += chunk.rows();
    dropped += table.dropped_rows();
  });
  if (dropped > 0) std::cerr << "Dropped " << dropped << " rows with missing values.\n";
}

inline void predict(const Arguments& arguments) {
  using LeastSquares = linreg::Pipeline<linreg::LinearModel<double>>;
  if (linreg::holds<LeastSquares>(arguments.model))
    return predict_with(linreg::load<LeastSquares>(arguments.model), arguments);
  predict_with(linreg::load<linreg::Pipeline<linreg::LinearFunction<double>>>(arguments.model),
               arguments);
}

}  // namespace fit_table
