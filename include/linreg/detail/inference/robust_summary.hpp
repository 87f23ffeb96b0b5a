// From the meat of a sandwich to the errors, the F test, and the notes on those that are undefined.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>

#include <span>
#include <vector>

#include "linreg/detail/inference/sandwich.hpp"
#include "linreg/detail/inference/summary.hpp"
#include "linreg/detail/least_squares/elimination.hpp"

namespace linreg::detail {

/// A sum of squared scores is rounding error below this share of the others.
inline constexpr double least_variance_share = 1e-14;
/// A parameter rests on an isolated direction if more than this share of its root lies along it.
inline constexpr double least_resting_share = 1e-7;

/// The variance, in the meat's units, that cannot be told from zero. `total` and `residual` are the
/// norms of y's variation and of the residuals in those units.
template <Deferred Double>
double zero_variance(const Meat<Double>& meat, double total, double residual, double rows) {
  const double rounding = roundings * double_epsilon * total;
  const double ordinary = std::max(meat.products.diagonal().maxCoeff(), residual * residual / rows);
  return least_variance_share * ordinary + rounding * rounding / rows;
}

/// Wald's F. All slopes are zero just if all effects are, the intercept's aside.
template <Deferred Double>
double wald_statistic(const Meat<Double>& meat, double unit, double zero, const Summary& s) {
  if (!meat.isolated.empty()) return not_a_number;
  const Index size = meat.effects.size();
  WordMatrix bordered(size + 1, size + 1, false);
  for (Index i = 0; i < size; ++i) {
    for (Index j = i; j < size; ++j) bordered.set(i, j, meat.products(i, j));
    bordered.set(i, size, meat.effects(i) * unit);
  }
  const Buffer<> noise(size + 1, std::sqrt(zero));
  const Elimination<Double> elimination(bordered, 1, size, noise.data(), default_execution());
  double rank = 0;
  for (Index i = 0; i < size; ++i) rank += elimination.is_pivot(i) ? 1 : 0;
  return rank == s.model_df ? -elimination.residual_square(size) / rank : not_a_number;
}

/// A note on each of some parameters, or if they are many on the first few.
inline void note_undefined(Summary& s, const std::vector<Index>& parameters, const char* reason) {
  constexpr Index most_named = 5;
  const Index named = std::min(std::ssize(parameters), most_named);
  for (const Index j : std::span(parameters.data(), static_cast<std::size_t>(named))) {
    s.notes.push_back(concat(s.names[static_cast<std::size_t>(j)], " ", reason,
                             ", so its robust error is undefined."));
  }
  if (std::ssize(parameters) > named)
    s.notes.push_back(concat("The same holds for ", std::ssize(parameters) - named, " more."));
}

/// Fills in the errors and the F test. A variance that the residuals cannot measure is undefined,
/// not small: it would otherwise pass for certainty.
template <Deferred Double>
void add_robust_errors(Summary& s, const Matrix<Double>& inverse_root, const Meat<Double>& meat,
                       double unit, const Variation& variation) {
  const Execution execution = default_execution();
  const UnitRoot<Double> root(inverse_root);
  const View<Double> rows = view_of(root.rows);
  const Matrix<Double> half = matrix_product(rows, view_of(meat.products), execution);
  const Matrix<Double> shape = matrix_product(view_of(half), rows.transposed(), execution);
  if (is_nan(s.residual_sd) || s.residual_sd == 0)
    return add_errors<Double>(s, s.residual_sd * root.lengths, shape);

  const double zero =
      zero_variance(meat, std::hypot(variation.residual, variation.explained) * unit,
                    variation.residual * unit, static_cast<double>(s.rows));
  Vector<Double> resting = Vector<Double>::Zero(rows.rows);
  for (const Vector<Double>& direction : meat.isolated)
    resting = resting.cwiseMax((root.rows * direction).cwiseAbs());

  Vector<Double> scales = root.lengths / unit;
  std::vector<Index> isolated;
  std::vector<Index> unmeasured;
  for (Index j = 0; j < scales.size(); ++j) {
    const bool rests = resting(j) > least_resting_share;
    if (is_nan(scales(j)) || (!rests && shape(j, j) > zero)) continue;
    (rests ? isolated : unmeasured).push_back(j);
    scales(j) = not_a_number;
  }
  note_undefined(s, isolated, meat.isolation);
  note_undefined(s, unmeasured, meat.emptiness);

  if (s.model_df > 0) {
    s.f_statistic = wald_statistic(meat, unit, zero, s);
    if (is_nan(s.f_statistic))
      s.notes.emplace_back(
          "The slopes' robust covariance is singular or undefined, so the F test is undefined.");
  }
  add_errors(s, scales, shape);
}

/// `data` holds the columns that the model is linear in, at its training rows. The
/// small-sample factor does not count `free_parameters`.
template <class Model>
Summary robust_summary(const Model& model, const Dataset& data, const auto& kind,
                       const std::same_as<SummaryOptions> auto& options,
                       Index free_parameters = 0) {
  const auto& fit = least_squares_of(model);
  const Parameters parameters = parameters_of(model, options.names);
  Summary s = describe_fit(fit, parameters, options.level, false);
  const double unit = normalizer(variation_of(fit).residual);
  const Projection projection(data, affine_of(fit), design_of(fit).root, default_execution());
  FitScale scale(fit);
  scale.residual_df += static_cast<double>(free_parameters);
  const Meat<double> meat =
      meat_of<double>({projection, scale, unit, ResidualTally::unit_of(fit), s}, kind);
  meat.residuals.check_against(fit);
  add_robust_errors(s, parameters.root, meat, unit, variation_of(fit));
  return s;
}

}  // namespace linreg::detail
