// Quantile regression: the exact minimum of the weighted pinball loss.
//
// In the orthonormal basis of a least-squares fit, a few steps of steepest descent come close. Only
// rows near that fit can still change sides, so a simplex method runs on those, and on more if the
// result shows that it should have. Memory is one copy of X in doubles.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "linreg/core/folds.hpp"
#include "linreg/core/projection.hpp"
#include "linreg/detail/robust/pinball_simplex.hpp"
#include "linreg/solvers/fit.hpp"

namespace linreg {

struct QuantileOptions {
  detail::OptionsTag tag = {};
  bool intercept = true;
  std::optional<int> threads = std::nullopt;
};

namespace detail {

template <class Real>
class QuantileProblem {
 public:
  /// `q` is orthonormal under the weights, whose mean is 1, up to a factor of √rows.
  QuantileProblem(const Matrix<Real>& q, const Vector<Real>& y, const Vector<Real>& weights,
                  Real tau, Execution execution)
      : q_(q), y_(y), weights_(weights), tau_(tau), execution_(execution) {}

  Vector<Real> solve() {
    const Index n = q_.rows();
    gamma_ = times(view_of(q_).transposed(), weights_.cwiseProduct(y_).eval().data(), execution_) /
             static_cast<Real>(n);
    jitter_ = Vector<Real>::Zero(n);
    approach();
    break_ties();
    const auto size = static_cast<double>(q_.cols());
    for (double wanted = 20 * size + 2 * std::sqrt(size * static_cast<double>(n));; wanted *= 2) {
      if (finish(wanted / static_cast<double>(n))) return gamma_;
    }
  }

 private:
  Vector<Real> residuals() const {
    return y_ - times(view_of(q_), gamma_.data(), execution_) + jitter_;
  }

  Real typical(const auto& size) const {
    return weighted_quantile(
        q_.rows(), size, [&](Index i) { return size(i) > 0 ? 1.0 : 0.0; }, 0.5, execution_);
  }

  /// Steepest descent, until the force is no more than a few rows' worth.
  void approach() {
    Real reach = 0;
    std::vector<Weighted> crossings;
    for (int step = 0; step < 30; ++step) {
      const PinballRows<Real> rows(q_, weights_, residuals(), tau_);
      const Vector<Real> force = rows.force(execution_);
      const Real strength = force.norm();
      if (strength <=
          2 * static_cast<Real>(q_.cols()) + 0.1 * std::sqrt(static_cast<Real>(q_.size())))
        return;
      const Vector<Real> direction = force / strength;
      reach /= 8;
      const auto turn =
          rows.search(times(view_of(q_), direction.data(), execution_), strength, reach, crossings);
      if (!turn || crossings[*turn].value == 0) return;
      gamma_ += crossings[*turn].value * direction;
    }
  }

  /// Ties would let the simplex method stall, so y is shaken by far less than any residual that
  /// matters. The rows that it picks are then fitted to y itself.
  void break_ties() {
    const Vector<Real> r = residuals();
    const Real y_size = typical([&](Index i) { return std::abs(y_(i)); });
    const Real size =
        1e-11 * std::min(y_size, typical([&](Index i) { return std::abs(r(i)); })) + 2e-14 * y_size;
    for (Index i = 0; i < y_.size(); ++i) jitter_(i) = size * (random_fraction(0, i) - 0.5);
  }

  /// Solves on the `share` of the rows nearest to the fit. Returns whether that proved enough.
  bool finish(double share) {
    const PinballRows<Real> all(q_, weights_, residuals(), tau_);
    if (norms_.size() == 0) norms_ = row_norms();
    // A row far out in X moves further for the same change of γ.
    const auto distance = [&](Index i) { return std::abs(all.residuals(i)) / norms_(i); };
    const Real band = share < 0.5
                          ? weighted_quantile(
                                q_.rows(), distance, [](Index) { return 1.0; }, share, execution_)
                          : 0;
    std::vector<Index> near;
    for (Index i = 0; i < q_.rows(); ++i) {
      if (share >= 0.5 || distance(i) <= band) near.push_back(i);
    }
    const Matrix<Real> q = take_rows<Matrix<Real>>(view_of(q_), near, execution_);
    const Vector<Real> weights = take_rows<Vector<Real>>(view_of(weights_), near, execution_);
    PinballRows<Real> rows(q, weights,
                           take_rows<Vector<Real>>(view_of(all.residuals), near, execution_), tau_);
    Vector<Real> outside = Vector<Real>::Zero(q.cols());
    if (q.rows() < q_.rows()) outside = all.force(execution_) - rows.force(execution_);
    PinballSimplex<Real> simplex(std::move(rows), std::move(outside), tau_,
                                 static_cast<Real>(q_.rows()), execution_);
    if (!simplex.minimize()) {
      if (share >= 0.5)
        fail<NotConverged>(
            "the quantile fit did not converge; the weights may span too many orders of magnitude");
      return false;
    }

    gamma_ += simplex.change();
    const Vector<Real> after = residuals();
    Vector<Real> agreement = after.cwiseProduct(all.pulls);
    for (const Index i : near) agreement(i) = 0;
    // A long way from the start, the steps' rounding errors are too large beside the residuals.
    const bool went_far =
        simplex.change().norm() >
            1e3 * (gamma_.norm() + typical([&](Index i) { return std::abs(y_(i)); })) &&
        ++restarts_ < 30;
    if (agreement.minCoeff() < 0 || (went_far && gamma_.norm() > 0)) return false;
    gamma_ += simplex.correction([&](Index k) {
      return after(near[static_cast<std::size_t>(k)]) - jitter_(near[static_cast<std::size_t>(k)]);
    });
    return true;
  }

