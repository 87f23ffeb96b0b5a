// Solves S·α = b for the Schur complement of the effects, which is singular.
//
// Where levels are well connected, a few conjugate gradients on the rows do. Where they are not, S
// is sparse or small, so it is factored with a slight ridge, and refinement takes that out again.
#pragma once

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "linreg/detail/effects/schur.hpp"
#include "linreg/detail/least_squares/symmetric_solver.hpp"

namespace linreg::detail {

/// Solved means that the levels' mean residuals, in the weighted norm over all rows, are at most
/// this share of the column and its effects.
inline constexpr double effects_tolerance = 1e-13;

template <Deferred Double = double>
class LevelSolver {
 public:
  /// Each column of `sums` came from a column of that norm. All must outlive this.
  LevelSolver(const SchurComplement<Double>& schur, const Matrix<Double>& sums,
              const Vector<Double>& norms, Execution execution)
      : schur_(schur),
        sums_(sums),
        norms_(norms),
        execution_(execution),
        totals_((schur.totals().array() > 0).select(schur.totals(), 1)),
        diagonal_(totals_),
        effects_(Matrix<Double>::Zero(sums.rows(), sums.cols())) {}

  /// A column of effects for each column of sums.
  Matrix<Double> solve() && {
    constexpr Index few_steps = 40;
    if (by_gradients(few_steps, true)) return std::move(effects_);
    lower_ = schur_.matrix(execution_);
    if (lower_) {
      constexpr double least_diagonal =
          1e-3;  // of its level's weight, so that it amplifies no rounding
      diagonal_ = lower_->diagonal().cwiseMax(least_diagonal * totals_);
      const bool is_thin = lower_->nonZeros() < 4 * schur_.size();  // and so poorly connected
      const bool is_small = schur_.size() <= most_dense;
      if ((!is_thin && !is_small && by_gradients(few_steps, false)) || by_factor())
        return std::move(effects_);
    }
    const Index most_steps = 1000 + 2 * schur_.size();
    if (by_gradients(most_steps, false)) return std::move(effects_);
    fail<NotConverged>("the absorbed effects did not converge in ", most_steps, " iterations");
  }

 private:
  using Sparse = typename SchurComplement<Double>::Sparse;
  using Lanes = typename SchurComplement<Double>::Lanes;
  using Lane = typename SchurComplement<Double>::Lane;

  static constexpr Index most_dense = 1500;

  /// Just above the rounding of S, as a share of each level's weight.
  static constexpr double ridge = 1e-13;

  struct SparseFactor : Eigen::SimplicialLDLT<Sparse> {
    /// The multiply-adds of the factorisation, once the pattern is analysed.
    double work() const {
      const auto* const starts = this->m_matrix.outerIndexPtr();
      double squares = 0;
      for (Index j = 0; j < this->m_matrix.cols(); ++j)
        squares += std::pow(starts[j + 1] - starts[j], 2);
      return squares / 2;
    }
  };

  /// Whether `solve(k)` is true for all k up to `count`.
  bool all_solved(Index count, const auto& solve) const {
    std::vector<char> solved(static_cast<std::size_t>(count));
    const double work =
        work_of_reading(lower_ ? lower_->nonZeros() : schur_.rows(), 8 * sums_.cols());
    parallel_for(execution_.team(count, work), count,
                 [&](Index k) { at(solved, k) = solve(k) ? 1 : 0; });
    return std::ranges::count(solved, 0) == 0;
  }

  /// The residuals of each row of effects, over the most that they may be.
  auto excess(const auto& residuals, const auto& norms, const auto& effects) const {
    const auto totals = totals_.transpose().array();
    const auto sizes =
        (norms + (effects.square().rowwise() * totals).rowwise().sum().sqrt()).eval();
    const auto left = (residuals.square().rowwise() / totals).rowwise().sum().sqrt().eval();
    return (left == 0).select(left, left / (effects_tolerance * sizes)).eval();
  }

  /// If `impatient`, it gives up unless each step halves the residuals.
  bool by_gradients(Index steps, bool impatient) {
    constexpr Index width = Lane::SizeAtCompileTime;
    return all_solved(ceil_div(sums_.cols(), width), [&](Index block) {
      const Index first = block * width;
      const Index count = std::min(width, sums_.cols() - first);
      const auto lanes_of = [&](const auto& columns) {
        Lanes lanes = Lanes::Zero(width, columns.rows());
        lanes.topRows(count) = columns.middleCols(first, count).transpose();
        return lanes;
      };
      Lanes effects = lanes_of(effects_);
      const bool solved =
          descend(lanes_of(sums_), lanes_of(norms_.transpose()), steps, impatient, effects);
      effects_.middleCols(first, count) = effects.topRows(count).transpose();
      return solved;
    });
  }

