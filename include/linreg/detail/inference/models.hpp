// What the statistics need of a model, whether it is linear, a curve or a pipeline.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <string>
#include <utility>
#include <vector>

#include "linreg/core/linear_model.hpp"
#include "linreg/core/names.hpp"
#include "linreg/detail/data/with_dataset.hpp"
#include "linreg/preprocessing/pipeline.hpp"
#include "linreg/solvers/polynomial_model.hpp"
#include "linreg/solvers/smooth.hpp"

namespace linreg::detail {

template <std::floating_point Scalar>
const LinearModel<Scalar>& least_squares_of(const LinearModel<Scalar>& model) {
  return model;
}
template <std::floating_point Scalar>
const LinearModel<Work<Scalar>>& least_squares_of(const PolynomialModel<Scalar>& curve) {
  return Access::state(curve).in_basis;
}
template <std::floating_point Scalar>
const LinearModel<Scalar>& least_squares_of(const Pipeline<LinearModel<Scalar>>& pipeline) {
  return pipeline.model();
}

template <std::floating_point Scalar>
const auto& least_squares_of(const SmoothModel<Scalar>& curve) {
  return Access::state(curve).in_basis;
}

/// Calls `use(columns)` with the columns that the model is linear in, at the caller's rows.
template <std::floating_point Scalar, class Element>
auto with_design(const LinearModel<Scalar>& model, const View<Element>& x,
                 const Columns* /*weights*/, const auto& use) {
  check_columns(x.cols, "X", model.columns());
  return use(StoredColumns<Element>(x, "X"));
}
template <std::floating_point Scalar, class Element>
auto with_design(const PolynomialModel<Scalar>& curve, const View<Element>& x,
                 const Columns* weights, const auto& use) {
  check_columns(x.cols, "x", 1);
  check_finite(x, "x");
  return use(NewtonColumns(StoredColumns<Element>(x, "x"), Access::state(curve).basis, weights));
}
template <std::floating_point Scalar, class Element>
auto with_design(const Pipeline<LinearModel<Scalar>>& pipeline, const View<Element>& x,
                 const Columns* weights, const auto& use) {
  const Matrix<Element> features = pipeline.features().transform(map_of(x));
  return with_design(pipeline.model(), view_of(features), weights, use);
}

template <std::floating_point Scalar, class Element>
auto with_design(const SmoothModel<Scalar>& curve, const View<Element>& x,
                 const Columns* /*weights*/, const auto& use) {
  check_columns(x.cols, "x", 1);
  return use(SmoothColumns<Always<double, Scalar>>(StoredColumns<Element>(x, "x"),
                                                   Access::state(curve).basis));
}

/// False at an x between the too few points of a polynomial, where the curve could be anything.
template <std::floating_point Scalar>
bool is_supported(const PolynomialModel<Scalar>& curve, double x) {
  return Access::state(curve).support.values.empty() || Access::state(curve).support.find(x) >= 0;
}
bool is_supported(const auto& /*model*/, double /*x*/) { return true; }

/// The parameters as the caller knows them, the intercept first.
struct Parameters {
  std::vector<std::string> names;
  Vector<double> estimates;
  Matrix<double>
      root;  ///< a row for each, whose products are the covariance over σ²; zeros if dropped
  std::vector<Index> dropped;  ///< among the parameters
};

template <std::floating_point Scalar>
Parameters parameters_of(const LinearModel<Scalar>& model, const Names& names) {
  const Index p = model.columns();
  const Index first = design_of(model).intercept ? 1 : 0;
  const Matrix<double>& root = design_of(model).root;
  Parameters result{
      names_for(p, names), Vector<double>(first + p), Matrix<double>(first + p, root.cols()), {}};
  for (const Index j : model.report().dropped) result.dropped.push_back(first + j);
  result.estimates.tail(p) = model.coefficients().template cast<double>();
  if (root.size() > 0) result.root.bottomRows(p) = root.middleRows(1, p);
  if (first == 0) return result;
  result.names.insert(result.names.begin(), "(Intercept)");
  result.estimates(0) = static_cast<double>(model.intercept());
  if (root.size() > 0) result.root.row(0) = root.row(p + 1);
  return result;
}

template <std::floating_point Scalar>
Parameters parameters_of(const PolynomialModel<Scalar>& curve, const Names& names) {
  const Names powers = power_names(curve.degree(), names);
  Parameters result = parameters_of(Access::state(curve).in_basis, powers);
  const Index count = result.estimates.size();
  result.estimates = curve.coefficients().tail(count).template cast<double>();
  for (Index k = 0; k < result.root.cols(); ++k) {
    std::vector<DoubleWord> column(static_cast<std::size_t>(curve.degree() + 1));
    std::copy_n(&result.root(0, k), count, column.end() - count);
    column = to_powers(Access::state(curve).basis, std::move(column));
    std::transform(column.end() - count, column.end(), &result.root(0, k),
                   [](DoubleWord c) { return c.high; });
  }
  return result;
}

template <std::floating_point Scalar>
Parameters parameters_of(const Pipeline<LinearModel<Scalar>>& pipeline, const Names& names) {
  return parameters_of(pipeline.model(),
                       names.empty() ? Names(pipeline.features().names()) : names);
}

template <std::floating_point Scalar>
Parameters parameters_of(const SmoothModel<Scalar>& curve, const Names& names) {
  const Smooth& basis = Access::state(curve).basis;
  const InputNames input = names.empty() ? just_x() : names_for(1, names);
  std::vector<std::string> columns;
  for (Index k = 0; k < basis.width(); ++k) columns.push_back(basis.name(k, input));
  return parameters_of(Access::state(curve).in_basis, columns);
}

/// With smooth terms, the effective number.
inline double count_parameters(const Design& design, Index rank) {
  if (design.smoothing != nullptr) return design.smoothing->effective_df;
  if (design.absorbs()) return static_cast<double>(rank + design.structure->absorbed());
  return static_cast<double>(rank + (design.intercept ? 1 : 0));
}

/// For statistics that hold only without a penalty.
inline void check_unpenalized(const Design& design) {
  if (design.smoothing != nullptr)
    fail(
        "this statistic is only for fits without smooth terms; use spline(x, count) in their "
        "place");
}

/// The sizes and sums of a fit, and what follows from them alone.
struct FitScale {
  double rows;
  double parameters;
  double residual_df;  ///< NaN after `decay`
  double residual_sd;  ///< NaN with no degrees of freedom

