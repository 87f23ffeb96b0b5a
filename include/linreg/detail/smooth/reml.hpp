// Choosing several penalties together by restricted maximum likelihood (REML), from moments alone.
//
// The unpenalised columns have been eliminated, which leaves ν degrees of freedom and the products
// C of the others. Coefficient i has the ridge dᵢ = Σⱼ λⱼ·sⱼᵢ. With σ² profiled out, twice the
// negative log-likelihood is, but for a constant,
//
//     ν · log(‖y − Xβ‖² + Σ dᵢβᵢ²) + log det A,   where A = I + D^−½ · C · D^−½.
//
// Newton's method minimises that over ρ = log λ. Each step costs one elimination and its inverse.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "linreg/detail/kernels/matrix_product.hpp"
#include "linreg/detail/least_squares/symmetric_solver.hpp"
#include "linreg/detail/math/tolerances.hpp"

namespace linreg::detail {

template <Deferred Double>
class Reml {
 public:
  /// The sⱼᵢ of one penalty, which are zero but for some coefficients from `first` on.
  struct Penalty {
    Index first;
    Vector<Double> weights;

    auto of(auto& all) const { return all.segment(first, weights.size()); }
  };

  struct Choice {
    Vector<Double> ridges;
    Vector<Double> effective_df;  ///< of each coefficient, from 0 to 1
  };

  /// `products` has y in its last row and column.
  Reml(Matrix<Double> products, std::vector<Penalty> penalties, double df, Execution execution)
      : products_(std::move(products)),
        penalties_(std::move(penalties)),
        size_(products_.rows() - 1),
        df_(df),
        execution_(execution) {}

  Choice choose() {
    for (Penalty& penalty : penalties_) balance(penalty);
    const Vector<Double> start = Vector<Double>::Zero(std::ssize(penalties_));
    // If lines leave nothing to explain, every smooth is a line.
    if (df_ <= 0 || products_(size_, size_) <= 0)
      return {ridges_at(start.array() + farthest), Vector<Double>::Zero(size_)};
    // Rounding in C can make the smallest ridges too small to factor with.
    Point point = point_at(start);
    while (!point.is_valid() && point.rho(0) < farthest)
      point = point_at(point.rho.array() + longest_step);
    if (!point.is_valid())
      fail<NotConverged>("the smooths' penalties could not be chosen; rescale their columns");

    constexpr int most_steps = 200;  // of which about ten are needed
    for (int step = 0;; ++step) {
      const Matrix<Double> inverse = inverse_at(point);
      std::optional<Point> next = step < most_steps ? step_from(point, inverse) : std::nullopt;
      if (!next) return {point.ridges, 1 - inverse.diagonal().array()};
      point = std::move(*next);
    }
  }

 private:
  static constexpr double longest_step = 5;
  /// From the start, in ρ. A ridge that is e to this power too large is as good as infinite.
  static constexpr double farthest = 150;
  /// The gradient is in degrees of freedom, so this is about the error in each term's.
  static constexpr double least_gradient = 1e-9;
  /// Added to the residual sum of squares, as a share of y's: what rounding may take from it.
  static constexpr double residual_floor = 1e-13;

  struct Point {
    Vector<Double> rho;
    Vector<Double> ridges;
    SymmetricSolver<Double> factor;  ///< of A, bordered by y
    Double residual = 0;             ///< with the penalties, as a share of y's square
    Double score = 0;

    bool is_valid() const { return residual > 0; }
  };

  /// Scales a penalty so that at λ = 1 it halves its middle coefficient.
  void balance(Penalty& penalty) const {
    std::vector<Double> ratios;
    for (Index i = 0; i < penalty.weights.size(); ++i) {
      const Double square = products_(penalty.first + i, penalty.first + i);
      if (penalty.weights(i) > 0 && square > 0) ratios.push_back(square / penalty.weights(i));
    }
    if (ratios.empty()) return;
    std::ranges::sort(ratios);
    penalty.weights *= ratios[ratios.size() / 2];
  }

  Vector<Double> ridges_at(const Vector<Double>& rho) const {
    Vector<Double> ridges = Vector<Double>::Zero(size_);
    for (Index j = 0; const Penalty& penalty : penalties_)
      penalty.of(ridges) += std::exp(rho(j++)) * penalty.weights;
    return ridges;
  }

  Point point_at(const Vector<Double>& rho) const {
    const Vector<Double> ridges = ridges_at(rho);
    Vector<Double> scales(size_ + 1);
    scales.head(size_) = ridges.cwiseSqrt().cwiseInverse();
    scales(size_) = 1 / std::sqrt(products_(size_, size_));
    Matrix<Double> bordered = scales.asDiagonal() * products_ * scales.asDiagonal();
    bordered.diagonal().head(size_).array() += 1;

    Point point{rho, ridges, SymmetricSolver<Double>(bordered, 0, execution_)};
    for (Index i = 0; i < size_; ++i) {
      const Double pivot = point.factor.residual_square(i);
      if (!is_finite(pivot) || pivot < 0.5) return point;  // without rounding, it is at least 1
      point.score += std::log(pivot);
    }
    point.residual = point.factor.residual_square(size_) + residual_floor;
    if (point.is_valid()) point.score += df_ * std::log(point.residual);
    return point;
  }

