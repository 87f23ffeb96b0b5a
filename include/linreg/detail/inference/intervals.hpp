// The limits of an interval at each row, from its leverage.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <utility>

#include "linreg/detail/inference/models.hpp"
#include "linreg/detail/kernels/projection.hpp"
#include "linreg/detail/math/distributions.hpp"

namespace linreg {
template <std::floating_point Scalar>
struct Interval;
}

namespace linreg::detail {

/// The inverse root with the aliases beside it, so that one projection gives a row's coordinates
/// and how far it is from each relation between the columns.
template <Deferred Double = double>
Matrix<Double> with_aliases(const Design& design) {
  Matrix<Double> map(design.root.rows(), design.root.cols() + design.aliases.cols());
  map.leftCols(design.root.cols()) = design.root;
  if (design.aliases.size() > 0) map.rightCols(design.aliases.cols()) = design.aliases;
  return map;
}

/// A training row of leverage h breaks a relation by about √h times the norm of its noise. This
/// many times that leaves room for rows that took many more operations to compute.
inline constexpr double alias_margin = 256;

/// Makes infinite the leverage of each row that breaks a relation. `coarseness` is the ε of these
/// rows over that of the training rows.
void mark_inestimable(auto& rows, auto& leverage, const Design& design, double coarseness) {
  for (Index k = 0; k < design.aliases.cols(); ++k) {
    const double noise = alias_margin * coarseness * design.aliases(design.aliases.rows() - 1, k);
    const auto breach = rows.q(design.root.cols() + k);
    for (Index i = 0; i < rows.rows(); ++i) {
      if (std::abs(breach(i)) > noise * std::sqrt(leverage(i))) leverage(i) = infinity;
    }
  }
}

/// The interval about `fitted` at the rows of `columns`, which the fit is linear in.
/// `own_variance(first, count)` is what each of those rows adds to the variance, over σ².
template <std::floating_point Real, std::floating_point Scalar>
Interval<Scalar> interval_about(Vector<Scalar> fitted, const LinearModel<Real>& fit,
                                const Columns& columns, double level, bool known,
                                const auto& own_variance) {
  check_fraction(level, "level");
  const FitScale scale(fit);
  const Design& design = design_of(fit);
  if (design.absorbs())
    fail("intervals would need the errors of the absorbed effects, which are not known");
  const double sigma = known ? 1 : scale.residual_sd;
  const bool defined = !is_nan(sigma) && !design.decayed && !fit.report().minimum_norm;
  const double reach =
      defined ? sigma * t_critical(level, known ? unlimited_df : scale.residual_df) : not_a_number;

  Interval<Scalar> result{std::move(fitted), allocate<Vector<Scalar>>(columns.rows, 1),
                          allocate<Vector<Scalar>>(columns.rows, 1)};
  const Matrix<double> map = with_aliases(design);
  const double coarseness =
      std::same_as<Scalar, float> ? 1 : std::max(columns.epsilon / double_epsilon, 1.0);
  const StoredColumns<double> no_y = no_columns();
  const Dataset data{columns, no_y};
  for_projected(
      Projection(data, affine_of(fit), map, default_execution()),
      [&](auto& rows, Index start, Index count) {
        rows.for_blocks(start, count, [&](Index first) {
          auto half = rows.leverage(design.root.cols());
          mark_inestimable(rows, half, design, coarseness);
          half = reach * (half + own_variance(first, rows.rows())).sqrt();
          const auto centre = result.fitted.segment(first, rows.rows()).array();
          result.lower.segment(first, rows.rows()) = centre - half.template cast<Scalar>();
          result.upper.segment(first, rows.rows()) = centre + half.template cast<Scalar>();
        });
      });
  return result;
}

/// Likewise at the caller's rows.
template <class Model, class Element>
auto interval_at(const Model& model, const View<Element>& x, double level, bool known,
                 const auto& own_variance) {
  auto fitted = model.predict(map_of(x));
  using Scalar = typename decltype(fitted)::Scalar;
  Interval<Scalar> result = with_design(model, x, nullptr, [&](const Columns& columns) {
    return interval_about(std::move(fitted), least_squares_of(model), columns, level, known,
                          own_variance);
  });
  for (Index i = 0; i < x.rows; ++i) {
    if (is_supported(model, static_cast<double>(x(i))) || is_nan(result.lower(i))) continue;
    result.lower(i) = static_cast<Scalar>(-infinity);
    result.upper(i) = static_cast<Scalar>(infinity);
  }
  return result;
}

}  // namespace linreg::detail
