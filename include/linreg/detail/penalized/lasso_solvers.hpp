// Lasso solutions for falling penalties, each starting from the last (internal).
//
// Tall problems hand all their correlations to the active-set method. Wide ones hand over only
// those of a working set, which grows by a cautious strong rule and by whatever then proves to
// belong in it.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "linreg/core/standardized.hpp"
#include "linreg/detail/penalized/active_set.hpp"

namespace linreg::detail {

struct LassoShape {
  double l1_ratio;
  bool standardize;
  const std::vector<double>& factors;  ///< empty for all ones
};

template <class Real>
class LassoSolver {
 public:
  LassoSolver(Correlations<Real>&& problem, const LassoShape& shape)
      : units_(std::move(problem.units)),
        h_(std::move(problem.of_x)),
        b_(std::move(problem.with_y)),
        working_(b_.size()) {
    start(shape);
  }

  LassoSolver(StandardRows<Real>&& problem, const LassoShape& shape, Execution execution)
      : units_(problem.units), rows_(std::move(problem)), execution_(execution) {
    b_ = times(rows_->x().transposed(), rows_->y().data(), execution);
    gradient_ = b_;
    known_residuals_.setZero(rows_->z.rows(), 2);
    known_gradients_.setZero(b_.size(), 2);
    start(shape);
  }

  const Units<Real>& units() const { return units_; }

  /// The least penalty at which every penalised coefficient is zero; as in glmnet, an `l1_ratio`
  /// below 0.001 counts as that.
  Real highest_penalty() const { return first_ / std::max(l1_ratio_, 1e-3); }

  /// Standardised coefficients.
  Vector<Real> solve(Real penalty) {
    // A long jump would put every column in the working set at once.
    while (rows_ && l1_ratio_ > 0 && penalty * l1_ratio_ < 0.7 * previous_ &&
           previous_ > 1e-8 * first_)
      solve_for(0.8 * previous_ / l1_ratio_);
    solve_for(penalty);
    Vector<Real> beta = Vector<Real>::Zero(b_.size());
    for (Index k = 0; k < working_; ++k)
      beta(column_[static_cast<std::size_t>(k)]) = set_.beta()(k);
    return beta;
  }

 private:
  void start(const LassoShape& shape) {
    const Index p = b_.size();
    l1_ratio_ = shape.l1_ratio;
    const Vector<Real> unit = units_.penalty_units(shape.standardize);
    l1_ = shape.factors.empty()
              ? unit
              : unit.cwiseProduct(Eigen::Map<const Vector<Real>>(shape.factors.data(), p));
    l2_ = l1_.cwiseProduct(unit);
    if (units_.y_sd() > 0) l1_ /= units_.y_sd();
    column_.resize(static_cast<std::size_t>(p));
    std::iota(column_.begin(), column_.end(), 0);

    solve_for(std::nullopt);
    if (!rows_) gradient_ = b_ - h_ * set_.beta();
    for (Index k = 0; k < p; ++k) {
      if (l1_(k) > 0) first_ = std::max(first_, std::abs(gradient_(k)) / l1_(k));
    }
    previous_ = first_ = first_ > 0 ? first_ : 1;
  }

  /// With no penalty given, fits only the columns that have none.
  void solve_for(std::optional<Real> penalty) {
    const Real l1 = penalty.value_or(0) * l1_ratio_;
    const Real l2 = penalty.value_or(0) * (1 - l1_ratio_);
    const auto admit_above = [&](Real threshold) {
      const Index before = working_;
      for (Index k = working_; k < b_.size(); ++k) {
        if (penalty ? std::abs(gradient_(k)) > threshold * l1_(k) : l1_(k) == 0) admit(k);
      }
      return working_ > before;
    };
    admit_above(l1 - std::max<Real>(previous_ - l1, 0) / 4);
    do {
      std::vector<typename ActiveSet<Real>::Variable> variables;
      for (Index k = 0; k < working_; ++k) {
        constexpr Real prohibitive = 2;  // above any correlation
        variables.push_back({penalty || l1_(k) == 0 ? l1 * l1_(k) : prohibitive, l2 * l2_(k)});
      }
      set_.minimize(h_, b_, variables);
      if (rows_ && working_ > 0) update_gradient(l1);
    } while (admit_above(l1));
    previous_ = l1;
  }