  Vector<Real> row_norms() const {
    Vector<Real> squares = Vector<Real>::Constant(q_.rows(), 1e-300);
    for (Index k = 0; k < q_.cols(); ++k) squares += q_.col(k).cwiseAbs2();
    return squares.cwiseSqrt();
  }

  const Matrix<Real>& q_;
  const Vector<Real>& y_;
  const Vector<Real>& weights_;
  Real tau_;
  Execution execution_;
  Vector<Real> gamma_;
  Vector<Real> jitter_;
  Vector<Real> norms_;
  int restarts_ = 0;
};

template <class Scalar, class Real = double>
LinearFunction<Scalar> fit_quantile(const Dataset& data, double tau,
                                    const QuantileOptions& options) {
  check_fraction(tau, "the quantile");
  check_one_target(data.y.cols);
  const Execution execution = execution_with(options.threads);
  const Solution squares =
      LeastSquares<DoubleWord>(measure(data, execution), options.intercept, execution).solution();
  const Matrix<Real>& root = squares.factor.root;
  const Index p = data.predictors;
  std::vector<Index> kept;
  for (Index k = 0; k <= p; ++k) {
    if (root.col(k).cwiseAbs().maxCoeff() > 0) kept.push_back(k);
  }

  // Rows of weight zero stay in place as rows of zeros, which have no effect.
  Vector<Real> weights = relative_weights<Vector<Real>>(data.weights, data.rows);
  const Real total = data.weights == nullptr ? static_cast<Real>(data.rows)
                                             : copy_of<Vector<Real>>(*data.weights).sum();
  weights /= weights.mean();
  const Matrix<Real> map =
      take_rows<Matrix<Real>>(view_of(root).transposed(), kept, execution).transpose() *
      std::sqrt(total);
  Vector<Real> y = copy_of<Vector<Real>>(data.y);
  Affine<Real> function = function_of<Real>(squares, 0).affine();
  function.level = squares.factor.centred ? weighted_quantile(
                                                data.rows, [&](Index i) { return y(i); },
                                                [&](Index i) { return weights(i); }, 0.5, execution)
                                          : 0;
  y = (weights.array() > 0).select(y.array() - function.level, 0);
  const Real unit = normalizer(y.cwiseAbs().maxCoeff());
  y *= unit;
  auto q = allocate<Matrix<Real>>(data.rows, map.cols());
  for_projected(Projection({data.x, no_columns()}, function, map, execution),
                [&](auto& rows, Index first) {
                  for (Index k = 0; k < rows.size(); ++k)
                    q.col(k).segment(first, rows.rows()) = rows.q(k);
                  for (Index i = first; i < first + rows.rows(); ++i) {
                    if (weights(i) == 0) q.row(i).setZero();
                  }
                });

  Vector<Real> gamma = Vector<Real>::Zero(q.cols());
  if (!kept.empty() && !y.isZero(0))
    gamma = QuantileProblem<Real>(q, y, weights, tau, execution).solve() / unit;
  if (squares.factor.centred) gamma(0) += function.level / map(0, 0);
  const Vector<Real> parameters = map * gamma;
  function.level = parameters(0);
  function.slopes() = parameters.segment(1, p);
  function.intercept = options.intercept ? parameters(p + 1) : 0;
  return function_from<Scalar>(function);
}

}  // namespace detail

/// The plane that has `quantile` of the weight below it: 0.5 is the median, 0.9 the 90th
/// percentile.
template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
LinearFunction<ScalarOf<XData, YData>> fit_quantile(const XData& X, const YData& y,
                                                    const WData& weights, double quantile,
                                                    const QuantileOptions& options = {}) {
  return detail::with_dataset(X, y, weights, [&](const detail::Dataset& data) {
    return detail::fit_quantile<ScalarOf<XData, YData>>(data, quantile, options);
  });
}

template <DenseData XData, DenseData YData>
LinearFunction<ScalarOf<XData, YData>> fit_quantile(const XData& X, const YData& y, double quantile,
                                                    const QuantileOptions& options = {}) {
  return fit_quantile(X, y, detail::Unweighted{}, quantile, options);
}

}  // namespace linreg
