// Minimises ½βᵀ(H + diag l2)β − bᵀβ + Σ l1ⱼ|βⱼ| within bounds, exactly (internal).
//
// Each variable rests at zero or a bound, or is free within one linear piece of its penalty. A
// Newton step on the free ones goes as far as the first that must rest, and those whose gradients
// say so are freed. Unlike coordinate descent, this does not slow down on correlated columns. The
// Cholesky factor of the free variables is updated, at free² for each change.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <Eigen/Jacobi>
#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "linreg/base/errors.hpp"
#include "linreg/kernels/triangular.hpp"

namespace linreg::detail {

template <class Real>
class ActiveSet {
 public:
  using Vector = Eigen::VectorX<Real>;
  using Matrix = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor>;

  struct Variable {
    Real l1 = 0;
    Real l2 = 0;
    Real lower = -std::numeric_limits<Real>::max();
    Real upper = std::numeric_limits<Real>::max();
  };

  /// A gradient is zero once it is this small beside the terms that cancel in it. H is to have a
  /// unit diagonal, and b no element above 1.
  static constexpr Real tolerance = 2e-14;

  const Vector& beta() const { return beta_; }

  /// Starts from the last solution. H is the top left corner of `h`, and may have grown since.
  void minimize(const Matrix& h, const Vector& b, const std::vector<Variable>& variables) {
    adopt(h, variables);
    for (Index round = 0; round < 200 + 20 * size(); ++round) {
      Vector descent = b.head(size());
      subtract_sparse_product(isa_, corner(h, size()), beta_.data(), descent.data());
      for (Index j = 0; j < size(); ++j) descent(j) -= variable(j).l2 * beta_(j);
      const Real noise = tolerance * (1 + beta_.template lpNorm<1>());
      const bool freed = free_violators(h, descent, noise);
      Vector pull(std::ssize(free_));
      Real excess = 0;
      for (Index k = 0; k < pull.size(); ++k) {
        const Variable& v = variable(free(k).index);
        pull(k) = descent(free(k).index) - free(k).sign * v.l1;
        excess = std::max(excess, std::abs(pull(k)) - noise);
      }
      if (!freed && excess <= 0) return;
      step(std::move(pull));
    }
    fail<NotConverged>(
        "the active-set method did not converge; the columns may be too nearly dependent");
  }

 private:
  struct Free {
    Index index;
    Real sign;  ///< of the piece of the l1 penalty that it is on
  };

  /// Added to the diagonal of the factor only. Along a direction that H does not see, the step is
  /// then long rather than infinite, and ends where some variable must rest.
  static constexpr Real damping = 1e-13;

  Index size() const { return beta_.size(); }
  const Variable& variable(Index j) const { return variables_[static_cast<std::size_t>(j)]; }
  const Free& free(Index k) const { return free_[static_cast<std::size_t>(k)]; }
  static View<Real> corner(const Matrix& matrix, Index count) {
    return {matrix.data(), count, count, 1, matrix.rows()};
  }

  void adopt(const Matrix& h, const std::vector<Variable>& variables) {
    const bool stale = std::ranges::any_of(free_, [&](const Free& f) {
      return variables[static_cast<std::size_t>(f.index)].l2 != variable(f.index).l2;
    });
    const Index known = size();
    variables_ = variables;
    beta_.conservativeResize(std::ssize(variables));
    for (Index j = known; j < size(); ++j)
      beta_(j) = std::clamp<Real>(0, variable(j).lower, variable(j).upper);
    if (!stale) return;
    const Index count = std::ssize(free_);
    Matrix block = Matrix::NullaryExpr(
        count, count, [&](Index i, Index j) { return h(free(i).index, free(j).index); });
    for (Index k = 0; k < count; ++k) block(k, k) += variable(free(k).index).l2 + 10 * damping;
    factor_.topLeftCorner(count, count) = Eigen::LLT<Eigen::Ref<Matrix>>(block).matrixU();
  }

