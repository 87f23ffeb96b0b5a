// Conjugate gradients on the normal equation of the standardised columns of an operator.
//
// If their least singular value is σ, the fitted values are within ‖gradient‖ / σ of the best ones.
// Each step shows the curvature along it, and the least of those stands for σ².
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>

#include "linreg/detail/iterative/dense_operator.hpp"
#include "linreg/detail/math/conjugate_directions.hpp"
#include "linreg/detail/moments/correlations.hpp"

namespace linreg::detail {

/// The standardised problem: its gradient at β, and its Hessian times a direction.
template <std::floating_point Real, class Operator>
class StandardProblem {
 public:
  StandardProblem(const Operator& x, const OperatorSetting<Real>& setting, double penalty,
                  bool standardize)
      : x_(x),
        share_(1 / static_cast<Real>(setting.total_weight)),
        intercept_(setting.centred),
        units_(x.spread.sd.size()) {
    const ColumnSpread<Real> y = column_spread<Real>(setting.y_column, setting.weight_column,
                                                     setting.centred, setting.execution);

    units_.centre << x.spread.mean, y.mean;
    units_.sd << x.spread.sd, (y.sd(0) > 0 ? y.sd(0) : 1);
    // Dividing by the root of each diagonal element keeps a large penalty from slowing things down.
    const Vector<Real> ridge =
        static_cast<Real>(penalty) * units_.penalty_units(standardize).cwiseAbs2();
    balance_ = (1 + ridge.array()).rsqrt();
    to_slopes_ = (x.spread.sd.array() > 0).select(balance_.cwiseQuotient(x.spread.sd), 0);
    ridge_ = ridge.cwiseProduct(balance_.cwiseAbs2());
  }

  Index size() const { return ridge_.size(); }

  Vector<Real> hessian_times(const Vector<Real>& direction) const {
    return products(x_.pass(to_slopes_.cwiseProduct(direction), 0, false), 1) +
           ridge_.cwiseProduct(direction);
  }

  Vector<Real> gradient(const Vector<Real>& beta) {
    const SweepTotals<Real> totals =
        x_.pass(to_slopes_.cwiseProduct(beta) * units_.y_sd(), units_.centre(size()), true);
    // The means are rounded, so the residuals' own mean belongs to the intercept.
    if (intercept_) units_.offset(size()) = -totals.sum * share_;
    return products(totals, units_.y_sd()) + ridge_.cwiseProduct(beta);
  }

  /// For the β whose gradient was taken last.
  Affine<Real> function_of(const Vector<Real>& beta) const {
    return units_.function_of(beta.cwiseProduct(balance_));
  }

 private:
  Vector<Real> products(const SweepTotals<Real>& totals, Real unit) const {
    return to_slopes_.cwiseProduct(Eigen::Map<const Vector<Real>>(totals.gradient.data(), size())) *
           (share_ / unit);
  }

  const Operator& x_;
  Real share_;
  bool intercept_;
  Units<Real> units_;
  Vector<Real> balance_;  ///< from this problem's variables to standardised coefficients
  Vector<Real> to_slopes_;
  Vector<Real> ridge_;
};

template <std::floating_point Real>
struct IterativeSolution {
  Affine<Real> function;
  Index iterations;
  bool within_tolerance;
  bool at_rounding;  ///< whether the gradient can fall no further
  double error;      ///< the estimated error of the fitted values, over the SD of y
};

template <std::floating_point Real, class Operator>
IterativeSolution<Real> conjugate_gradients(StandardProblem<Real, Operator> problem,
                                            double tolerance, Index limit) {
  constexpr Real gradient_rounding = 2e-15;  // of the terms that cancel in it

  Vector<Real> beta = Vector<Real>::Zero(problem.size());
  Vector<Real> gradient = problem.gradient(beta);
  const Real wanted = static_cast<Real>(tolerance) * gradient.norm();
  Real sigma = 1;
  const auto floor = [&] { return gradient_rounding * (1 + beta.norm()); };
  const auto is_small = [&] {
    if (!is_finite(gradient.norm()))
      fail<NotConverged>("the iterative fit overflowed; rescale X and y");
    return gradient.norm() <= std::max(wanted * sigma, floor());
  };
  const auto hessian = [&](const Vector<Real>& v) { return problem.hessian_times(v); };

  // The steps only update the gradient, so it is taken from the data before it is believed.
  Index iterations = 0;
  bool stalled = false;
  while (!is_small() && !stalled && iterations < limit) {
    const Real before = gradient.norm();
    ConjugateDirections<Real> directions(1);
    for (; !is_small() && iterations < limit; ++iterations) {
      const auto step = directions.step(gradient, gradient, hessian);
      if (!step) break;
      beta += step->change;
      gradient += step->gradient_change;
      const Real curvature = step->change.dot(step->gradient_change) / step->change.squaredNorm();
      if (curvature > 0) sigma = std::min(sigma, std::sqrt(curvature));
    }
    gradient = problem.gradient(beta);
    // A whole run that gains nothing has met the rounding error of the gradient itself.
    stalled = iterations < limit && gradient.norm() > before / 2;
  }
  const Real size = std::max(gradient.norm(), floor());
  return {problem.function_of(beta), iterations, size <= wanted * sigma,
          stalled || gradient.norm() <= floor(), static_cast<double>(size / sigma)};
}

}  // namespace linreg::detail
