// Elastic-net solutions for falling penalties, on data too wide for its correlations.
//
// The active-set method gets only those of a working set, which grows by a cautious strong rule and
// by whatever then proves to belong in it. Once a ridge lets in more columns than there are rows,
// Newton's method on the residuals takes over.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "linreg/detail/penalized/dual_newton.hpp"
#include "linreg/detail/penalized/gram.hpp"

namespace linreg::detail {

/// Zᵀr for residuals along a path, which move almost in a straight line. So a mix of the last two
/// that were multiplied out gives every product to within what the mix misses.
template <WideDesign Design>
class GradientForecast {
 public:
  using Double = typename Design::Number;

  explicit GradientForecast(const Design& z)
      : z_(z),
        residuals_(Matrix<Double>::Zero(z.y().size(), 2)),
        gradients_(Matrix<Double>::Zero(z.units().predictors(), 2)) {}

  /// Exact wherever its size may exceed `thresholds`.
  Vector<Double> gradient(const Vector<Double>& residual, const Vector<Double>& thresholds) {
    constexpr double mix_rounding = 1e-9;
    constexpr Index cost_of_gathering = 8;
    const Eigen::Matrix<Double, 2, 1> shares = residuals_.transpose() * residual;
    const double margin = (residual - residuals_ * shares).norm() + mix_rounding * residual.norm();
    Vector<Double> gradient = gradients_ * shares;
    std::vector<Index> doubtful;
    for (Index j = 0; j < gradient.size(); ++j) {
      if (std::abs(gradient(j)) + margin > thresholds(j)) doubtful.push_back(j);
    }
    if (cost_of_gathering * std::ssize(doubtful) < gradient.size()) {
      gradient(doubtful) = z_.transpose_times(residual, doubtful);
    } else {
      gradient = z_.transpose_times(residual);
      remember(residual, gradient);
    }
    return gradient;
  }

 private:
  /// Keeps this residual and the one before, made orthonormal, with their gradients.
  void remember(const Vector<Double>& residual, const Vector<Double>& gradient) {
    constexpr double least_angle = 1e-5;  // below which the difference is mostly rounding
    const double scale = residual.norm() > 0 ? 1 / residual.norm() : 0;
    const double overlap = residuals_.col(0).dot(residual) * scale;
    const double rest = (residuals_.col(0) - overlap * scale * residual).norm();
    const auto keep = [&](Matrix<Double>& known, const Vector<Double>& newest) {
      known.col(1) =
          (known.col(0) - overlap * scale * newest) * (rest > least_angle ? 1 / rest : 0);
      known.col(0) = scale * newest;
    };
    keep(residuals_, residual);
    keep(gradients_, gradient);
  }

  const Design& z_;
  Matrix<Double> residuals_;
  Matrix<Double> gradients_;
};

template <WideDesign Design>
class WideLasso {
 public:
  using Double = typename Design::Number;

  WideLasso(const Design& z, const LassoShape& shape, Execution execution)
      : z_(z),
        weights_(z.units(), shape),
        execution_(execution),
        residual_(z.y()),
        with_y_(z.transpose_times(residual_)),
        gradient_(with_y_),
        outside_l1_(weights_.l1),
        forecast_(z) {
    for (Index j = 0; j < with_y_.size(); ++j) {
      if (!weights_.is_penalised(j)) admit(j);
    }
    minimize(0, 0);
    first_gradient_ = gradient_;
    previous_ = first_knot_ = weights_.first_knot(gradient_);
  }
  WideLasso(const WideLasso&) = delete;  // the dual method refers to its weights
  WideLasso& operator=(const WideLasso&) = delete;

  const Units<Double>& units() const { return z_.units(); }
  PenaltyRange range(double share) const { return weights_.range(first_gradient_, share); }

  /// Standardised coefficients.
  Vector<Double> solve(double penalty) {
    // A long jump would put every column in the working set at once.
    constexpr double longest_jump = 0.7;
    constexpr double stride = 0.8;
    constexpr double saturated = 1e-8;  // of the first knot: by here the set has all that it needs
    const double ratio = weights_.l1_ratio;
    while (ratio > 0 && penalty * ratio < longest_jump * previous_ &&
           previous_ > saturated * first_knot_)
      solve_next(stride * previous_ / ratio);
    return solve_next(penalty);
  }

 private:
  Vector<Double> solve_next(double penalty) {
    const double l1 = penalty * weights_.l1_ratio;
    const double strong_rule = l1 - std::max(std::exchange(previous_, l1) - l1, 0.0) / 4;
    std::vector<Index> entering = exceeding(strong_rule);
    for (;;) {
      const bool crowded = std::ssize(working_) + std::ssize(entering) > 2 * residual_.size();
      if (crowded && weights_.l1_ratio < 1 && penalty > 0 && !dual_failed_) {
        if (!dual_) dual_.emplace(z_, weights_, residual_, execution_);
        if (std::optional<Vector<Double>> beta = dual_->solve(penalty)) return std::move(*beta);
        dual_failed_ = true;
      }
      for (const Index j : entering) admit(j);
      minimize(penalty, l1);
      entering = exceeding(l1);
      if (entering.empty()) return coefficients();
    }
  }

  /// The columns outside the working set whose gradients exceed this l1 penalty.
  std::vector<Index> exceeding(double l1) const {
    std::vector<Index> columns;
    for (Index j = 0; j < gradient_.size(); ++j) {
      if (outside_l1_(j) > 0 && std::abs(gradient_(j)) > l1 * outside_l1_(j)) columns.push_back(j);
    }
    return columns;
  }

  void admit(Index j) {
    const Index place = std::ssize(working_);
    working_.push_back(j);
    check_dense_width(place + 1);
    outside_l1_(j) = 0;
    if (place == gram_.cols()) gram_.conservativeResize(2 * place + 64, 2 * place + 64);
    const Vector<Double> products = z_.transpose_times(z_.column(j), working_);
    gram_.col(place).head(place) = products.head(place);
    gram_.row(place).head(place) = products.head(place).transpose();
    gram_(place, place) = 1;
  }

  /// Solves on the working set, and updates the gradients that may then exceed `l1`.
  void minimize(double penalty, double l1) {
    if (working_.empty()) return;
    std::vector<Variable> variables;
    for (const Index j : working_) variables.push_back(weights_.at(j, penalty));
    set_.minimize(StoredGram<Double>{gram_}, with_y_(working_), std::move(variables));
    residual_ = z_.y() - z_.times(coefficients());
    constexpr double never = 2;  // above any correlation
    gradient_ =
        forecast_.gradient(residual_, (outside_l1_.array() > 0).select(l1 * outside_l1_, never));
  }

  Vector<Double> coefficients() const {
    Vector<Double> beta = Vector<Double>::Zero(with_y_.size());
    beta(working_) = set_.beta();
    return beta;
  }

  const Design& z_;
  NetWeights<Double> weights_;
  Execution execution_;
  Vector<Double> residual_;
  Vector<Double> with_y_;
  Vector<Double> gradient_;
  Vector<Double> first_gradient_;
  Vector<Double> outside_l1_;  ///< each column's l1 weight, or 0 once it is in the working set
  GradientForecast<Design> forecast_;
  std::vector<Index> working_;
  Matrix<Double> gram_;  ///< of the working set, in its top left corner
  ActiveSet<Double> set_;
  std::optional<DualNewton<Design>> dual_;
  bool dual_failed_ = false;
  double first_knot_ = 0;
  double previous_ = 0;  ///< the last l1 penalty that was solved for
};

}  // namespace linreg::detail
