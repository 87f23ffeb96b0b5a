// `fit_quantile`. In the orthonormal basis of a least-squares fit, a few steps of steepest descent
// come close. Only rows near that fit can still change sides, so a simplex method runs on those,
// and on more if the result shows that it should have.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "linreg/detail/data/with_dataset.hpp"
#include "linreg/detail/kernels/projection.hpp"
#include "linreg/detail/least_squares/solve.hpp"
#include "linreg/detail/math/random.hpp"
#include "linreg/detail/robust/pinball_simplex.hpp"

namespace linreg::detail {

template <Deferred Double>
class QuantileProblem {
 public:
  /// The weights have a mean of 1. `q` is orthonormal up to a factor of √rows: under the weights,
  /// or without them if they are `lopsided`.
  QuantileProblem(const Matrix<Double>& q, const Vector<Double>& y, const Vector<Double>& weights,
                  double tau, bool lopsided, Execution execution)
      : q_(q), y_(y), weights_(weights), tau_(tau), lopsided_(lopsided), execution_(execution) {}

  Vector<Double> solve() {
    const Index n = q_.rows();
    const Vector<Double> weighted_y = lopsided_ ? y_ : Vector<Double>(weights_.cwiseProduct(y_));
    gamma_ =
        times(view_of(q_).transposed(), weighted_y.data(), execution_) / static_cast<Double>(n);
    jitter_ = Vector<Double>::Zero(n);
    if (!lopsided_) approach();
    break_ties();
    const auto size = static_cast<double>(q_.cols());
    for (double wanted = 20 * size + 2 * std::sqrt(size * static_cast<double>(n));; wanted *= 2) {
      if (finish(lopsided_ ? 1 : wanted / static_cast<double>(n))) return gamma_;
    }
  }

 private:
  Vector<Double> residuals() const {
    return y_ - times(view_of(q_), gamma_.data(), execution_) + jitter_;
  }

  Double typical(const auto& size) const {
    return weighted_quantile(
        q_.rows(), size, [&](Index i) { return size(i) > 0 ? 1.0 : 0.0; }, 0.5, execution_);
  }

  /// Steepest descent, until the subgradient is no more than a few rows' worth.
  void approach() {
    Double reach = 0;
    std::vector<Weighted> crossings;
    constexpr int most_steps = 30;
    constexpr double share_of_chance = 0.1;  // of the subgradient that sampling alone would leave
    const double near_enough = 2 * static_cast<double>(q_.cols()) +
                               share_of_chance * std::sqrt(static_cast<double>(q_.size()));
    for (int step = 0; step < most_steps; ++step) {
      const PinballRows<Double> rows(q_, weights_, residuals(), tau_);
      const Vector<Double> descent = rows.steepest_descent(execution_);
      const double slope = descent.norm();
      if (slope <= near_enough) return;
      const Vector<Double> direction = descent / slope;
      reach /= 8;
      const auto turn =
          rows.search(times(view_of(q_), direction.data(), execution_), slope, reach, crossings);
      if (!turn || crossings[*turn].value == 0) return;
      gamma_ += crossings[*turn].value * direction;
    }
  }

  /// Ties would let the simplex method stall, so y is shaken by far less than any residual that
  /// matters. The rows that it picks are then fitted to y itself.
  void break_ties() {
    const Vector<Double> r = residuals();
    const Double y_size = typical([&](Index i) { return std::abs(y_(i)); });
    constexpr double share_of_residual = 1e-11;
    constexpr double above_rounding = 2e-14;  // of y, or the shaking would be lost in it
    const Double size =
        share_of_residual * std::min(y_size, typical([&](Index i) { return std::abs(r(i)); })) +
        above_rounding * y_size;
    for (Index i = 0; i < y_.size(); ++i) jitter_(i) = size * (random_fraction(0, i) - 0.5);
  }

