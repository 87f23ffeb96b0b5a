// Summaries with sandwich standard errors, which hold when the variance differs between rows, or
// rows are correlated. One pass over the training data, with nothing of size rows × rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "linreg/analysis/sandwich.hpp"
#include "linreg/analysis/summary.hpp"
#include "linreg/numeric/elimination.hpp"

namespace linreg {
namespace detail {

/// Wald's F. All slopes are zero just if all effects are, the intercept's aside.
template <class Real>
double wald_statistic(const Meat<Real>& meat, Real unit, const Summary& s) {
  const Index size = meat.effects.size();
  WordMatrix bordered(size + 1, size + 1, false);
  Buffer<> noise(size + 1, 0.0);
  for (Index i = 0; i < size; ++i) {
    for (Index j = i; j < size; ++j) bordered.set(i, j, meat.products(i, j));
    bordered.set(i, size, meat.effects(i) * unit);
    noise[i] = 1e-7 * std::sqrt(meat.products(i, i));
  }
  const Elimination<Real> elimination(bordered, 1, size, noise.data(), default_execution());
  double rank = 0;
  for (Index i = 0; i < size; ++i) rank += elimination.is_pivot(i) ? 1 : 0;
  return rank == s.model_df && meat.isolated.empty() ? -elimination.residual_square(size) / rank
                                                     : not_a_number;
}

/// The parameters that some row of leverage 1 has a say in.
template <class Real>
std::vector<Index> resting_on(const std::vector<Vector<Real>>& isolated, const Matrix<Real>& root) {
  std::vector<Index> parameters;
  for (Index j = 0; j < root.rows() && !isolated.empty(); ++j) {
    const Real negligible = 1e-7 * root.row(j).stableNorm();
    if (std::ranges::any_of(isolated, [&](const Vector<Real>& q) {
          return std::abs(root.row(j).dot(q)) > negligible;
        }))
      parameters.push_back(j);
  }
  return parameters;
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
  const std::vector<Index> undefined = detail::resting_on(meat.isolated, parameters.root);
  const bool has_residuals = !detail::is_nan(s.residual_sd) && s.residual_sd > 0;
  for (std::size_t k = 0; k < undefined.size() && has_residuals; ++k) {
    s.notes.push_back(detail::concat(s.names[static_cast<std::size_t>(undefined[k])],
                                     " rests on a row with leverage 1, so its ", s.errors,
                                     " error is undefined."));
  }
  if (has_residuals && s.model_df > 0) {
    s.f_statistic = detail::wald_statistic(meat, unit, s);
    if (detail::is_nan(s.f_statistic))
      s.notes.emplace_back(
          "The slopes' robust covariance is singular or undefined, so the F test is undefined.");
  }
  detail::add_errors<double>(s, parameters.root, has_residuals ? 1 / unit : s.residual_sd,
                             meat.products, undefined);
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