  template <std::floating_point Scalar>
  explicit FitScale(const LinearModel<Scalar>& model)
      : rows(design_of(model).weights.rows),
        parameters(count_parameters(design_of(model), model.report().rank)),
        residual_df(design_of(model).decayed ? not_a_number : rows - parameters),
        residual_sd(!design_of(model).decayed && rows > parameters
                        ? variation_of(model).residual / std::sqrt(rows - parameters)
                        : not_a_number) {}
};

/// What a pass over the rows finds of their residuals, which shows whether they are the fit's own.
struct ResidualTally {
  double squares = 0;  ///< of the residuals times `unit_of(model)`
  double weight = 0;

  template <std::floating_point Scalar>
  static double unit_of(const LinearModel<Scalar>& model) {
    return normalizer(std::hypot(variation_of(model).residual, variation_of(model).explained));
  }
  void add(auto& rows, double unit) {
    squares += (rows.residual() * unit).square().sum();
    weight += rows.root_weight().square().sum();
  }
  void operator+=(const ResidualTally& other) {
    squares += other.squares;
    weight += other.weight;
  }

  template <std::floating_point Scalar>
  void check_against(const LinearModel<Scalar>& model) const {
    const auto& function = affine_of(model);
    const auto terms =
        static_cast<double>(std::abs(function.at_centre) +
                            function.slopes().cwiseProduct(function.centre()).cwiseAbs().sum());
    const double unit = unit_of(model);
    // Far above what rounding the rows, and summing their terms in doubles, can do.
    constexpr double rounding = 1e-12;
    constexpr double least_difference = 1e-4;  // less cannot change a statistic noticeably
    const double noise =
        rounding * (model.report().condition * static_cast<double>(model.columns()) +
                    terms * unit * std::sqrt(weight));
    const double own = variation_of(model).residual * unit;
    if (is_finite(squares) && std::abs(std::sqrt(squares) - own) <= least_difference * own + noise)
      return;
    fail("these rows leave residuals of norm ", number_text(std::sqrt(squares) / unit, 6),
         ", but the fit's have ", number_text(variation_of(model).residual, 6),
         "; pass the data and the weights that the model was fitted to");
  }
};

/// Whether the model has statistics of its rows, and `rows` of positive weight can be those.
inline void check_training_rows(const Design& design, Index rows) {
  if (design.structure != nullptr)
    fail("this statistic is only for fits without absorbed effects or instruments");
  check_unpenalized(design);
  if (design.decayed) fail("these statistics do not exist for moments that have decayed");
  if (design.root.size() == 0)
    fail("these statistics need unique coefficients, which a minimum-norm fit lacks");
  if (static_cast<double>(rows) != design.weights.rows) {
    fail("the model was fitted to ", design.weights.rows, " rows, but this data has ", rows,
         "; pass the training data");
  }
}

/// Calls `use(dataset)` on the model's training data, after checking that it can be that.
template <class Model, class XData, class YData, class WData>
auto with_training_data(const Model& model, const XData& X, const YData& y, const WData& weights,
                        const auto& use) {
  const Design& design = design_of(least_squares_of(model));
  if (design.weighted && !DenseData<WData>)
    fail("the model was fitted with weights; pass them again, after y");
  const auto x = read_columns(X);
  return with_dataset(map_of(x), y, weights, [&](const Dataset& raw) {
    check_one_target(raw.y.cols);
    check_training_rows(design,
                        raw.weights == nullptr
                            ? raw.rows
                            : (relative_weights(raw.weights, raw.rows).array() > 0).count());
    return with_design(model, x, raw.weights, [&](const Columns& columns) {
      return use(Dataset{columns, raw.y, raw.weights});
    });
  });
}

}  // namespace linreg::detail
