// The elastic net with far more non-zeros than rows, by Newton's method on the residuals.
//
// At the optimum βⱼ = shrink(zⱼᵀr, l1ⱼ) / l2ⱼ and r = y − Zβ. That is the minimum of a convex,
// piecewise quadratic function of r, with the Hessian I + Σ zⱼzⱼᵀ / l2ⱼ over the non-zeros: rows³
// for a step, however many those are. A column with no penalty is a constraint zⱼᵀr = 0.
#pragma once

#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "linreg/detail/least_squares/symmetric_solver.hpp"
#include "linreg/detail/math/roots.hpp"
#include "linreg/detail/penalized/net_weights.hpp"
#include "linreg/detail/penalized/standard_rows.hpp"

namespace linreg::detail {

template <WideDesign Design>
class DualNewton {
 public:
  using Double = typename Design::Number;

  /// `residual` is that of an optimum for a larger penalty.
  DualNewton(const Design& z, const NetWeights<Double>& weights, Vector<Double> residual,
             Execution execution)
      : z_(z),
        weights_(weights),
        execution_(execution),
        residual_(std::move(residual)),
        in_products_(static_cast<std::size_t>(weights.l1.size())),
        products_(Matrix<Double>::Zero(residual_.size(), residual_.size())) {
    for (Index j = 0; j < weights.l1.size(); ++j) {
      if (!weights.is_penalised(j)) unpenalised_.push_back(j);
    }
  }

  /// Nothing if the ridge is too slight for this method to reach the optimum.
  std::optional<Vector<Double>> solve(double penalty) {
    constexpr int most_steps = 50;
    const Vector<Double> y = z_.y();
    const Vector<Double> l1 = penalty * weights_.l1_ratio * weights_.l1;
    const double ridge = penalty * (1 - weights_.l1_ratio);
    const Vector<Double> inverse_l2 =
        (weights_.l2.array() > 0).select((ridge * weights_.l2).cwiseInverse(), 0);
    const auto beta_at = [&](const Vector<Double>& correlations) -> Vector<Double> {
      return (correlations - correlations.cwiseMin(l1).cwiseMax(-l1)).cwiseProduct(inverse_l2);
    };

    // Residuals that shrink with the penalty keep β where it was.
    if (penalty_ > 0) residual_ *= penalty / penalty_;
    penalty_ = penalty;
    correlations_ = z_.transpose_times(residual_);  // afresh, since the steps only update them
    Vector<Double> multipliers = Vector<Double>::Zero(std::ssize(unpenalised_));
    for (int step = 0; step < most_steps; ++step) {
      Vector<Double> beta = beta_at(correlations_);
      update_products(beta);
      beta(unpenalised_) = multipliers;
      const Vector<Double> shortfall = y - z_.times(beta) - residual_;
      if (shortfall.norm() <= optimality_tolerance * (1 + beta.template lpNorm<1>())) return beta;

      const Vector<Double> direction = newton_step(shortfall, ridge, multipliers);
      const Vector<Double> change = z_.transpose_times(direction);
      const Vector<Double> start = beta_at(correlations_);
      const double length = step_length([&](double t) {
        return t * direction.squaredNorm() - direction.dot(shortfall) +
               change.dot(beta_at(correlations_ + t * change) - start);
      });
      residual_ += length * direction;
      correlations_ += length * change;
    }
    return std::nullopt;
  }

 private:
  /// Keeps Σ zⱼzⱼᵀ / l2ⱼ, at a ridge of 1, to the non-zeros of β.
  void update_products(const Vector<Double>& beta) {
    for (const bool entering : {true, false}) {
      std::vector<Index> changed;
      for (Index j = 0; j < beta.size(); ++j) {
        auto included = in_products_[static_cast<std::size_t>(j)];
        if ((beta(j) != 0) != entering || included == entering) continue;
        included = entering;
        changed.push_back(j);
      }
      if (changed.empty()) continue;
      Matrix<Double> columns(residual_.size(), std::ssize(changed));
      Index k = 0;
      for (const Index j : changed) columns.col(k++) = z_.column(j) / std::sqrt(weights_.l2(j));
      products_ += (entering ? 1 : -1) * gram_of(const_view_of(columns).transposed(), execution_);
    }
  }

  /// Also moves the coefficients of the unpenalised columns, which are the constraints'
  /// multipliers.
  Vector<Double> newton_step(const Vector<Double>& shortfall, double ridge,
                             Vector<Double>& multipliers) const {
    const Index rows = residual_.size();
    const SymmetricSolver<Double> hessian(Matrix<Double>::Identity(rows, rows) + products_ / ridge,
                                          0, execution_);
    Vector<Double> direction = hessian.solve(shortfall);
    if (unpenalised_.empty()) return direction;

    Matrix<Double> responses(rows, multipliers.size());
    Matrix<Double> schur(multipliers.size(), multipliers.size());
    for (Index k = 0; k < multipliers.size(); ++k) {
      responses.col(k) = hessian.solve(z_.column(unpenalised_[static_cast<std::size_t>(k)]));
      schur.col(k) = z_.transpose_times(responses.col(k), unpenalised_);
    }
    const double noise = std::sqrt(optimality_tolerance * schur.diagonal().maxCoeff());
    const Vector<Double> change =
        SymmetricSolver<Double>(schur, noise, execution_)
            .solve(z_.transpose_times(residual_ + direction, unpenalised_));
    multipliers += change;
    return direction - responses * change;
  }

  const Design& z_;
  const NetWeights<Double>& weights_;
  Execution execution_;
  Vector<Double> residual_;
  Vector<Double> correlations_;  ///< Zᵀr
  double penalty_ = 0;
  std::vector<Index> unpenalised_;
  std::vector<bool> in_products_;
  Matrix<Double> products_;
};

}  // namespace linreg::detail