  Lanes times(const Lanes& v) const {
    if (!lower_) return schur_.times(v);
    return (v.matrix() * lower_->template selfadjointView<Eigen::Lower>()).array();
  }

  /// Conjugate gradients in each lane. One that is solved stands still.
  bool descend(Lanes residuals, const Lane& norms, Index steps, bool impatient,
               Lanes& effects) const {
    if (!effects.isZero(0)) residuals -= times(effects);
    Lanes direction = Lanes::Zero(residuals.rows(), residuals.cols());
    Lane last_product = Lane::Ones();
    Lane left = excess(residuals, norms, effects);
    Double before = left.maxCoeff();
    for (Index k = 0; k < steps && left.maxCoeff() > 1; ++k) {
      if (const Double now = left.maxCoeff();
          impatient && 2 * now > std::exchange(before, now) && k > 0)
        break;
      const Lanes scaled = residuals.rowwise() / diagonal_.transpose().array();
      const Lane product = (scaled * residuals).rowwise().sum();
      const Lane kept = (left > 1).select(product / last_product, 0);
      direction = scaled + direction.colwise() * kept;
      const Lanes image = times(direction);
      const Lane curvature = (direction * image).rowwise().sum();
      const Lane length = (left > 1 && curvature > 0).select(product / curvature, 0);
      if (length.isZero(0)) break;
      effects += direction.colwise() * length;
      residuals -= image.colwise() * length;
      last_product = product;
      left = excess(residuals, norms, effects);
    }
    return (left <= 1).all();
  }

  bool by_factor() {
    const bool is_dense =
        schur_.size() <= most_dense && 16 * lower_->nonZeros() > schur_.size() * schur_.size();
    return (is_dense ? factor_densely() : factor_sparsely()) &&
           all_solved(sums_.cols(), [this](Index j) { return refine(j); });
  }

  bool refine(Index j) {
    constexpr int most_steps = 50;
    auto effects = effects_.col(j);
    for (int k = 0; k < most_steps; ++k) {
      const Vector<Double> residual =
          sums_.col(j) - lower_->template selfadjointView<Eigen::Lower>() * effects;
      const bool solved =
          excess(residual.transpose().array(), norms_(j), effects.transpose().array())(0) <= 1;
      effects += dense_ ? dense_->solve(residual) : solve_sparsely(residual);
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
    // Eigen puts vectors of up to 128 KB on the stack, so unit rows make all but small ones longer.
    constexpr Index small_size = 128;
    constexpr Index heap_size =
        EIGEN_STACK_ALLOCATION_LIMIT / sizeof(typename Sparse::StorageIndex) + 1;
    const Index size =
        schur_.size() <= small_size ? schur_.size() : std::max(schur_.size(), heap_size);
    Vector<Double> ridges = Vector<Double>::Ones(size);
    ridges.head(schur_.size()) = ridge * totals_;
    Sparse ridged = *lower_;
    ridged.conservativeResize(size, size);
    ridged += Sparse(ridges.asDiagonal());
    sparse_ = std::make_unique<SparseFactor>();
    sparse_->analyzePattern(ridged);
    if (sparse_->work() > most_work) return false;
    sparse_->factorize(ridged);
    return sparse_->info() == Eigen::Success;
  }

  Vector<Double> solve_sparsely(const Vector<Double>& residual) const {
    Vector<Double> padded = Vector<Double>::Zero(sparse_->rows());
    padded.head(residual.size()) = residual;
    return sparse_->solve(padded).eval().head(residual.size());
  }

  const SchurComplement<Double>& schur_;
  const Matrix<Double>& sums_;
  const Vector<Double>& norms_;
  Execution execution_;
  std::optional<Sparse> lower_;
  Vector<Double> totals_;
  Vector<Double> diagonal_;
  Matrix<Double> effects_;
  std::optional<SymmetricSolver<Double>> dense_;
  std::unique_ptr<SparseFactor> sparse_;
};

}  // namespace linreg::detail
