// What the statistics need of a formula's model and its table.
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "linreg/detail/formula/fitting.hpp"
#include "linreg/detail/inference/intervals.hpp"

#include "linreg/detail/inference/structural_summary.hpp"

namespace linreg::detail {

template <class Model>
const LearnedFormula& learned_of(const FormulaModel<Model>& model) {
  return *Access::state(model);
}

/// `summarize(options)`, with the model's own names, notes and count of rows left out.
template <class Model, class Options>
Summary named_summary(const FormulaModel<Model>& model, Options options, const auto& summarize) {
  if (options.names.empty()) options.names = model.names();
  Summary summary = summarize(options);
  const Specification& specification = learned_of(model).specification;
  summary.terms = learned_of(model).column_terms();
  if (summary.terms.size() < summary.names.size())
    summary.terms.insert(summary.terms.begin(), summary.names[0]);
  summary.rows_left_out = specification.rows_left_out;
  summary.notes.insert(summary.notes.begin(), specification.notes.begin(),
                       specification.notes.end());
  return summary;
}

/// Calls `use(dataset, frame)` on the model's training rows, after checking that they can be those.
template <class Model>
auto with_training_table(const FormulaModel<Model>& model, const Cells& cells, const auto& use) {
  const LearnedFormula& learned = learned_of(model);
  const ModelFrame frame = frame_of(learned.specification, cells, {}, FrameReader::Rows::training);
  check_training_rows(design_of(least_squares_of(model)), frame.rows());
  const ModelMatrix x(learned.layout, frame);
  return use(TargetColumns(frame).of(x), frame);
}

/// `kind_for(frame)` gives the kind of errors. A model that was saved is fitted again, if that is
/// where its rows must come from.
template <Deferred Double, class Rows>
Summary table_summary(const FormulaModel<LinearModel<Double>>& model, const Rows& table,
                      const auto& kind_for, const auto& options) {
  const Cells& cells = Access::state(table);
  const Design& design = design_of<LinearModel<Double>>(model);
  if (design.structure == nullptr) {
    return named_summary(model, options, [&](const auto& own) {
      return with_training_table(model, cells, [&](const Dataset& data, const ModelFrame& frame) {
        return robust_summary(model, data, kind_for(frame), own);
      });
    });
  }
  const auto refuse = [] { fail("these are not the rows that the model was fitted to"); };
  if (design.structure->rows == nullptr) {
    const auto again =
        fit(table, model.formula(), {.intercept = learned_of(model).specification.intercept});
    constexpr double rounding = 1e-7;
    if (again.names() != model.names() ||
        !again.coefficients().isApprox(model.coefficients(), rounding))
      refuse();
    return table_summary(again, table, kind_for, options);
  }
  const WorkingRows& rows = *design.structure->rows;
  const Vector<double> y = rows.table_rows == cells.rows()
                               ? response_in(learned_of(model).specification, cells)
                               : Vector<double>();
  ModelFrame frame;
  frame.numbers.resize(rows.columns.rows(), 0);
  frame.places = rows.places;
  double sum = 0;
  for (Index i = 0; i < frame.rows() && y.size() > 0; ++i) sum += y(frame.place(i));
  constexpr double rounding = 1e-9;
  if (y.size() == 0 || !is_finite(sum) ||
      std::abs(sum - rows.y_sum) > rounding * std::abs(rows.y_sum))
    refuse();
  return named_summary(model, options, [&](const auto& own) {
    return structural_summary<Double>(model, kind_for(frame), own);
  });
}

/// The variance of a new y in each row of the frame, over σ².
inline Eigen::ArrayXd own_variances(const Specification& specification, const Cells& cells,
                                    const ModelFrame& frame) {
  Eigen::ArrayXd variances = Eigen::ArrayXd::Ones(frame.rows());
  if (specification.options().weights.empty()) return variances;
  const Index j = cells.lookup().position(specification.options().weights);
  for (Index i = 0; i < frame.rows(); ++i) {
    const double weight = cells.number(frame.place(i), j);
    if (is_nan(weight) || weight <= 0)
      fail(cells.place(frame.place(i), j), "a prediction interval needs a positive weight");
    variances(i) = 1 / weight;
  }
  return variances;
}

/// For a new y if `of_new_y`, and else for the mean.
template <Deferred Double>
Interval<Double> table_interval(const FormulaModel<LinearModel<Double>>& model, const Cells& cells,
                                History history, double level, bool known, bool of_new_y) {
  const LearnedFormula& learned = learned_of(model);
  const ModelFrame frame =
      frame_of(learned.specification, cells, history, FrameReader::Rows::fresh);
  const ModelMatrix x(learned.layout, frame);
  const Eigen::ArrayXd variances = of_new_y ? own_variances(learned.specification, cells, frame)
                                            : Eigen::ArrayXd::Zero(frame.rows());
  const LinearModel<Double>& fit = model;
  Interval<Double> interval =
      interval_about(predict_frame(fit, learned, frame, cells), fit, x, level, known,
                     [&](Index first, Index count) { return variances.segment(first, count); });
  return {frame.spread(std::move(interval.fitted)), frame.spread(std::move(interval.lower)),
          frame.spread(std::move(interval.upper))};
}

}  // namespace linreg::detail
