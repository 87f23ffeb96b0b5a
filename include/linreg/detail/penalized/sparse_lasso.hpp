// Elastic-net solutions for falling penalties, on a sparse X with too many columns for a factor.
//
// A sweep of coordinate descent decides which coefficients are zero, and the signs of the others.
// With those fixed the objective is quadratic, and conjugate gradients move all of them at once,
// which correlated columns need. The two take turns until the optimality conditions hold.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "linreg/detail/penalized/folds.hpp"
#include "linreg/detail/penalized/net_weights.hpp"
#include "linreg/detail/penalized/sparse_standard.hpp"

namespace linreg::detail {

template <Deferred Double = double>
class SparseLasso {
 public:
  SparseLasso(const SparseStandard<Double>& z, const LassoShape& shape, Execution execution)
      : z_(z),
        weights_(z.units(), shape),
        execution_(execution),
        beta_(Vector<Double>::Zero(z.units().predictors())),
        residual_(z.y()) {
    constexpr double prohibitive = 2;  // above any correlation
    l1_ = (weights_.l1.array() > 0).template cast<Double>() * prohibitive;
    l2_.setZero(beta_.size());
    minimize(finest_tolerance);
    first_gradient_ = Vector<Double>::NullaryExpr(
        beta_.size(), [&](Index j) { return z_.dot_column(j, residual_); });
    previous_ = first_knot_ = weights_.first_knot(first_gradient_);
  }

  const Units<Double>& units() const { return z_.units(); }
  PenaltyRange range(double share) const { return weights_.range(first_gradient_, share); }

  /// Standardised coefficients.
  Vector<Double> solve(double penalty) {
    // A long jump would let in far more columns than there are rows.
    constexpr double stride = 0.5;
    constexpr double saturated = 1e-6;  // of the first knot
    constexpr double on_the_way = 1e-2;
    const double ratio = weights_.l1_ratio;
    while (ratio > 0 && penalty * ratio < stride * previous_ && previous_ > saturated * first_knot_)
      solve_to(stride * previous_ / ratio, on_the_way);
    solve_to(penalty, final_share);
    return beta_;
  }

 private:
  /// Gradients end within this share of the l1 penalty, or of the largest gradient if that is less.
  static constexpr double final_share = 1e-6;
  static constexpr double finest_tolerance = 1e-13;

  /// Between knots the path is a straight line, so the last step forecasts the next.
  void follow_path(double l1) {
    const Vector<Double> now = beta_;
    if (l1 < previous_ && previous_ < before_previous_) {
      const double share = std::min((previous_ - l1) / (before_previous_ - previous_), 1.0);
      const std::vector<Index> free = non_zeros();
      if (!free.empty()) take_step(free, share * (now(free) - last_beta_(free)));
    }
    last_beta_ = now;
    before_previous_ = std::exchange(previous_, l1);
  }

  void solve_to(double penalty, double share) {
    const double l1 = penalty * weights_.l1_ratio;
    l1_ = l1 * weights_.l1;
    l2_ = (penalty - l1) * weights_.l2;
    follow_path(l1);
    const double largest = first_gradient_.cwiseAbs().maxCoeff();
    const double fall = previous_ > 0 ? std::min(previous_ / first_knot_, 1.0) : 1e-4;
    minimize(std::max(share * fall * largest, finest_tolerance));
  }

  void minimize(double tolerance) {
    constexpr int most_turns = 2000;
    constexpr double gain_per_turn = 0.03;  // signs may yet change, so more would be wasted
    for (int turn = 0; turn < most_turns; ++turn) {
      const double violation = sweep();
      if (violation <= tolerance && is_optimal(tolerance)) return;
      descend(std::max(gain_per_turn * violation, tolerance / 4));
    }
    throw NotConverged(
        "the lasso did not converge on this sparse X: give a larger penalty, or l1_ratio < 1");
  }

