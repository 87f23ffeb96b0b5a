// One smooth's values and band at some points.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "linreg/detail/formula/smooths.hpp"
#include "linreg/detail/inference/models.hpp"
#include "linreg/detail/math/distributions.hpp"
#include "linreg/detail/math/norm.hpp"

namespace linreg::detail {

inline SmoothBlock smooth_named(const LearnedFormula& formula, std::string_view name) {
  std::vector<std::string> known;
  for (const SmoothBlock& block : smooth_blocks(formula)) {
    if (bare_name(known.emplace_back(block.name)) == bare_name(name)) return block;
  }
  if (known.empty()) fail("the formula has no smooth term");
  const std::string nearest = suggestion(name, known);
  fail("no smooth is named ", quoted_cell(name),
       nearest.empty() ? concat("; the first is ", printable(known[0])) : nearest);
}

/// A row for each point, and a column for each axis.
template <Deferred Double>
Matrix<Double> curve_points(const Smooth& smooth, const auto& options) {
  const bool is_surface = smooth.axes.size() > 1;
  if (options.z.size() != (is_surface ? options.x.size() : 0))
    fail(is_surface ? "a surface needs as many values of z as of x" : "a curve takes no z");
  if (options.x.size() > 0) {
    Matrix<Double> points(options.x.size(), std::ssize(smooth.axes));
    points.col(0) = options.x;
    if (is_surface) points.col(1) = options.z;
    check_finite(const_view_of(points), "the points");
    return points;
  }
  const Index count = options.points.value_or(is_surface ? 40 : 200);
  check_at_least(count, 2, "points");
  const Index inner = is_surface ? count : 1;
  check_result_size(static_cast<double>(count), static_cast<double>(inner), "the grid");
  Matrix<Double> points(count * inner, std::ssize(smooth.axes));
  for (Index j = 0; const SmoothAxis& axis : smooth.axes) {
    const std::vector<double> steps =
        even_quantiles({axis.splines.knots().front(), axis.splines.knots().back()}, count);
    for (Index i = 0; i < points.rows(); ++i)
      points(i, j) = at(steps, j == 0 ? i / inner : i % inner);
    ++j;
  }
  return points;
}

template <class Curve, Deferred Double>
Curve curve_of(const LinearModel<Double>& model, const LearnedFormula& formula,
               std::string_view name, const auto& options) {
  check_fraction(options.level, "level");
  const SmoothBlock block = smooth_named(formula, name);
  Smooth smooth = *block.basis;
  for (Index j = 0; SmoothAxis & axis : smooth.axes) axis.column = j++;
  const Matrix<Double> points = curve_points<Double>(smooth, options);
  const StoredColumns<Double> inputs(const_view_of(points), "the points");
  const View<Double> root =
      const_view_of(design_of(model).root).middle_rows(1 + block.first, smooth.width());
  const FitScale scale(model);
  const Double reach = is_nan(scale.residual_sd)
                           ? not_a_number
                           : scale.residual_sd * t_critical(options.level, scale.residual_df);

  Vector<Double> fitted(points.rows());
  Vector<Double> half(points.rows());
  const Partition runs{points.rows(), most_panel_rows};
  for (Index run = 0; run < runs.parts(); ++run) {
    const Index first = runs.first(run);
    Matrix<Double> columns(runs.size(run), smooth.width());
    smooth.evaluate({inputs, formula.layout.inputs, first, columns.rows()}, view_of(columns));
    const View<Double> x = const_view_of(columns);
    fitted.segment(first, x.rows) =
        times(x, model.coefficients().data() + block.first, one_thread());
    const Matrix<Double> q = matrix_product(x, root, one_thread());
    for (Index i = 0; i < x.rows; ++i) half(first + i) = reach * safe_norm(q.row(i));
  }
  return {points.col(0), points.cols() > 1 ? Vector<Double>(points.col(1)) : Vector<Double>(),
          fitted, fitted - half, fitted + half};
}

}  // namespace linreg::detail