  /// Solves on the `share` of the rows nearest to the fit. Returns whether that proved enough.
  bool finish(double share) {
    const PinballRows<Double> all(q_, weights_, residuals(), tau_);
    if (norms_.size() == 0) norms_ = row_norms();
    // A row far out in X moves further for the same change of γ.
    const auto distance = [&](Index i) { return std::abs(all.residuals(i)) / norms_(i); };
    const Double band = share < 0.5
                            ? weighted_quantile(
                                  q_.rows(), distance, [](Index) { return 1.0; }, share, execution_)
                            : 0;
    std::vector<Index> near;
    for (Index i = 0; i < q_.rows(); ++i) {
      if (share >= 0.5 || distance(i) <= band) near.push_back(i);
    }
    const Matrix<Double> q = take_rows<Matrix<Double>>(view_of(q_), near, execution_);
    const Vector<Double> weights = take_rows<Vector<Double>>(view_of(weights_), near, execution_);
    PinballRows<Double> rows(
        q, weights, take_rows<Vector<Double>>(view_of(all.residuals), near, execution_), tau_);
    Vector<Double> outside = Vector<Double>::Zero(q.cols());
    if (q.rows() < q_.rows())
      outside = all.steepest_descent(execution_) - rows.steepest_descent(execution_);
    PinballSimplex<Double> simplex(std::move(rows), std::move(outside), tau_,
                                   static_cast<Double>(q_.rows()), lopsided_, execution_);
    if (!simplex.minimize()) {
      if (share >= 0.5)
        fail<NotConverged>(
            "the quantile fit did not converge; the columns may be too nearly dependent");
      return false;
    }

    gamma_ += simplex.change();
    const Vector<Double> after = residuals();
    Vector<Double> agreement = after.cwiseProduct(all.subgradients);
    for (const Index i : near) agreement(i) = 0;
    // A long way from the start, the steps' rounding errors are too large beside the residuals.
    constexpr double far = 1e3;
    constexpr int most_restarts = 30;
    const double size = gamma_.norm() + typical([&](Index i) { return std::abs(y_(i)); });
    const bool went_far = simplex.change().norm() > far * size && restarts_ < most_restarts;
    if (went_far) ++restarts_;
    if (agreement.minCoeff() < 0 || (went_far && gamma_.norm() > 0)) return false;
    gamma_ += simplex.correction([&](Index k) {
      return after(near[static_cast<std::size_t>(k)]) - jitter_(near[static_cast<std::size_t>(k)]);
    });
    return true;
  }

  Vector<Double> row_norms() const {
    Vector<Double> squares =
        Vector<Double>::Constant(q_.rows(), std::numeric_limits<double>::min());
    for (Index k = 0; k < q_.cols(); ++k) squares += q_.col(k).cwiseAbs2();
    return squares.cwiseSqrt();
  }