  /// What coefficient j would be if it alone could move.
  double best_alone(Index j) const {
    const double pull = z_.dot_column(j, residual_) + beta_(j);
    return std::copysign(std::max(std::abs(pull) - l1_(j), 0.0), pull) / (1 + l2_(j));
  }

  /// Returns the largest violation of the optimality conditions that it met.
  double sweep() {
    double largest = 0;
    for (Index j = 0; j < beta_.size(); ++j) {
      const double best = best_alone(j);
      if (best == beta_(j)) continue;
      largest = std::max(largest, std::abs(best - beta_(j)) * (1 + l2_(j)));
      z_.add_column(j, beta_(j) - best, residual_);
      beta_(j) = best;
    }
    return largest;
  }

  /// Many small moves in a sweep can add up, so its end is checked as it stands.
  bool is_optimal(double tolerance) const {
    return 0 == for_rows(execution_, beta_.size(), cost_of_column, [&](Index first, Index count) {
             Index violations = 0;
             for (Index j = first; j < first + count; ++j)
               violations += std::abs(best_alone(j) - beta_(j)) * (1 + l2_(j)) > tolerance ? 1 : 0;
             return violations;
           });
  }

  std::vector<Index> non_zeros() const {
    std::vector<Index> columns;
    for (Index j = 0; j < beta_.size(); ++j) {
      if (beta_(j) != 0) columns.push_back(j);
    }
    return columns;
  }

  /// Z·v for the columns `free`, from two halves that threads can share.
  CentredVector<Double> times(const std::vector<Index>& free, const Vector<Double>& v) const {
    const Partition halves{v.size(), ceil_div(v.size(), 2)};
    CentredVector<Double> parts[2] = {z_.zero(), z_.zero()};
    const int team = execution_.team(2, work_of_reading(v.size(), cost_of_column));
    parallel_for(team, halves.parts(), [&](Index half) {
      CentredVector<Double> part = std::move(parts[half]);
      for (Index k = halves.first(half); k < halves.first(half) + halves.size(half); ++k)
        z_.add_column(free.data()[k], v(k), part);
      parts[half] = std::move(part);
    });
    parts[0].part += parts[1].part;
    parts[0].level += parts[1].level;
    return std::move(parts[0]);
  }

  Vector<Double> transpose_times(const std::vector<Index>& free,
                                 const CentredVector<Double>& v) const {
    Vector<Double> products(std::ssize(free));
    for_rows(execution_, products.size(), cost_of_column, [&](Index first, Index count) {
      for (Index k = first; k < first + count; ++k) products(k) = z_.dot_column(free.data()[k], v);
    });
    return products;
  }

  /// Conjugate gradients on the non-zeros, until no gradient exceeds `tolerance`.
  void descend(double tolerance) {
    constexpr int most_steps = 200;
    constexpr double flat = 1e-14;  // a curvature that rounding could explain
    const std::vector<Index> free = non_zeros();
    if (free.empty()) return;
    const Vector<Double> start = beta_(free);
    const Vector<Double> l1 = l1_(free);
    const Vector<Double> l2 = l2_(free);
    const Vector<Double> scale = (1 + l2.array()).inverse();
    Vector<Double> pull = transpose_times(free, residual_) - l2.cwiseProduct(start) -
                          l1.cwiseProduct(start.cwiseSign());
    Vector<Double> direction = scale.cwiseProduct(pull);
    Vector<Double> move = Vector<Double>::Zero(start.size());
    double size = pull.dot(direction);
    for (int step = 0; step < most_steps && pull.cwiseAbs().maxCoeff() > tolerance; ++step) {
      const Vector<Double> image =
          transpose_times(free, times(free, direction)) + l2.cwiseProduct(direction);
      const double curvature = direction.dot(image);
      const double least_curvature = flat * direction.squaredNorm();
      const double length = size / std::max(curvature, least_curvature);
      move += length * direction;
      // Redundant columns let the l1 norm fall for free, until a sign changes.
      if (curvature <= least_curvature || has_overshot(start, move, l1)) break;
      pull -= length * image;
      const double next_size = pull.dot(scale.cwiseProduct(pull));
      direction = scale.cwiseProduct(pull) + next_size / std::exchange(size, next_size) * direction;
    }
    take_step(free, move);
  }

