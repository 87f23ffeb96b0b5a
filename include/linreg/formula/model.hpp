// A model that was fitted by a formula. It remembers the names, levels, knots, centres and imputed
// values of its training rows, and none of the rows. In any table, it finds columns by name and
// levels by label.
#pragma once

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
  /// How many training rows lacked a value, or the row that a lag looks for.
  Index rows_left_out() const { return state_->specification.rows_left_out; }

  /// A prediction for each row, on the scale of the left side. With `Missing::drop`, it is NaN for
  /// a row that lacks something.
  Vector<double> predict(const Table& rows) const { return predict_with(rows, {}); }
  /// Likewise, where a lag looks both in `rows` and in `history`.
  Vector<double> predict(const Table& rows, const Table& history) const {
    return predict_with(rows, {&detail::Access::state(history), 1});
  }

  /// The left side at each row, with NaN where it is missing: what `predict` estimates.
  Vector<double> response(const Table& rows) const {
    return detail::response_in(state_->specification, detail::Access::state(rows));
  }
  /// The columns that the coefficients multiply, which a fit never stores.
  Matrix<double> matrix(const Table& rows) const {
    const detail::ModelFrame frame = frame_of(rows, {});
    return frame.spread(detail::ModelMatrix(state_->layout, frame).dense());
  }

 private:
  friend struct detail::Access;

  FormulaModel(Model model, std::shared_ptr<const detail::LearnedFormula> formula)
      : Model(std::move(model)), state_(std::move(formula)) {}

  detail::ModelFrame frame_of(const Table& rows, detail::History history) const {
    return detail::frame_of(state_->specification, detail::Access::state(rows), history,
                            detail::FrameReader::Rows::fresh);
  }
  Vector<double> predict_with(const Table& rows, detail::History history) const {
    const detail::ModelFrame frame = frame_of(rows, history);
    return frame.spread(detail::predict_frame<Model>(
        *this, detail::ModelMatrix(state_->layout, frame), frame, detail::Access::state(rows)));
  }

  std::shared_ptr<const detail::LearnedFormula> state_;
};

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
