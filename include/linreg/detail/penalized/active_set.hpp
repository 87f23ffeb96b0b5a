// Minimises ½βᵀ(H + diag l2)β − bᵀβ + Σ l1ⱼ|βⱼ| within bounds, exactly.
//
// Each variable rests at zero or a bound, or is free within one linear piece of its penalty. A
// Newton step on the free ones goes as far as the first that must rest, and those whose gradients
// say so are freed. Unlike coordinate descent, this does not slow down on correlated columns. The
// Cholesky factor of the free variables is updated, at free² for each change.
#pragma once

#include <Eigen/Jacobi>
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "linreg/core/types.hpp"
#include "linreg/detail/base/fail.hpp"
#include "linreg/detail/kernels/triangular.hpp"

namespace linreg::detail {

struct Variable {
  double l1 = 0;
  double l2 = 0;
  double lower = -std::numeric_limits<double>::max();
  double upper = std::numeric_limits<double>::max();
};

/// A gradient is zero once it is this small beside the terms that cancel in it. H is to have a
/// unit diagonal, and b no element above 1.
inline constexpr double optimality_tolerance = 2e-14;

template <Deferred Double = double>
class ActiveSet {
 public:
  const Vector<Double>& beta() const { return beta_; }

  /// Starts from the last solution. H, a gram of gram.hpp, may have grown since, and l2 fallen.
  void minimize(const auto& h, const Vector<Double>& b, std::vector<Variable> variables) {
    bool stale = adopt(std::move(variables));
    constexpr Index rounds_per_variable = 20;  // one or two is usual
    for (Index round = 0; round < rounds_per_variable * (size() + 10); ++round) {
      // A factor with too large a ridge still gives steps that descend, only shorter ones. It is
      // renewed once those have cost about what that does.
      if (stale && round >= free_count() / rounds_per_factor) {
        refactor(h);
        stale = false;
      }
      Vector<Double> descent = b.head(size()) - h.times(beta_);
      for (Index j = 0; j < size(); ++j) descent(j) -= variable(j).l2 * beta_(j);
      const double noise = optimality_tolerance * (1 + beta_.template lpNorm<1>());
      const bool freed = free_violators(h, descent, noise);

      Vector<Double> free_descent(free_count());
      for (Index k = 0; k < free_count(); ++k)
        free_descent(k) = descent(free(k)) - sign(k) * variable(free(k)).l1;
      if (!freed && (free_descent.array().abs() <= noise).all()) {
        stale_ = stale;
        return;
      }
      step(std::move(free_descent));
    }
    fail<NotConverged>(
        "the active-set method did not converge; the columns may be too nearly dependent");
  }

 private:
  /// Added to the diagonal of the factor only. Along a direction that H does not see, the step is
  /// then long rather than infinite, and ends where some variable must rest.
  static constexpr double damping = 1e-13;
  /// A new factor costs about free / this many rounds.
  static constexpr Index rounds_per_factor = 16;

  Index size() const { return beta_.size(); }
  const Variable& variable(Index j) const { return variables_[static_cast<std::size_t>(j)]; }
  Index free_count() const { return std::ssize(free_); }
  Index free(Index k) const { return free_[static_cast<std::size_t>(k)]; }
  double sign(Index k) const { return signs_[static_cast<std::size_t>(k)]; }
  View<Double> factor(Index count) const {
    return {factor_.data(), count, count, 1, factor_.rows()};
  }

  /// Returns whether the factor was made for other ridges than these.
  bool adopt(std::vector<Variable> variables) {
    const bool changed = std::ranges::any_of(free_, [&](Index j) {
      return variables[static_cast<std::size_t>(j)].l2 != variable(j).l2;
    });
    const Index known = size();
    variables_ = std::move(variables);
    beta_.conservativeResize(std::ssize(variables_));
    for (Index j = known; j < size(); ++j)
      beta_(j) = std::clamp(0.0, variable(j).lower, variable(j).upper);
    return changed || stale_;
  }

  void refactor(const auto& h) {
    for (const Index j : std::exchange(free_, {})) extend_factor(h, j);
  }