  const Matrix<Double>& q_;
  const Vector<Double>& y_;
  const Vector<Double>& weights_;
  double tau_;
  bool lopsided_;
  Execution execution_;
  Vector<Double> gamma_;
  Vector<Double> jitter_;
  Vector<Double> norms_;
  int restarts_ = 0;
};

/// Past this ratio of weights, light rows are lost in a basis that is orthonormal under them.
inline constexpr double most_even_weights = 1e6;

/// The fits share their basis.
template <Deferred Double = double>
std::vector<Affine<Double>> solve_quantiles(const Dataset& data, std::span<const double> taus,
                                            bool intercept, Execution execution) {
  // Rows of weight zero stay in place as rows of zeros, which have no effect.
  Vector<Double> weights = relative_weights<Double>(data.weights, data.rows);
  const double lightest = (weights.array() > 0).select(weights, 1).minCoeff();
  const bool lopsided = lightest * most_even_weights < 1;
  weights /= weights.mean();
  Vector<Double> basis_weights;
  if (data.weights != nullptr)
    basis_weights = lopsided ? Vector<Double>(weights.cwiseSign()) : weights;
  const StoredColumns<Double> basis_column(const_view_of(basis_weights), "weights");
  const Solution squares =
      LeastSquares<DoubleWord>(
          measure({data.x, data.y, data.weights == nullptr ? nullptr : &basis_column}, execution),
          intercept, execution)
          .solution();
  const Matrix<Double>& root = squares.design.root;
  const Index p = data.predictors;
  std::vector<Index> kept;
  for (Index k = 0; k <= p; ++k) {
    if (root.col(k).cwiseAbs().maxCoeff() > 0) kept.push_back(k);
  }

  const Matrix<Double> map =
      take_rows<Matrix<Double>>(view_of(root).transposed(), kept, execution).transpose() *
      std::sqrt(static_cast<double>(data.rows));
  Vector<Double> y = values_of<Double>(data.y);
  Affine<Double> function = affine_of<Double>(squares, 0);
  function.at_centre = squares.design.centred
                           ? weighted_quantile(
                                 data.rows, [&](Index i) { return y(i); },
                                 [&](Index i) { return weights(i); }, 0.5, execution)
                           : 0;
  y = (weights.array() > 0).select(y.array() - function.at_centre, 0);
  const Double unit = normalizer(y.cwiseAbs().maxCoeff());
  y *= unit;
  auto q = allocate<Matrix<Double>>(data.rows, map.cols());
  for_projected(Projection({data.x, no_columns()}, function, map, execution),
                [&](auto& rows, Index start, Index count) {
                  rows.for_blocks(start, count, [&](Index first) {
                    for (Index k = 0; k < rows.size(); ++k)
                      q.col(k).segment(first, rows.rows()) = rows.q(k);
                    for (Index i = first; i < first + rows.rows(); ++i) {
                      if (weights(i) == 0) q.row(i).setZero();
                    }
                  });
                });

  std::vector<Affine<Double>> fits(taus.size(), function);
  for (auto tau = taus.begin(); Affine<Double> & fit : fits) {
    Vector<Double> gamma = Vector<Double>::Zero(q.cols());
    if (!kept.empty() && !y.isZero(0))
      gamma = QuantileProblem<Double>(q, y, weights, *tau++, lopsided, execution).solve() / unit;
    if (squares.design.centred) gamma(0) += function.at_centre / map(0, 0);
    const Vector<Double> parameters = map * gamma;
    fit.at_centre = parameters(0);
    fit.slopes() = parameters.segment(1, p);
    fit.intercept = intercept ? parameters(p + 1) : 0;
  }
  return fits;
}

/// The columns that `fit`'s rule would keep, found a few at a time, so that wide data needs only
/// rows² memory.
inline std::vector<Index> independent_columns(const Dataset& data, bool intercept,
                                              Execution execution) {
  const Partition batches{data.predictors, std::max<Index>(data.rows / 2, 16)};
  std::vector<Index> kept;
  for (Index batch = 0; batch < batches.parts(); ++batch) {
    for (Index j = 0; j < batches.size(batch); ++j) kept.push_back(batches.first(batch) + j);
    const Solution found =
        LeastSquares<DoubleWord>(
            measure({SelectedColumns(data.x, kept), no_columns(), data.weights}, execution),
            intercept, execution)
            .solution();
    for (Index erased = 0; const Index place : found.report.dropped)
      kept.erase(kept.begin() + (place - erased++));
    if (static_cast<double>(found.report.rank + (intercept ? 1 : 0)) >= found.design.weights.rows)
      break;
  }
  return kept;
}

template <std::floating_point Scalar, Deferred Double = double>
std::vector<LinearFunction<Scalar>> quantiles_of_rows(const Dataset& data,
                                                      std::span<const double> taus, bool intercept,
                                                      Execution execution) {
  if (taus.empty()) fail("there are no quantiles to fit");
  for (const double tau : taus) check_fraction(tau, "the quantile");
  std::vector<LinearFunction<Scalar>> functions;
  if (data.predictors <= data.rows) {
    for (const Affine<Double>& fit : solve_quantiles<Double>(data, taus, intercept, execution))
      functions.push_back(function_from<Scalar>(fit));
    return functions;
  }

  check_values(data);  // here, where columns still have the caller's numbers
  const std::vector<Index> kept = independent_columns(data, intercept, execution);
  for (const Affine<Double>& fit : solve_quantiles<Double>(
           {SelectedColumns(data.x, kept), data.y, data.weights}, taus, intercept, execution)) {
    Affine<Double> function{fit.intercept, fit.at_centre, Matrix<Double>::Zero(data.predictors, 2)};
    function.terms(kept, Eigen::seqN(0, 2)) = fit.terms;
    functions.push_back(function_from<Scalar>(function));
  }
  return functions;
}

/// Sorts each row's predictions into the order of their quantiles.
template <std::floating_point Scalar>
void rearrange(Matrix<Scalar>& predictions, const std::vector<double>& taus) {
  std::vector<Index> rising(taus.size());
  std::iota(rising.begin(), rising.end(), 0);
  std::ranges::sort(rising, {}, [&](Index k) { return at(taus, k); });
  for (Index i = 0; i < predictions.rows(); ++i) {
    const auto value = [&](std::size_t rank) -> Scalar& { return predictions(i, rising[rank]); };
    for (std::size_t next = 1; next < rising.size(); ++next) {
      for (std::size_t rank = next; rank > 0 && value(rank) < value(rank - 1); --rank)
        std::swap(value(rank), value(rank - 1));
    }
  }
}

}  // namespace linreg::detail
