// `fit_smooth`: one smooth of one column.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <numbers>
#include <optional>
#include <utility>
#include <vector>

#include "linreg/detail/math/distributions.hpp"
#include "linreg/detail/smooth/smooth_fit.hpp"

namespace linreg::detail {

inline const InputNames& just_x() {
  static const InputNames names{"x"};
  return names;
}

/// Those of a smooth at each x, computed on demand.
template <Deferred Double = double>
class SmoothColumns final : public Columns {
 public:
  SmoothColumns(const Columns& x, const Smooth& basis)
      : Columns(x.rows, basis.width(), "the smooth's basis", double_epsilon),
        x_(x),
        basis_(basis) {}

  void read(const Block& block, double* out, Index stride) const override {
    const Matrix<Double> values = evaluate(block);
    StoredColumns<Double>(const_view_of(values), name)
        .read({0, block.rows, block.first_col, block.cols}, out, stride);
  }
  void gather(const Block& block, const Transform& transform, const Panel& panel,
              Index first_col) const override {
    const Matrix<Double> values = evaluate(block);
    detail::gather(const_view_of(values).middle_cols(block.first_col, block.cols), transform, panel,
                   first_col);
  }

 private:
  Matrix<Double> evaluate(const Block& block) const {
    Vector<Double> x(block.rows);
    x_.read({block.first, block.rows, 0, 1, block.step}, x.data(), 1);
    Matrix<Double> values(block.rows, cols);
    basis_.evaluate({StoredColumns<Double>(const_view_of(x), "x"), just_x(), 0, block.rows},
                    view_of(values));
    return values;
  }

  const Columns& x_;
  const Smooth& basis_;
};

/// The state of a `SmoothModel`.
template <Deferred Double>
class SmoothingSpline {
 public:
  SmoothingSpline(Smooth smooth, LinearModel<Double> model)
      : basis(std::move(smooth)), in_basis(std::move(model)), coefficients_(1 + basis.width()) {
    const Affine<Double>& function = affine_of(in_basis);
    // The first B-spline has no column, so its coefficient is the value where the others are zero.
    Double first = 0;
    for (Index j = 0; j < basis.width(); ++j)
      first -= function.slopes()(j) * (detail::at(basis.means, j) + function.centre()(j));
    coefficients_.fill(first);
    coefficients_.tail(basis.width()) += function.slopes();
  }

  Smooth basis;
  LinearModel<Double> in_basis;

  /// `row` is for errors.
  template <std::floating_point Scalar>
  Scalar at(Double x, Index row = 0) const {
    if (!is_finite(x)) fail_on_value(x, "x", row, 0);
    const auto [splines, values] = basis.axes[0].values_at(x);
    Double sum = 0;
    for (std::size_t k = 0; k < BSplines::order; ++k) sum += values[k] * coefficients_(splines[k]);
    const auto value = static_cast<Scalar>(affine_of(in_basis).at_centre + sum);
    if (!is_finite(value)) fail("the prediction at row ", row, " overflows");
    return value;
  }
  template <std::floating_point Scalar, std::floating_point Element>
  Vector<Scalar> at(const View<Element>& x) const {
    auto result = allocate<Vector<Scalar>>(x.rows, 1);
    for_rows(default_execution(), x.rows, Smooth::cost_of_row, [&](Index first, Index count) {
      for (Index i = first; i < first + count; ++i)
        result(i) = at<Scalar>(static_cast<Double>(x(i)), i);
    });
    return result;
  }

 private:
  Vector<Double> coefficients_;  ///< of the B-splines, less the level
};

/// The rows of positive weight, in doubles. The others must not move the knots.
template <Deferred Double>
struct WeighedRows {
  WeighedRows(const Dataset& data, Execution execution)
      : x(values_of<Double>(data.x)), y(values_of<Double>(data.y)) {
    if (data.weights != nullptr) weights = values_of<Double>(*data.weights);
    if (!is_finite(x.sum() + y.sum() + weights.sum()) || (weights.array() < 0).any())
      check_values(data);
    if ((weights.array() > 0).all()) return;
    std::vector<Index> kept;
    for (Index i = 0; i < weights.size(); ++i) {
      if (weights(i) > 0) kept.push_back(i);
    }
    check_some_weight(static_cast<double>(kept.size()));
    for (Vector<Double>* const values : {&x, &y, &weights})
      *values = take_rows<Vector<Double>>(const_view_of(*values), kept, execution);
  }

