// The exact minimum of Σ wᵢ·ρ(rᵢ), where ρ(r) = r·(τ − [r < 0]) and r = y − Qγ.
//
// The minimum lies where as many residuals are zero as γ has elements; those rows are the basis.
// Each step frees one of them, along the steepest edge, and follows the edge past as many sign
// changes as still lower the loss (Barrodale and Roberts). It starts anywhere, held there by
// stand-in rows of no weight.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "linreg/detail/kernels/matrix_product.hpp"
#include "linreg/detail/kernels/triangular.hpp"
#include "linreg/detail/math/order_statistics.hpp"

namespace linreg::detail {

/// A sum is zero once it is this small beside the terms that cancel in it.
inline constexpr double slope_tolerance = 1e-13;

template <Deferred Double = double>
struct PinballRows {
  const Matrix<Double>& q;
  const Vector<Double>& weights;
  Vector<Double> residuals;
  Vector<Double> subgradients;  ///< w·τ above the fit, w·(τ − 1) below it, and 0 in the basis

  PinballRows(const Matrix<Double>& coordinates, const Vector<Double>& row_weights,
              Vector<Double> start, double tau)
      : q(coordinates),
        weights(row_weights),
        residuals(std::move(start)),
        subgradients(weights.array() * (tau - (residuals.array() < 0).template cast<Double>())) {}

  Vector<Double> steepest_descent(Execution execution) const {
    return times(view_of(q).transposed(), subgradients.data(), execution);
  }

  /// The line search. Lists the rows whose sign changes within `reach` as the fit rises by `rise`,
  /// and moves to the front those that come before the loss turns. Returns how many those are, if
  /// it turns. `descent` is how fast it falls at first.
  std::optional<std::size_t> search(const Vector<Double>& rise, double descent, double& reach,
                                    std::vector<Weighted>& crossings) const {
    constexpr double everywhere = 1e200;
    constexpr double rise_rounding = 1e-12;  // as for a duplicate of a row in the basis
    const double negligible = rise_rounding * rise.cwiseAbs().maxCoeff();
    for (;; reach = reach > 0 && crossings.size() > 4 ? 8 * reach : everywhere) {
      crossings.clear();
      double total = 0;
      for (Index i = 0; i < rise.size(); ++i) {
        const double size = std::abs(rise(i));
        if (std::abs(residuals(i)) > reach * size || subgradients(i) * rise(i) <= 0 ||
            size <= negligible)
          continue;
        crossings.push_back({std::max(residuals(i) / rise(i), 0.0), weights(i) * size, i});
        total += crossings.back().weight;
      }
      if (total >= descent * (1 - 10 * slope_tolerance) && !crossings.empty()) {
        const std::size_t turn =
            weighted_select<Weighted>(crossings, std::min(descent, total * (1 - slope_tolerance)));
        reach = 4 * crossings[turn].value;
        return turn;
      }
      if (reach >= everywhere || std::ssize(crossings) == rise.size()) return std::nullopt;
    }
  }
};

template <Deferred Double = double>
class PinballSimplex {
 public:
  /// `outside` is the steepest descent of the other rows, which are taken to keep their signs.
  /// If the weights are `lopsided`, there must be no such rows.
  PinballSimplex(PinballRows<Double> rows, Vector<Double> outside, double tau, double total_weight,
                 bool lopsided, Execution execution)
      : rows_(std::move(rows)),
        outside_(std::move(outside)),
        tau_(tau),
        tolerance_(slope_tolerance * total_weight),
        lopsided_(lopsided),
        execution_(execution),
        size_(rows_.q.cols()),
        basis_(static_cast<std::size_t>(size_), stand_in),
        change_(Vector<Double>::Zero(size_)) {}

  /// False if the loss falls without end, as it can when too many rows are outside.
  bool minimize() {
    constexpr Index steps_per_column = 1000;  // far more than it takes, unless it cycles
    constexpr Index steps_per_row = 10;
    const Index limit = steps_per_column * size_ + steps_per_row * rows_.q.rows();
    const Index refresh_interval = size_ + 50;  // so that refreshing costs no more than the steps
    for (Index step = 0, since_refresh = 0; step < limit; ++step) {
      if (since_refresh == 0) refresh();
      const std::optional<Edge> edge = lopsided_ ? edge_by_rows() : steepest_edge();
      if (!edge && since_refresh == 0) return true;
      if (edge && !follow(*edge)) return false;
      since_refresh = edge ? (since_refresh + 1) % refresh_interval : 0;
    }
    fail<NotConverged>("the quantile fit did not converge in ", limit, " steps");
  }

  const Vector<Double>& change() const { return change_; }

  /// The change of γ that makes the residuals in the basis, now `residual(row)`, exactly zero.
  Vector<Double> correction(const auto& residual) const {
    return edges_ * Vector<Double>::NullaryExpr(size_, [&](Index k) {
             return basic(k) == stand_in ? 0 : residual(basic(k));
           });
  }

 private:
  static constexpr Index stand_in = -1;

  struct Edge {
    Index place;
    double sign;          ///< +1 if the fit rises above the freed row
    double descent;       ///< how fast the loss falls, for a step of unit length
    Vector<Double> rise;  ///< of the fit at each row, likewise
  };

  Index basic(Index k) const { return basis_[static_cast<std::size_t>(k)]; }