  /// The residual moves almost in a straight line, so a mix of the last two that were multiplied
  /// out gives every gradient to within what the mix misses. Only those that may then exceed
  /// `threshold` are computed, unless they are many.
  void update_gradient(Real threshold) {
    Vector<Real> residual = rows_->y();
    subtract_sparse_product(execution_.isa, rows_->x().middle_cols(0, working_), set_.beta().data(),
                            residual.data());
    const Index rest = b_.size() - working_;
    Vector<Real> missed = residual;
    gradient_.setZero();
    for (Index k = 0; k < 2; ++k) {
      const Real share = known_residuals_.col(k).dot(missed);
      missed -= share * known_residuals_.col(k);
      gradient_ += share * known_gradients_.col(k);
    }
    const Real margin = missed.norm() + 1e-9 * residual.norm();
    std::vector<Index> doubtful;
    for (Index k = working_; k < b_.size(); ++k) {
      if (std::abs(gradient_(k)) + margin > threshold * l1_(k)) doubtful.push_back(k);
    }
    if (std::ssize(doubtful) < rest / 8) {
      for (const Index k : doubtful) gradient_(k) = rows_->z.col(k).dot(residual);
      return;
    }
    gradient_.tail(rest) =
        times(rows_->x().middle_cols(working_, rest).transposed(), residual.data(), execution_);
    remember(residual);
  }

  /// Keeps this residual and the one before, made orthonormal, with their gradients.
  void remember(const Vector<Real>& residual) {
    const auto keep = [](auto& known, const Vector<Real>& newest, Real scale, Real overlap,
                         Real rest_scale) {
      known.col(1) = (known.col(0) - overlap * scale * newest) * rest_scale;
      known.col(0) = scale * newest;
    };
    const Real scale = residual.norm() > 0 ? 1 / residual.norm() : 0;
    const Real overlap = known_residuals_.col(0).dot(residual) * scale;
    const Real rest = (known_residuals_.col(0) - overlap * scale * residual).norm();
    keep(known_residuals_, residual, scale, overlap, rest > 1e-5 ? 1 / rest : 0);
    keep(known_gradients_, gradient_, scale, overlap, rest > 1e-5 ? 1 / rest : 0);
  }

  /// Moves a column to the end of the working set, which is kept at the front.
  void admit(Index k) {
    const Index place = working_++;
    check_dense_width(working_);
    rows_->z.col(place).swap(rows_->z.col(k));
    for (Vector<Real>* values : {&b_, &gradient_, &l1_, &l2_})
      std::swap((*values)(place), (*values)(k));
    known_gradients_.row(place).swap(known_gradients_.row(k));
    std::swap(column_[static_cast<std::size_t>(place)], column_[static_cast<std::size_t>(k)]);
    if (place == h_.cols()) h_.conservativeResize(2 * place + 64, 2 * place + 64);
    const Vector<Real> products =
        times(rows_->x().middle_cols(0, working_).transposed(), &rows_->z(0, place), execution_);
    h_.col(place).head(working_) = products;
    h_.row(place).head(working_) = products.transpose();
    h_(place, place) = 1;
  }

  Units<Real> units_;
  std::optional<StandardRows<Real>> rows_;
  Execution execution_ = one_thread();
  Matrix<Real> h_;
  Vector<Real> b_;
  Index working_ = 0;
  Vector<Real> gradient_;  ///< of the columns outside the working set
  Vector<Real> l1_;        ///< each column's share of the two penalties
  Vector<Real> l2_;
  Matrix<Real> known_residuals_;
  Matrix<Real> known_gradients_;
  std::vector<Index> column_;  ///< the caller's number for each
  Real l1_ratio_ = 1;
  Real first_ = 0;     ///< the highest l1 penalty that matters
  Real previous_ = 0;  ///< the last one solved for
  ActiveSet<Real> set_;
};

}  // namespace linreg::detail
