// Solves S·α = b for the Schur complement of the effects, which is singular.
//
// Where levels are well connected, a few conjugate gradients do. Where they are not, S is sparse or
// small, so it is factored with a slight ridge, and refinement takes that out again.
#pragma once

#include <Eigen/SparseCholesky>
#include <cmath>
#include <memory>
#include <optional>
#include <vector>

#include "linreg/detail/effects/schur.hpp"
#include "linreg/detail/least_squares/symmetric_solver.hpp"
#include "linreg/detail/math/conjugate_directions.hpp"

namespace linreg::detail {

/// Solved means that the levels' mean residuals, in the weighted norm over all rows, are at most
/// this share of the column and its effects.
inline constexpr double effects_tolerance = 1e-13;

template <Deferred Double = double>
class LevelSolver {
 public:
  LevelSolver(const SchurComplement<Double>& schur, Execution execution)
      : schur_(schur),
        execution_(execution),
        lower_(schur.matrix(execution)),
        totals_((schur.totals().array() > 0).select(schur.totals(), 1)),
        diagonal_(totals_) {
    constexpr double least_diagonal =
        1e-3;  // of its level's weight, so that it amplifies no rounding
    if (lower_) diagonal_ = lower_->diagonal().cwiseMax(least_diagonal * totals_);
  }

  /// A column of effects for each column of `sums`, which came from columns of these norms.
  Matrix<Double> solve(const Matrix<Double>& sums, const Vector<Double>& norms) {
    constexpr Index most_dense = 1500;
    constexpr Index few_steps = 40;
    Matrix<Double> effects = Matrix<Double>::Zero(sums.rows(), sums.cols());
    const auto all_solved = [&](const auto& method) {
      std::vector<char> solved(static_cast<std::size_t>(sums.cols()));
      const double work =
          work_of_reading(lower_ ? 8 * lower_->nonZeros() : most_dense * most_dense, sums.cols());
      parallel_for(execution_.team(sums.cols(), work), sums.cols(), [&](Index j) {
        Vector<Double> own = effects.col(j);
        at(solved, j) = method(Vector<Double>(sums.col(j)), norms(j), own) ? 1 : 0;
        effects.col(j) = own;
      });
      return std::ranges::count(solved, 0) == 0;
    };
    const auto by_gradients = [&](Index steps) {
      return all_solved(
          [&](const auto& b, Double norm, auto& own) { return descend(b, norm, steps, own); });
    };
    const auto by_factor = [&] {
      const bool is_dense =
          schur_.size() <= most_dense && 16 * lower_->nonZeros() > schur_.size() * schur_.size();
      return (is_dense ? factor_densely() : factor_sparsely()) &&
             all_solved(
                 [&](const auto& b, Double norm, auto& own) { return refine(b, norm, own); });
    };
    const bool is_thin =
        lower_ && lower_->nonZeros() < 4 * schur_.size();  // and so poorly connected
    const bool is_small = lower_ && schur_.size() <= most_dense;
    if (!is_thin && !is_small && by_gradients(few_steps)) return effects;
    if (lower_ && by_factor()) return effects;
    const Index most_steps = 1000 + 2 * schur_.size();
    if (by_gradients(most_steps)) return effects;
    fail<NotConverged>("the absorbed effects did not converge in ", most_steps, " iterations");
  }

 private:
  using Sparse = typename SchurComplement<Double>::Sparse;

  /// Just above the rounding of S, as a share of each level's weight.
  static constexpr double ridge = 1e-13;

  struct SparseFactor : Eigen::SimplicialLDLT<Sparse> {
    /// The multiply-adds of the factorisation, once the pattern is analysed.
    double work() const { return this->m_nonZerosPerCol.template cast<double>().squaredNorm() / 2; }
  };

  Vector<Double> times(const Vector<Double>& v) const {
    return lower_ ? Vector<Double>(lower_->template selfadjointView<Eigen::Lower>() * v)
                  : schur_.times(v);
  }
  bool is_solved(const Vector<Double>& residual, Double norm, const Vector<Double>& effects) const {
    const Double size = norm + std::sqrt(effects.cwiseAbs2().dot(totals_));
    return std::sqrt(residual.cwiseAbs2().cwiseQuotient(totals_).sum()) <= effects_tolerance * size;
  }

  bool descend(const Vector<Double>& b, Double norm, Index steps, Vector<Double>& effects) const {
    ConjugateDirections<Double> directions(1);
    Vector<Double> gradient = times(effects) - b;
    for (Index k = 0; k < steps && !is_solved(gradient, norm, effects); ++k) {
      const auto step = directions.step(gradient.cwiseQuotient(diagonal_), gradient,
                                        [this](const auto& v) { return times(v); });
      if (!step) break;
      effects += step->change;
      gradient += step->gradient_change;
    }
    return is_solved(gradient, norm, effects);
  }

  bool refine(const Vector<Double>& b, Double norm, Vector<Double>& effects) const {
    constexpr int most_steps = 50;
    for (int k = 0; k < most_steps; ++k) {
      const Vector<Double> residual = b - times(effects);
      const bool solved = is_solved(residual, norm, effects);
      effects += dense_ ? dense_->solve(residual) : Vector<Double>(sparse_->solve(residual));
      if (solved) return true;
    }
    return false;
  }

  bool factor_densely() {
    Matrix<Double> full = *lower_;
    full.diagonal() += ridge * totals_;
    dense_.emplace(full, 0, execution_);
    return true;
  }
  /// False if the factor would fill in too much.
  bool factor_sparsely() {
    constexpr double most_work = 1e10;
    const Sparse ridged = *lower_ + Sparse((ridge * totals_).asDiagonal());
    sparse_ = std::make_unique<SparseFactor>();
    sparse_->analyzePattern(ridged);
    if (sparse_->work() > most_work) return false;
    sparse_->factorize(ridged);
    return sparse_->info() == Eigen::Success;
  }

  const SchurComplement<Double>& schur_;
  Execution execution_;
  std::optional<Sparse> lower_;
  Vector<Double> totals_;
  Vector<Double> diagonal_;
  std::optional<SymmetricSolver<Double>> dense_;
  std::unique_ptr<SparseFactor> sparse_;
};

}  // namespace linreg::detail