  /// Makes column `place` of the inverse the one that moves a new row. `moves` is that row times
  /// the inverse.
  void pivot(Index place, const Vector<Double>& moves) {
    const Vector<Double> edge = edges_.col(place) / moves(place);
    dispatch(execution_.isa, [edges = view_of(edges_), edge = edge.data(),
                              moves = moves.data()]<class Isa>() LINREG_INLINE_LAMBDA {
      for (Index k = 0; k < edges.cols; ++k)
        subtract_run<Isa>(&edges(0, k), moves[k], edge, edges.rows);
    });
    edges_.col(place) = edge;
  }
  Vector<Double> moves_of(Index row) const {
    const Vector<Double> coordinates = rows_.q.row(row);
    return times(view_of(edges_).transposed(), coordinates.data(), one_thread());
  }

  /// Rebuilds what the steps only update, by Gauss-Jordan elimination with partial pivoting.
  void refresh() {
    edges_.setIdentity(size_, size_);
    Vector<Double> open =
        Vector<Double>::NullaryExpr(size_, [&](Index k) { return basic(k) == stand_in ? 0 : 1; });
    for (const Index row : std::vector<Index>(basis_)) {
      if (row == stand_in) continue;
      const Vector<Double> moves = moves_of(row);
      Index place = 0;
      moves.cwiseAbs().cwiseProduct(open).maxCoeff(&place);
      open(place) = 0;
      pivot(place, moves);
      basis_[static_cast<std::size_t>(place)] = row;
    }
    steepest_descent_ = outside_ + rows_.steepest_descent(execution_);
  }

  /// How fast the loss falls along an edge, if the other rows make it fall by `others` as the freed
  /// row's fit rises by 1.
  double descent_along(Index place, double others) const {
    const double own =
        basic(place) == stand_in ? 0 : rows_.weights(basic(place)) * (others > 0 ? 1 - tau_ : tau_);
    return (std::abs(others) - own) / edges_.col(place).norm();
  }
  Vector<Double> edge_descents() const {
    return Vector<Double>::NullaryExpr(
        size_, [&](Index k) { return descent_along(k, steepest_descent_.dot(edges_.col(k))); });
  }
  Vector<Double> rise_along(Index place) const {
    return times(view_of(rows_.q), &edges_(0, place), execution_);
  }
  Edge edge_at(Index place, double others, const Vector<Double>& rise) const {
    const double sign = others > 0 ? 1 : -1;
    return {place, sign, descent_along(place, others), rise * (sign / edges_.col(place).norm())};
  }

  std::optional<Edge> steepest_edge() const {
    Index place = 0;
    if (edge_descents().maxCoeff(&place) <= tolerance_) return std::nullopt;
    return edge_at(place, steepest_descent_.dot(edges_.col(place)), rise_along(place));
  }

  /// The rounding of heavy rows would swamp an edge that moves only light ones. So each edge is
  /// summed afresh, over just the rows that it moves.
  std::optional<Edge> edge_by_rows() const {
    constexpr double unmoved = 1e-10;
    Vector<Double> promise = edge_descents();
    for (Index tried = 0; tried < size_; ++tried) {
      Index place = 0;
      promise.maxCoeff(&place);
      promise(place) = std::numeric_limits<double>::lowest();
      Vector<Double> rise = rise_along(place);
      rise = (rise.array().abs() > unmoved * rise.cwiseAbs().maxCoeff()).select(rise, 0);
      Edge edge = edge_at(place, rows_.subgradients.dot(rise), rise);
      if (edge.descent > slope_tolerance * rows_.subgradients.cwiseAbs().dot(edge.rise.cwiseAbs()))
        return edge;
    }
    return std::nullopt;
  }

  void set_subgradient(Index row, double value) {
    steepest_descent_ += (value - rows_.subgradients(row)) * rows_.q.row(row).transpose();
    rows_.subgradients(row) = value;
  }
  void set_side(Index row, bool below) {
    set_subgradient(row, rows_.weights(row) * (below ? tau_ - 1 : tau_));
  }

  bool follow(const Edge& edge) {
    const std::optional<std::size_t> turn =
        rows_.search(edge.rise, edge.descent, reach_, crossings_);
    if (!turn) return false;
    const Weighted entering = crossings_[*turn];
    change_ += entering.value * edge.sign * edges_.col(edge.place).normalized();
    rows_.residuals -= entering.value * edge.rise;
    for (std::size_t k = 0; k < *turn; ++k)
      set_side(crossings_[k].row, rows_.subgradients(crossings_[k].row) > 0);
    const Index freed = std::exchange(basis_[static_cast<std::size_t>(edge.place)], entering.row);
    if (freed != stand_in) set_side(freed, edge.sign > 0);
    set_subgradient(entering.row, 0);
    pivot(edge.place, moves_of(entering.row));
    return true;
  }

  PinballRows<Double> rows_;
  Vector<Double> outside_;
  double tau_;
  double tolerance_;
  bool lopsided_;
  Execution execution_;
  Index size_;
  std::vector<Index> basis_;
  Vector<Double> change_;
  Matrix<Double> edges_;  ///< the inverse of the basis: each column moves just one of its rows
  Vector<Double> steepest_descent_;
  double reach_ = 0;  ///< how far the next step is likely to go, at most
  std::vector<Weighted> crossings_;
};

}  // namespace linreg::detail
