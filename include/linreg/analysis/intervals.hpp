// Intervals at new rows: for the mean response (confidence), and for one new observation
// (prediction). Each row costs columns² / 2. Limits that do not exist are NaN. They are
// infinite at a row where the prediction rests on a coefficient that the data did not determine.
#pragma once

#include <concepts>
#include <initializer_list>
#include <optional>

#include "linreg/detail/inference/models.hpp"
#include "linreg/detail/kernels/projection.hpp"
#include "linreg/detail/math/distributions.hpp"

namespace linreg {

template <std::floating_point Scalar>
struct Interval {
  Vector<Scalar> fitted;
  Vector<Scalar> lower;
  Vector<Scalar> upper;
};

/// Pass `KnownVariance{}` if the weights are 1/σ²; otherwise σ is estimated from the residuals.
using VarianceKind = std::optional<KnownVariance>;

namespace detail {

/// The inverse root with the aliases beside it, so that one projection gives a row's coordinates
/// and how far it is from each relation between the columns.
template <Deferred Double = double>
Matrix<Double> with_aliases(const DesignFactor& factor) {
  Matrix<Double> map(factor.root.rows(), factor.root.cols() + factor.aliases.cols());
  map.leftCols(factor.root.cols()) = factor.root;
  if (factor.aliases.size() > 0) map.rightCols(factor.aliases.cols()) = factor.aliases;
  return map;
}

/// A training row of leverage h breaks a relation by about √h times the norm of its noise. This
/// many times that leaves room for rows that took many more operations to compute.
inline constexpr double alias_margin = 256;

/// Makes infinite the leverage of each row that breaks a relation. `coarseness` is the ε of these
/// rows over that of the training rows.
void mark_inestimable(auto& rows, auto& leverage, const DesignFactor& factor, double coarseness) {
  for (Index k = 0; k < factor.aliases.cols(); ++k) {
    const double noise = alias_margin * coarseness * factor.aliases(factor.aliases.rows() - 1, k);
    const auto breach = rows.q(factor.root.cols() + k);
    for (Index i = 0; i < rows.rows(); ++i) {
      if (std::abs(breach(i)) > noise * std::sqrt(leverage(i))) leverage(i) = infinity;
    }
  }
}

/// `own_variance(first, count)` is what each new row adds to the variance, over σ².
template <class Model, class Element>
auto interval_at(const Model& model, const View<Element>& x, double level, VarianceKind known,
                 const auto& own_variance) {
  check_fraction(level, "level");
  const auto& fit = least_squares_of(model);
  const FitScale scale(fit);
  const double sigma = known ? 1 : scale.residual_sd;
  const bool defined = !is_nan(sigma) && !fit.factor().decayed && !fit.report().minimum_norm;
  const double reach =
      defined ? sigma * t_critical(level, known ? unlimited_df : scale.residual_df) : not_a_number;

  auto fitted = model.predict(map_of(x));
  using Scalar = typename decltype(fitted)::Scalar;
  Interval<Scalar> result{std::move(fitted), allocate<Vector<Scalar>>(x.rows, 1),
                          allocate<Vector<Scalar>>(x.rows, 1)};
  const DesignFactor& factor = fit.factor();
  const Matrix<double> map = with_aliases(factor);
  const double coarseness = std::same_as<Element, float> && !std::same_as<Scalar, float>
                                ? std::numeric_limits<float>::epsilon() / double_epsilon
                                : 1;
  with_design(model, x, nullptr, [&](const Columns& design) {
    for_projected(
        Projection({design, no_columns()}, fit.affine(), map, default_execution()),
        [&](auto& rows, Index first) {
          auto half = rows.leverage(factor.root.cols());
          mark_inestimable(rows, half, factor, coarseness);
          for (Index i = 0; i < rows.rows(); ++i) {
            if (!is_supported(model, static_cast<double>(x(first + i)))) half(i) = infinity;
          }
          half = reach * (half + own_variance(first, rows.rows())).sqrt();
          const auto centre = result.fitted.segment(first, rows.rows()).array();
          result.lower.segment(first, rows.rows()) = centre - half.template cast<Scalar>();
          result.upper.segment(first, rows.rows()) = centre + half.template cast<Scalar>();
        });
  });
  return result;
}

}  // namespace detail

/// Where the mean of y lies at each row of X.
template <LeastSquaresModel Model, DenseData Data>
auto confidence_interval(const Model& model, const Data& X, double level = 0.95,
                         VarianceKind known = std::nullopt) {
  return detail::interval_at<Model, ScalarOf<Data>>(model, detail::read_rows(X), level, known,
                                                    [](Index, Index) { return 0.0; });
}

/// Where a new y will lie at each row of X.
template <LeastSquaresModel Model, DenseData Data>
auto prediction_interval(const Model& model, const Data& X, double level = 0.95,
                         VarianceKind known = std::nullopt) {
  if (detail::least_squares_of(model).factor().weighted) {
    detail::fail(
        "the model was fitted with weights, so a prediction interval needs the new rows' weights, "
        "after X");
  }
  return detail::interval_at<Model, ScalarOf<Data>>(model, detail::read_rows(X), level, known,
                                                    [](Index, Index) { return 1.0; });
}

/// Either interval at one row, as in `prediction_interval(model, {40, 3.3})`.
template <LeastSquaresModel Model>
auto confidence_interval(const Model& model, std::initializer_list<double> row,
                         double level = 0.95) {
  return confidence_interval(model, detail::row_of(row), level);
}
template <LeastSquaresModel Model>
auto prediction_interval(const Model& model, std::initializer_list<double> row,
                         double level = 0.95) {
  return prediction_interval(model, detail::row_of(row), level);
}

/// For new rows with these weights, on the scale of the training weights.
template <LeastSquaresModel Model, DenseData Data, DenseData WData>
auto prediction_interval(const Model& model, const Data& X, const WData& weights,
                         double level = 0.95, VarianceKind known = std::nullopt) {
  const auto x = detail::read_rows(X);
  const auto w = detail::read_vector<double>(weights, "weights");
  detail::check_same_rows(x.rows, "X", w.rows, "weights");
  for (Index i = 0; i < w.rows; ++i) {
    detail::check_weight(w(i), i);
    if (w(i) == 0)
      detail::fail("weights must be positive for a prediction interval, but row ", i, " is 0");
  }
  return detail::interval_at<Model, ScalarOf<Data>>(
      model, x, level, known, [&](Index first, Index count) {
        return Eigen::ArrayXd::NullaryExpr(count,
                                           [&w, first](Index i) { return 1 / w(first + i); });
      });
}

}  // namespace linreg
