// The way from a table and a formula to any solver, and from new rows to predictions.
#pragma once

#include <algorithm>
#include <concepts>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "linreg/core/split.hpp"
#include "linreg/detail/data/fold_lists.hpp"
#include "linreg/detail/effects/structural_fit.hpp"
#include "linreg/detail/formula/learned.hpp"
#include "linreg/detail/formula/learning.hpp"
#include "linreg/detail/formula/model_matrix.hpp"
#include "linreg/detail/formula/row_groups.hpp"
#include "linreg/detail/formula/smooths.hpp"
#include "linreg/solvers/quantile.hpp"

namespace linreg {
template <class Model>
class FormulaModel;
}

namespace linreg::detail {

template <class Model>
FormulaModel<Model> named_by(std::shared_ptr<const LearnedFormula> formula, Model model) {
  return Access::make<FormulaModel<Model>>(std::move(model), std::move(formula));
}

inline void check_slopes(Index columns) {
  if (columns == 0) fail("this fit needs a slope, but the formula makes no column");
}

/// For all that cannot take effects or instruments.
inline const Formula& without_bars(const Formula& formula) {
  const FormulaSides& sides = Access::state(formula);
  if (const std::optional<Expression>& part = sides.effects ? sides.effects : sides.endogenous)
    fail_in_formula(formula.text(), part->span,
                    "only fit(table, formula) takes absorbed effects and instruments");
  return formula;
}

/// A formula at its training rows.
class Training {
 public:
  /// `options` are the solver's. Only least squares takes effects, instruments and smooths.
  Training(const Cells& cells, const Formula& formula, const auto& options,
           bool is_least_squares = false)
      : Training(cells, is_least_squares ? formula : without_bars(formula),
                 wants_intercept(options), execution_with(options.threads)) {
    if (!is_least_squares) refuse_smooths(learned_->specification);
  }
  Training(const Training&) = delete;
  Training& operator=(const Training&) = delete;
  ~Training() = default;

  const LearnedFormula& learned() const { return *learned_; }
  const ModelFrame& frame() const { return frame_; }
  const ModelMatrix& matrix() const { return matrix_; }
  Dataset data() const { return rows_.of(matrix_); }
  Execution execution() const { return execution_; }
  bool intercept() const { return learned_->specification.intercept; }

  /// The solver's options, with the formula's intercept, and with folds in the rows that it kept.
  template <class Options>
  Options adapted(Options options) const {
    options.intercept = intercept();
    if constexpr (requires { options.splits; }) adapt_splits(options.splits);
    return options;
  }

  /// With the formula's effects and instruments.
  template <Deferred Double>
  FormulaModel<LinearModel<Double>> fit_structure() const {
    const Specification& specification = learned_->specification;
    const std::vector<TermColumns>& terms = learned_->layout.terms;
    const auto first_column = [&](Index from_end) {
      return from_end == 0 ? matrix_.cols : terms.end()[-from_end].first;
    };
    const Index predictors = first_column(specification.instruments.terms);
    const ColumnRange x(matrix_, 0, predictors);
    const ColumnRange instruments(matrix_, predictors, matrix_.cols - predictors);
    const Dataset data = rows_.of(x);
    StructuralProblem problem{data,         {}, &instruments, {}, intercept(), frame_.table_rows,
                              frame_.places};
    for (Index j = first_column(specification.instruments.terms +
                                specification.instruments.endogenous_terms);
         j < predictors; ++j)
      problem.endogenous.push_back(j);
    for (const Index variable : specification.effects)
      problem.factors.push_back(
          {at(frame_.codes, variable), specification.category(variable)->size()});
    return named_by(specification.instruments.terms == 0 ? learned_
                                                         : std::make_shared<const LearnedFormula>(
                                                               specification.without_instruments()),
                    StructuralFit<Double>(std::move(problem), execution_).model());
  }

  /// For the solvers that have nothing to do for y ~ 1.
  const Training& with_slopes() const {
    check_slopes(matrix_.cols);
    return *this;
  }
  /// For the solvers of curves.
  Vector<double> only_column() const {
    if (matrix_.cols != 1)
      fail("a curve needs one column, as in y ~ x, but the formula makes ", matrix_.cols);
    return matrix_.dense();
  }
  /// Calls `use(weights)`, with `Unweighted` if there are none.
  auto with_weights(const auto& use) const {
    return frame_.weights.size() > 0 ? use(frame_.weights) : use(Unweighted{});
  }

  template <class Model>
  FormulaModel<Model> named(Model model) const {
    return named_by(learned_, std::move(model));
  }

 private:
  Training(const Cells& cells, const Formula& formula, bool intercept, Execution execution)
      : execution_(execution),
        learned_(learn(cells, Binder(formula, cells).bind(intercept, execution))),
        matrix_(learned_->layout, frame_),
        rows_(frame_) {
    if (!learned_->specification.is_structural())
      matrix_.find_patterns(learned_->specification, execution);
  }

  static bool wants_intercept(const auto& options) {
    if constexpr (requires { options.intercept; }) {
      return options.intercept;
    } else {
      return true;
    }
  }

  std::shared_ptr<const LearnedFormula> learn(const Cells& cells, Specification specification) {
    frame_ = learn_from(cells, specification, true, execution_);
    return std::make_shared<const LearnedFormula>(std::move(specification));
  }

  void adapt_splits(std::vector<Split>& splits) const {
    if (splits.empty()) return;
    check_splits(splits, frame_.table_rows);
    std::vector<Index> kept_as(static_cast<std::size_t>(frame_.table_rows), -1);
    for (Index i = 0; i < frame_.rows(); ++i) at(kept_as, frame_.place(i)) = i;
    for (Split& split : splits) {
      for (std::vector<Index>* const rows : {&split.train, &split.test}) {
        for (Index& row : *rows) row = at(kept_as, row);
        std::erase(*rows, -1);
      }
    }
  }

  Execution execution_;
  ModelFrame frame_;
  std::shared_ptr<const LearnedFormula> learned_;
  ModelMatrix matrix_;
  TargetColumns rows_;
};

/// A column for each quantile, if the model has several.
template <class Model>
using PredictionsOf =
    std::conditional_t<std::same_as<Model, QuantileModel<double>>, Matrix<double>, Vector<double>>;

/// The model's values at the rows of a frame.
template <class Model>
PredictionsOf<Model> predict_frame(const Model& model, const LearnedFormula& formula,
                                   const ModelFrame& frame, const Cells& cells) {
  const ModelMatrix x(formula.layout, frame);
  if constexpr (std::same_as<Model, QuantileModel<double>>) {
    Matrix<double> values(frame.rows(), std::ssize(model.planes()));
    for (Index k = 0; const auto& plane : model.planes())
      values.col(k++) = predict_frame(plane, formula, frame, cells);
    rearrange(values, model.quantiles());
    return values;
  } else if (frame.rows() == 0) {
    return {};
  } else if constexpr (std::derived_from<Model, LinearFunction<double>>) {
    Vector<double> values = x.values_of(affine_of(model));
    if constexpr (std::same_as<Model, LinearModel<double>>) {
      for (Index k = 0; const Index variable : formula.specification.effects)
        add_effects(*design_of(model).structure, k++, at(frame.codes, variable), values);
    }
    const bool all_finite = is_finite(values.sum());
    for (Index i = 0; i < values.size() && !all_finite; ++i) {
      if (!is_finite(values(i))) fail(cells.place(frame.place(i)), ": the prediction overflows");
    }
    return values;
  } else {
    return model.predict(x.dense());
  }
}

}  // namespace linreg::detail