  /// A⁻¹.
  Matrix<Double> inverse_at(const Point& point) const {
    Matrix<Double> root = Matrix<Double>::Zero(size_, size_);
    for (Index i = 0; i < size_; ++i) {
      root.col(i).head(i + 1) = Vector<Double>::Map(point.factor.coefficients(i).high, i + 1) *
                                std::sqrt(point.factor.reciprocal(i));
    }
    return gram_of(const_view_of(root).transposed(), execution_);
  }

  /// The score's gradient and Hessian. With K = A⁻¹, uᵢ = βᵢ·√dᵢ / σ, and wⱼᵢ = λⱼ·sⱼᵢ / dᵢ:
  ///   gⱼ  = Σᵢ wⱼᵢ·(Kᵢᵢ − 1 + uᵢ²)
  ///   Hⱼₖ = δⱼₖ·gⱼ + Σᵢₗ wⱼᵢ·wₖₗ·(δᵢₗ − Kᵢₗ² − 2·uᵢ·Kᵢₗ·uₗ − uᵢ²·uₗ² / ν)
  std::pair<Vector<Double>, Matrix<Double>> derivatives(const Point& point,
                                                        const Matrix<Double>& inverse) const {
    using Array = Eigen::ArrayX<Double>;
    const Array u =
        Array::Map(point.factor.coefficients(size_).high, size_) * std::sqrt(df_ / point.residual);
    const Index count = point.rho.size();
    std::vector<Array> shares;
    for (Index j = 0; const Penalty& penalty : penalties_)
      shares.push_back(std::exp(point.rho(j++)) * penalty.weights.array() /
                       penalty.of(point.ridges).array());

    Vector<Double> gradient = Vector<Double>::Zero(count);
    Matrix<Double> hessian(count, count);
    for (Index j = 0; j < count; ++j) {
      Array sums = Array::Zero(size_);  // over i, for each l
      for (Index i = at(penalties_, j).first; const Double share : at(shares, j)) {
        const auto k = inverse.col(i).array();
        gradient(j) += share * (k(i) - 1 + u(i) * u(i));
        sums -= share * (k * (k + 2 * u(i) * u) + (u(i) * u(i) / df_) * u.square());
        sums(i++) += share;
      }
      for (Index k = 0; k < count; ++k)
        hessian(k, j) = (at(shares, k) * at(penalties_, k).of(sums)).sum();
      hessian(j, j) += gradient(j);
    }
    return {gradient, hessian};
  }

  /// Newton's, after adding to the Hessian's diagonal until it is positive definite. A penalty that
  /// has converged stays as it is.
  Vector<Double> direction_of(Vector<Double> gradient, Matrix<Double> hessian) const {
    for (Index j = 0; j < gradient.size(); ++j) {
      const Double least = std::abs(gradient(j)) / longest_step;
      // On the way to a line the score flattens as e^−ρ, where Newton's steps would all be 1.
      constexpr double nearly_straight = 1e-3;
      const bool flattens = gradient(j) > -nearly_straight &&
                            std::abs(hessian(j, j) + gradient(j)) < -nearly_straight * gradient(j);
      hessian(j, j) = flattens ? least : std::max(std::abs(hessian(j, j)), least);
      if (std::abs(gradient(j)) > least_gradient) continue;
      gradient(j) = 0;
      hessian.row(j).setZero();
      hessian.col(j).setZero();
      hessian(j, j) = 1;
    }
    for (Double shift = 1.0 / 64;; shift *= 2) {
      const SymmetricSolver<Double> solver(hessian, 0, execution_);
      Index pivots = 0;
      while (pivots < solver.size() && solver.is_pivot(pivots)) ++pivots;
      if (pivots == solver.size() || shift > 1 / double_epsilon) return -solver.solve(gradient);
      hessian.diagonal() *= 1 + shift;
    }
  }

  /// Nothing at the minimum.
  std::optional<Point> step_from(const Point& point, const Matrix<Double>& inverse) {
    const auto [gradient, hessian] = derivatives(point, inverse);
    Vector<Double> step = direction_of(gradient, hessian);
    const Double length = step.cwiseAbs().maxCoeff();
    if (length == 0) return std::nullopt;
    step *= std::min(1.0, longest_step / length);

    // The gradient is good to far more digits than the score, so a few last steps go by it alone.
    constexpr int most_blind_steps = 8;
    constexpr int most_halvings = 8;
    const Double noise = plain_sum_error * (df_ / point.residual + static_cast<Double>(size_) +
                                            std::abs(point.score));
    if (-gradient.dot(step) < noise && ++blind_steps_ > most_blind_steps) return std::nullopt;
    for (int halvings = 0; halvings <= most_halvings; ++halvings, step /= 2) {
      Point next = point_at((point.rho + step).cwiseMax(-farthest).cwiseMin(farthest));
      if (next.is_valid() && next.score < point.score + noise) return next;
    }
    return std::nullopt;
  }

  Matrix<Double> products_;
  std::vector<Penalty> penalties_;
  Index size_;
  double df_;
  Execution execution_;
  int blind_steps_ = 0;
};

}  // namespace linreg::detail
