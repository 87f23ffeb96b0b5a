// The exact minimum of Σ wᵢ·ρ(rᵢ), where ρ(r) = r·(τ − [r < 0]) and r = y − Qγ (internal).
//
// The minimum lies where as many residuals are zero as γ has elements. Each step frees one of those
// rows, along the steepest edge, and follows the edge past as many sign changes as still lower the
// loss (Barrodale and Roberts). It starts anywhere, held there by stand-in rows of no weight.
#pragma once

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "linreg/core/standardized.hpp"
#include "linreg/numeric/selection.hpp"

namespace linreg::detail {

template <class Real>
struct PinballRows {
  const Matrix<Real>& q;
  const Vector<Real>& weights;
  Vector<Real> residuals;
  Vector<Real> pulls;  ///< w·τ above the fit, w·(τ − 1) below it, and 0 for a row held at zero

  PinballRows(const Matrix<Real>& coordinates, const Vector<Real>& row_weights, Vector<Real> start,
              Real tau)
      : q(coordinates),
        weights(row_weights),
        residuals(std::move(start)),
        pulls(weights.array() * (tau - (residuals.array() < 0).template cast<Real>())) {}

  /// Σ pullᵢ·qᵢ: the direction of steepest descent.
  Vector<Real> force(Execution execution) const {
    return times(view_of(q).transposed(), pulls.data(), execution);
  }

  /// Lists the rows whose sign changes within `reach` as the fit rises by `rise`, and moves those
  /// that come before the loss turns to the front. Returns how many those are, if it turns.
  std::optional<std::size_t> search(const Vector<Real>& rise, Real descent, Real& reach,
                                    std::vector<Weighted>& crossings) const {
    constexpr Real everywhere = 1e200;
    const Real negligible = 1e-12 * rise.cwiseAbs().maxCoeff();  // such as a held row's duplicate
    for (;; reach = reach > 0 && crossings.size() > 4 ? 8 * reach : everywhere) {
      crossings.clear();
      Real total = 0;
      for (Index i = 0; i < rise.size(); ++i) {
        const Real size = std::abs(rise(i));
        if (std::abs(residuals(i)) > reach * size || pulls(i) * rise(i) <= 0 || size <= negligible)
          continue;
        total += crossings
                     .emplace_back(
                         Weighted{std::max<Real>(residuals(i) / rise(i), 0), weights(i) * size, i})
                     .weight;
      }
      if (total >= descent * (1 - 1e-12) && !crossings.empty()) {
        const std::size_t turn =
            weighted_select<Weighted>(crossings, std::min(descent, total * (1 - 1e-13)));
        reach = 4 * crossings[turn].value;
        return turn;
      }
      if (reach >= everywhere || std::ssize(crossings) == rise.size()) return std::nullopt;
    }
  }
};

template <class Real>
class PinballSimplex {
 public:
  /// `outside` is the force of the other rows, which are taken to keep their signs.
  PinballSimplex(PinballRows<Real> rows, Vector<Real> outside, Real tau, Real total_weight,
                 Execution execution)
      : rows_(std::move(rows)),
        outside_(std::move(outside)),
        tau_(tau),
        tolerance_(1e-13 * total_weight),
        execution_(execution),
        size_(rows_.q.cols()),
        held_(static_cast<std::size_t>(size_), -1),
        change_(Vector<Real>::Zero(size_)) {}

  /// False if the loss falls without end, as it can when too many rows are outside.
  bool minimize() {
    const Index limit = 1000 * size_ + 10 * rows_.q.rows();
    for (Index step = 0, since_refresh = 0; step < limit; ++step) {
      if (since_refresh == 0) refresh();
      const std::optional<Edge> edge = steepest_edge();
      if (!edge && since_refresh == 0) return true;
      if (edge && !follow(*edge)) return false;
      since_refresh = edge ? (since_refresh + 1) % (size_ + 50) : 0;
    }
    fail<NotConverged>("the quantile fit did not converge in ", limit, " steps");
  }

  const Vector<Real>& change() const { return change_; }

  /// The change of γ that makes the held rows' residuals, now `residual(row)`, exactly zero.
  Vector<Real> correction(const auto& residual) const {
    return edges_ * Vector<Real>::NullaryExpr(
                        size_, [&](Index k) { return held(k) < 0 ? 0 : residual(held(k)); });
  }

 private:
  struct Edge {
    Index place;
    Real sign;     ///< +1 if the fit rises above the freed row
    Real descent;  ///< how fast the loss falls
  };

  Index held(Index k) const { return held_[static_cast<std::size_t>(k)]; }

  /// Rebuilds what the steps only update.
  void refresh() {
    Matrix<Real> basis = Matrix<Real>::Identity(size_, size_);
    for (Index k = 0; k < size_; ++k) {
      if (held(k) >= 0) basis.row(k) = rows_.q.row(held(k));
    }
    edges_ = basis.partialPivLu().inverse();
    force_ = outside_ + rows_.force(execution_);
  }

  std::optional<Edge> steepest_edge() const {
    std::optional<Edge> best;
    Real steepest = tolerance_;
    for (Index k = 0; k < size_; ++k) {
      const Real pull = force_.dot(edges_.col(k));
      const Real resistance =
          held(k) < 0 ? 0 : rows_.weights(held(k)) * (pull > 0 ? 1 - tau_ : tau_);
      const Real slope = (std::abs(pull) - resistance) / edges_.col(k).norm();
      if (slope <= steepest) continue;
      steepest = slope;
      best = {k, pull > 0 ? Real{1} : Real{-1}, std::abs(pull) - resistance};
    }
    return best;
  }

  void set_pull(Index row, Real pull) {
    force_ += (pull - rows_.pulls(row)) * rows_.q.row(row).transpose();
    rows_.pulls(row) = pull;
  }

  bool follow(const Edge& edge) {
    const Real length = edges_.col(edge.place).norm();
    const Vector<Real> direction = edges_.col(edge.place) * (edge.sign / length);
    const Vector<Real> rise = times(view_of(rows_.q), direction.data(), execution_);
    const std::optional<std::size_t> turn =
        rows_.search(rise, edge.descent / length, reach_, crossings_);
    if (!turn) return false;
    const Weighted entering = crossings_[*turn];
    change_ += entering.value * direction;
    rows_.residuals -= entering.value * rise;
    for (std::size_t k = 0; k < *turn; ++k) {
      const Index row = crossings_[k].row;
      set_pull(row, rows_.weights(row) * (rows_.pulls(row) > 0 ? tau_ - 1 : tau_));
    }
    const Index freed = std::exchange(held_[static_cast<std::size_t>(edge.place)], entering.row);
    if (freed >= 0) set_pull(freed, rows_.weights(freed) * (edge.sign > 0 ? tau_ - 1 : tau_));
    set_pull(entering.row, 0);

    const RowVector<Real> along = rows_.q.row(entering.row) * edges_;
    const Vector<Real> pivot = edges_.col(edge.place) / along(edge.place);
    edges_.noalias() -= pivot * along;
    edges_.col(edge.place) = pivot;
    return true;
  }

  PinballRows<Real> rows_;
  Vector<Real> outside_;
  Real tau_;
  Real tolerance_;
  Execution execution_;
  Index size_;
  std::vector<Index> held_;  ///< the rows at zero, or −1 for a stand-in
  Vector<Real> change_;
  Matrix<Real> edges_;  ///< the inverse of the held rows: each column moves just one of them
  Vector<Real> force_;
  Real reach_ = 0;  ///< how far the next step is likely to go, at most
  std::vector<Weighted> crossings_;
};

}  // namespace linreg::detail
