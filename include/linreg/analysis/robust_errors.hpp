// Summaries with sandwich standard errors, which hold when the variance differs between rows, or
// rows are correlated. One pass over the training data, with nothing of size rows × rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "linreg/analysis/summary.hpp"
#include "linreg/detail/inference/sandwich.hpp"
#include "linreg/detail/least_squares/elimination.hpp"

namespace linreg {
namespace detail {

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
  note_undefined(s, unmeasured, "has scores that are all zero");

  if (s.model_df > 0) {
    s.f_statistic = wald_statistic(meat, unit, zero, s);
    if (is_nan(s.f_statistic))
      s.notes.emplace_back(
          "The slopes' robust covariance is singular or undefined, so the F test is undefined.");
  }
  add_errors(s, scales, shape);
}

}  // namespace detail

/// `HC0` to `HC3`, `NeweyWest` or `Clustered`.
template <class Kind>
concept RobustErrors = requires(const detail::Sandwich& sandwich, const Kind& kind) {
  detail::meat_of<double>(sandwich, kind);
};

/// The summary with robust standard errors. X, y and the weights are those of the fit.
template <LeastSquaresModel Model, DenseData XData, DenseData YData, detail::OptionalWeights WData,
          RobustErrors Kind>
Summary summarize(const Model& model, const XData& X, const YData& y, const WData& weights,
                  const Kind& kind, const SummaryOptions& options = {}) {
  const auto& fit = detail::least_squares_of(model);
  const detail::Parameters parameters = detail::parameters_of(model, options.names);
  Summary s = detail::describe_fit(fit, parameters, options.level, false);
  const double unit = detail::normalizer(fit.variation().residual);
  const detail::Meat<double> meat =
      detail::with_training_data(model, X, y, weights, [&](const detail::Dataset& data) {
        return detail::meat_of<double>(
            {detail::Projection(data, fit.affine(), fit.factor().root, detail::default_execution()),
             detail::FitScale(fit), unit, detail::ResidualTally::unit_of(fit), s},
            kind);
      });

  meat.residuals.check_against(fit);
  detail::add_robust_errors(s, parameters.root, meat, unit, fit.variation());
  return s;
}

template <LeastSquaresModel Model, DenseData XData, DenseData YData, RobustErrors Kind>
Summary summarize(const Model& model, const XData& X, const YData& y, const Kind& kind,
                  const SummaryOptions& options = {}) {
  return summarize(model, X, y, detail::Unweighted{}, kind, options);
}

// These give common mistakes one line of explanation, in place of a list of candidates.

template <LeastSquaresModel Model, RobustErrors Kind>
Summary summarize(const Model& /*model*/, const Kind& /*kind*/) {
  static_assert(!RobustErrors<Kind>,
                "robust errors need the training data: summarize(model, X, y, kind)");
  return {};
}

template <class Model>
  requires(!LeastSquaresModel<Model> && requires(const Model& model) { model.predict(0.0); })
Summary summarize(const Model& /*model*/, const auto&... /*rest*/) {
  static_assert(LeastSquaresModel<Model>, "only unpenalised least squares has these statistics");
  return {};
}

}  // namespace linreg