  /// Frees the worst first, and not too many, since most of a large batch would only rest again.
  bool free_violators(const Matrix& h, const Vector& descent, Real noise) {
    std::vector<bool> is_free(variables_.size());
    for (const Free& f : free_) is_free[static_cast<std::size_t>(f.index)] = true;
    std::vector<Free> violators;
    const auto violation = [&](const Free& f) {
      return f.sign * descent(f.index) - variable(f.index).l1;
    };
    for (Index j = 0; j < size(); ++j) {
      const Free f{j, descent(j) > 0 ? Real{1} : Real{-1}};
      const bool has_room =
          f.sign > 0 ? beta_(j) < variable(j).upper : beta_(j) > variable(j).lower;
      if (!is_free[static_cast<std::size_t>(j)] && has_room && violation(f) > noise)
        violators.push_back(f);
    }
    std::sort(violators.begin(), violators.end(),
              [&](const Free& a, const Free& b) { return violation(a) > violation(b); });
    violators.resize(std::min(violators.size(), 4 + free_.size() / 32));
    for (const Free& f : violators) insert(h, f);
    return !violators.empty();
  }

  void insert(const Matrix& h, const Free& entering) {
    const Index count = std::ssize(free_);
    if (count == factor_.cols()) factor_.conservativeResize(2 * count + 16, 2 * count + 16);
    Vector column =
        Vector::NullaryExpr(count, [&](Index k) { return h(free(k).index, entering.index); });
    solve_transposed(isa_, corner(factor_, count), column.data());
    factor_.col(count).head(count) = column;
    const Real pivot =
        h(entering.index, entering.index) + variable(entering.index).l2 - column.squaredNorm();
    factor_(count, count) = std::sqrt(std::max(pivot + damping, damping));
    free_.push_back(entering);
  }

  /// Takes a column out of the factor, and makes it triangular again with plane rotations.
  void remove(Index place) {
    const Index count = std::ssize(free_) - 1;
    free_.erase(free_.begin() + place);
    for (Index j = place; j < count; ++j)
      factor_.col(j).head(j + 2) = factor_.col(j + 1).head(j + 2);
    for (Index i = place; i < count; ++i) {
      Eigen::JacobiRotation<Real> rotation;
      rotation.makeGivens(factor_(i, i), factor_(i + 1, i));
      factor_.middleCols(i, count - i).applyOnTheLeft(i, i + 1, rotation.adjoint());
    }
  }

  /// Goes to the minimum over the free variables, letting rest those that are in the way.
  void step(Vector pull) {
    while (pull.size() > 0) {
      const Index count = pull.size();
      Vector direction = pull;
      solve_transposed(isa_, corner(factor_, count), direction.data());
      solve_upper(isa_, corner(factor_, count), direction.data());
      const auto limit = [&](Index k) {
        const Variable& v = variable(free(k).index);
        if (v.l1 > 0 && direction(k) * free(k).sign < 0) return Real{0};
        return direction(k) > 0 ? v.upper : v.lower;
      };
      Real length = 1;
      Index blocker = -1;
      for (Index k = 0; k < count; ++k) {
        const Real room = std::abs(limit(k) - beta_(free(k).index));
        const bool on_course = (limit(k) - beta_(free(k).index)) * (direction(k) > 0 ? 1 : -1) > 0;
        if (direction(k) == 0 || (on_course && room > length * std::abs(direction(k)))) continue;
        length = on_course ? room / std::abs(direction(k)) : 0;
        blocker = k;
      }
      for (Index k = 0; k < count; ++k) beta_(free(k).index) += length * direction(k);
      if (blocker < 0) return;
      beta_(free(blocker).index) = limit(blocker);
      remove(blocker);
      std::copy(pull.begin() + blocker + 1, pull.end(), pull.begin() + blocker);
      pull = ((1 - length) * pull.head(count - 1)).eval();
    }
  }

  std::vector<Variable> variables_;
  Vector beta_;
  std::vector<Free> free_;
  Matrix factor_;
  InstructionSet isa_ = best_instruction_set();
};

}  // namespace linreg::detail