  /// Frees the worst first, and not too many, since most of a large batch would only rest again.
  bool free_violators(const auto& h, const Vector<Double>& descent, double noise) {
    std::vector<bool> is_free(variables_.size());
    for (const Index j : free_) is_free[static_cast<std::size_t>(j)] = true;
    const auto violation = [&](Index j) { return std::abs(descent(j)) - variable(j).l1; };
    std::vector<Index> violators;
    for (Index j = 0; j < size(); ++j) {
      const bool has_room =
          descent(j) > 0 ? beta_(j) < variable(j).upper : beta_(j) > variable(j).lower;
      if (!is_free[static_cast<std::size_t>(j)] && has_room && violation(j) > noise)
        violators.push_back(j);
    }
    const Index batch = std::min(std::ssize(violators), 4 + free_count() / 32);
    std::partial_sort(violators.begin(), violators.begin() + batch, violators.end(),
                      [&](Index i, Index j) { return violation(i) > violation(j); });
    violators.resize(static_cast<std::size_t>(batch));
    for (const Index j : violators) {
      extend_factor(h, j);
      signs_.push_back(descent(j) > 0 ? 1 : -1);
    }
    return batch > 0;
  }

  void extend_factor(const auto& h, Index entering) {
    const Index count = free_count();
    if (count == factor_.cols()) factor_.conservativeResize(2 * count + 16, 2 * count + 16);
    free_.push_back(entering);
    Vector<Double> column = h.column(entering, free_);
    solve_transposed(isa_, factor(count), column.data());
    const double pivot = column(count) + variable(entering).l2 - column.head(count).squaredNorm();
    column(count) = std::sqrt(std::max(pivot + damping, damping));
    factor_.col(count).head(count + 1) = column;
  }

  /// Takes a column out of the factor, and makes it triangular again with plane rotations.
  void remove(Index place) {
    free_.erase(free_.begin() + place);
    signs_.erase(signs_.begin() + place);
    const Index count = free_count();
    for (Index j = place; j < count; ++j)
      factor_.col(j).head(j + 2) = factor_.col(j + 1).head(j + 2);
    for (Index i = place; i < count; ++i) {
      Eigen::JacobiRotation<Double> rotation;
      rotation.makeGivens(factor_(i, i), factor_(i + 1, i));
      factor_.middleCols(i, count - i).applyOnTheLeft(i, i + 1, rotation.adjoint());
    }
  }

  /// Where free variable k must rest if it moves that way.
  double resting_place(Index k, double direction) const {
    const Variable& v = variable(free(k));
    if (v.l1 > 0 && direction * sign(k) < 0) return 0;
    return direction > 0 ? v.upper : v.lower;
  }

  /// Goes to the minimum over the free variables, letting rest those that are in the way.
  void step(Vector<Double> descent) {
    while (descent.size() > 0) {
      const Index count = descent.size();
      Vector<Double> direction = descent;
      solve_transposed(isa_, factor(count), direction.data());
      solve_upper(isa_, factor(count), direction.data());

      double length = 1;
      Index blocker = -1;
      for (Index k = 0; k < count; ++k) {
        if (direction(k) == 0) continue;
        const double gap = resting_place(k, direction(k)) - beta_(free(k));
        const double room = std::max(direction(k) > 0 ? gap : -gap, 0.0);
        if (room > length * std::abs(direction(k))) continue;
        length = room / std::abs(direction(k));
        blocker = k;
      }
      for (Index k = 0; k < count; ++k) beta_(free(k)) += length * direction(k);
      if (blocker < 0) return;

      beta_(free(blocker)) = resting_place(blocker, direction(blocker));
      remove(blocker);
      std::copy(descent.begin() + blocker + 1, descent.end(), descent.begin() + blocker);
      descent = ((1 - length) * descent.head(count - 1)).eval();
    }
  }

  std::vector<Variable> variables_;
  Vector<Double> beta_;
  std::vector<Index> free_;
  std::vector<double> signs_;  ///< of the piece of the l1 penalty that each free variable is on
  Matrix<Double> factor_;
  bool stale_ = false;
  InstructionSet isa_ = best_instruction_set();
};

}  // namespace linreg::detail