  Vector<Double> x;
  Vector<Double> y;
  Vector<Double> weights;
};

/// Whether the curve misses a pattern that is finer than its knots. An F test asks whether the
/// residuals' means differ between parts of its pieces. On too few rows for that to tell, it is
/// enough that the curve uses most of its columns.
template <Deferred Double>
bool needs_more_knots(const SmoothingSpline<Double>& curve, const WeighedRows<Double>& rows,
                      Execution execution) {
  constexpr double crowded = 0.8;
  constexpr double significant = 1e-6;
  constexpr Index parts = 6;
  const double used = design_of(curve.in_basis).smoothing->effective_df;
  const BSplines& splines = curve.basis.axes[0].splines;
  constexpr Index rows_to_test = 4 * parts;  // in each piece
  if (rows.x.size() < rows_to_test * splines.size() &&
      used > crowded * static_cast<double>(splines.size()))
    return true;
  const double norm = variation_of(curve.in_basis).residual;
  if (norm == 0) return false;

  const double unit = rows.weights.size() > 0 ? rows.weights.maxCoeff() : 1;
  const double scale = std::sqrt(unit) / norm;
  // For each part, its weight and its weighted sum of residuals.
  const Matrix<Double> sums =
      for_rows(execution, rows.x.size(), Smooth::cost_of_row, [&](Index first, Index count) {
        Matrix<Double> own = Matrix<Double>::Zero(2, parts * splines.size());
        for (Index i = first; i < first + count; ++i) {
          const auto [piece, share] = splines.locate(curve.basis.axes[0].ties.snap(rows.x(i)));
          // The offset keeps evenly spaced x off the borders, where rounding would choose.
          const Index part =
              std::clamp<Index>(static_cast<Index>((static_cast<double>(piece) + share) * parts +
                                                   1 / std::numbers::pi),
                                0, own.cols() - 1);
          const double weight = rows.weights.size() > 0 ? rows.weights(i) / unit : 1;
          own(0, part) += weight;
          own(1, part) += weight * (rows.y(i) - curve.template at<Double>(rows.x(i))) * scale;
        }
        return own;
      });
  const auto filled = static_cast<double>((sums.row(0).array() > 0).count());
  const double between =
      (sums.row(0).array() > 0).select(sums.row(1).array().square() / sums.row(0).array(), 0).sum();
  const double between_df = filled - used;
  const double within_df = static_cast<double>(rows.x.size()) - filled;
  if (between_df < 1 || within_df < 1) return false;
  return between >= 1 || f_tail<Double>(between / between_df / ((1 - between) / within_df),
                                        between_df, within_df) < significant;
}

template <Deferred Double>
SmoothingSpline<Double> smooth_of_rows(const Dataset& data, const auto& options) {
  check_columns(data.predictors, "x", 1);
  const Execution execution = execution_with(options.threads);
  const WeighedRows<Double> rows(data, execution);
  StoredColumns<Double> x(const_view_of(rows.x), "x");
  x.epsilon = column_epsilons(data)[1];
  const StoredColumns<Double> y(const_view_of(rows.y), "y");
  const StoredColumns<Double> weights(const_view_of(rows.weights), "weights");

  constexpr Index most_doubled = 160;
  for (Index knots = options.knots.value_or(SmoothAxis::usual_knots);; knots *= 2) {
    Smooth basis{{{0, knots, options.period}}};
    basis.check(just_x());
    basis.learn<Double>({x, just_x(), 0, x.rows, execution});
    const SmoothColumns<Double> columns(x, basis);
    Solution solution =
        SmoothFit<Double>({{basis.label(just_x()), 0, &basis}}, columns.cols, true, execution)
            .solve({columns, y, weights.rows > 0 ? &weights : nullptr});
    const bool is_last = options.knots || knots >= most_doubled || 1 + columns.cols < knots;
    SmoothingSpline<Double> curve(std::move(basis), model_of<Double, 1>(std::move(solution)));
    if (is_last || !needs_more_knots(curve, rows, execution)) return curve;
  }
}

}  // namespace linreg::detail