  /// Whether much of the move lies past zero, where the quadratic is no longer the objective.
  static bool has_overshot(const Vector<Double>& start, const Vector<Double>& move,
                           const Vector<Double>& l1) {
    constexpr double much = 0.01;
    const auto past = ((start + move).array() * start.array().sign()).min(0);
    return (l1.array() > 0).select(past.square(), 0).sum() > much * move.squaredNorm();
  }

  /// Takes as much of `move` as lowers the objective, with coefficients stopping at zero. Up to the
  /// first zero any share does.
  void take_step(const std::vector<Index>& free, const Vector<Double>& move) {
    const Vector<Double> start = beta_(free);
    const Vector<Double> l1 = l1_(free);
    const Vector<Double> l2 = l2_(free);
    const Vector<Double> zero_at = (l1.array() > 0 && start.array() * move.array() < 0)
                                       .select(-start.array() / move.array(), 2);
    const double safe = std::min<double>(zero_at.minCoeff(), 1);
    const Vector<Double> pull = transpose_times(free, residual_) - l2.cwiseProduct(start) -
                                l1.cwiseProduct(start.cwiseSign());
    for (double share = 1;; share = std::max(share / 4, safe)) {
      const Vector<Double> step = (zero_at.array() <= share).select(-start, share * move);
      const CentredVector<Double> change = times(free, step);
      const double gain = pull.dot(step) - (change.square() + step.dot(l2.cwiseProduct(step))) / 2;
      if (gain > 0) {
        beta_(free) = start + step;
        residual_.part -= change.part;
        residual_.level -= change.level;
      }
      if (gain > 0 || share <= safe) return;
    }
  }

  static constexpr Index cost_of_column = 64;  ///< in numbers read, for sharing out the columns

  const SparseStandard<Double>& z_;
  NetWeights<Double> weights_;
  Execution execution_;
  Vector<Double> l1_;  ///< each column's, at the present penalty
  Vector<Double> l2_;
  Vector<Double> beta_;
  CentredVector<Double> residual_;
  Vector<Double> first_gradient_;
  double first_knot_ = 0;
  double previous_ = 0;  ///< the last l1 penalty that was solved for
  double before_previous_ = 0;
  Vector<Double> last_beta_;  ///< at `before_previous_`
};

/// As `errors_by_refitting`.
template <Deferred Double>
Matrix<Double> sparse_fold_errors(const SparseRows<double>& columns, const Dataset& data,
                                  const Folds<Double>& folds, const Vector<Double>& penalties,
                                  const LassoShape& shape, bool intercept, Double y_sd,
                                  Execution execution) {
  const Vector<Double> y = values_of<Double>(data.y);
  Matrix<Double> errors = Matrix<Double>::Zero(penalties.size(), folds.count());
  for (Index fold = 0; fold < folds.count() && y_sd > 0; ++fold) {
    const Vector<Double> test = folds.test(fold);
    const SparseStandard<Double> z(columns, data, folds.training(fold), intercept);
    SparseLasso<Double> solver(z, shape, execution);
    for (Index l = 0; l < penalties.size(); ++l) {
      const Affine<Double> function = z.units().function_of(solver.solve(penalties(l)));
      Vector<Double> residual = y.array() - function.intercept;
      for (Index j = 0; j < data.predictors; ++j) {
        const double slope = function.slopes()(j);
        if (slope == 0) continue;
        for (const auto& entry : columns.row(j)) residual(entry.col) -= slope * entry.value;
      }
      errors(l, fold) =
          (test.array() > 0).select(residual / y_sd, 0).cwiseAbs2().dot(test) / test.sum();
    }
  }
  return folds.summarize(errors);
}

}  // namespace linreg::detail
