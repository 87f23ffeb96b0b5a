// A model that was fitted by a formula. It remembers the names, levels, knots, centres and imputed
// values of its training rows, and none of the rows. In any table, it finds columns by name and
// levels by label.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <memory>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "linreg/core/linear_function.hpp"
#include "linreg/detail/formula/fitting.hpp"
#include "linreg/io/table.hpp"

namespace linreg {

/// All that `Model` offers, such as `coefficients()`, `report()` or `penalty()`, but with names,
/// and with tables in place of matrices.
template <class Model>
class FormulaModel : public Model {
 public:
  /// A vector, or for several quantiles a matrix.
  using Predictions = detail::PredictionsOf<Model>;

  const Formula& formula() const { return state_->specification.formula; }
  /// Those of the coefficients, as in "educ", "race=black" or "race=black:educ".
  const std::vector<std::string>& names() const { return state_->names; }
  /// By its name, or "(Intercept)". A category of two levels needs no level in the name.
  double coefficient(std::string_view name) const {
    return name == "(Intercept)" ? this->intercept()
                                 : this->coefficients()(state_->column_named(name));
  }
  /// The labels of a category, the base first. An empty one is the level of missing values.
  const std::vector<std::string>& levels(std::string_view category) const {
    return state_->category_named(category).labels;
  }
  /// How many factors have their effects absorbed.
  Index factors() const { return std::ssize(state_->specification.effects); }
  /// The absorbed effects of a factor, in the order of its `levels`; see
  /// `StructuralModel::effects`.
  const Vector<double>& effects(std::string_view factor) const
    requires std::same_as<Model, LinearModel<double>>
  {
    const Index place = state_->effect_named(factor);
    return detail::at(detail::design_of<Model>(*this).structure->effects, place);
  }
  /// The smooth terms, with their effective degrees of freedom.
  std::vector<SmoothTerm> smooths() const
    requires std::same_as<Model, LinearModel<double>>
  {
    const auto& smoothing = detail::design_of<Model>(*this).smoothing;
    return smoothing == nullptr ? std::vector<SmoothTerm>() : smoothing->terms;
  }
  /// Those of the table's columns that the right side reads.
  std::vector<std::string> input_names() const { return state_->specification.columns_read(); }
  /// How many training rows lacked a value, or the row that a lag looks for.
  Index rows_left_out() const { return state_->specification.rows_left_out; }

  /// A prediction for each row, on the scale of the left side. With `Missing::drop`, it is NaN for
  /// a row that lacks something.
  Predictions predict(const Table& rows) const { return predict_with(rows, {}); }
  /// Likewise, where a lag looks both in `rows` and in `history`.
  Predictions predict(const Table& rows, const Table& history) const {
    return predict_with(rows, {&detail::Access::state(history), 1});
  }

  /// The same at training rows, with NaN for each that a fit leaves out.
  Predictions fitted(const Table& rows) const { return predict_with(rows, {}, Rows::training); }

  /// The left side at each row, with NaN where it is missing: what `predict` estimates.
  Vector<double> response(const Table& rows) const {
    return detail::response_in(state_->specification, detail::Access::state(rows));
  }
  /// The columns that the coefficients multiply, which a fit never stores.
  Matrix<double> matrix(const Table& rows) const {
    const detail::ModelFrame frame = frame_of(rows, {});
    return frame.spread(detail::ModelMatrix(state_->layout, frame).dense());
  }

  /// The same model, with another rule for new rows. Only one that was fitted so can impute.
  [[nodiscard]] FormulaModel with_missing(Missing rule) const {
    detail::Specification changed = state_->specification;
    FormulaOptions options = changed.options();
    if (std::exchange(options.missing, rule) != Missing::impute && rule == Missing::impute)
      detail::fail("this model has learned no values to impute");
    changed.formula = Formula(formula().text(), options);
    return {*this, std::make_shared<const detail::LearnedFormula>(std::move(changed))};
  }

  /// The same formula on just the function of a model that is more than that.
  template <std::derived_from<Model> Larger>
  explicit FormulaModel(const FormulaModel<Larger>& other)
      : Model(other), state_(detail::Access::state(other)) {
    if (!state_->specification.effects.empty())
      detail::fail("a function alone cannot hold absorbed effects");
  }

 private:
  friend struct detail::Access;

  FormulaModel(Model model, std::shared_ptr<const detail::LearnedFormula> formula)
      : Model(std::move(model)), state_(std::move(formula)) {}

  using Rows = detail::FrameReader::Rows;

  detail::ModelFrame frame_of(const Table& rows, detail::History history,
                              Rows kind = Rows::fresh) const {
    return detail::frame_of(state_->specification, detail::Access::state(rows), history, kind);
  }
  Predictions predict_with(const Table& rows, detail::History history,
                           Rows kind = Rows::fresh) const {
    const detail::ModelFrame frame = frame_of(rows, history, kind);
    return frame.spread(
        detail::predict_frame<Model>(*this, *state_, frame, detail::Access::state(rows)));
  }

  std::shared_ptr<const detail::LearnedFormula> state_;
};

/// The `names()` that a fit to this table would have, as for bounds or penalty factors.
inline std::vector<std::string> column_names(const Table& table, const Formula& formula) {
  const detail::Cells& cells = detail::Access::state(table);
  detail::Specification specification =
      detail::Binder(formula, cells).bind(true, detail::default_execution());
  detail::learn_from(cells, specification, true, detail::default_execution());
  return detail::LearnedFormula(specification.without_instruments()).names;
}

/// The model's table of coefficients, with their names.
template <class Model>
std::string to_string(const FormulaModel<Model>& model) {
  return to_string(static_cast<const Model&>(model), model.names());
}

template <class Model>
std::ostream& operator<<(std::ostream& out, const FormulaModel<Model>& model) {
  return out << to_string(model);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
