// A smooth's penalty, ∫f″², in coordinates that make it a weighted sum of squares.
//
// A surface has a penalty along each axis. Products of the two axes' eigenvectors make both
// diagonal at once.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "linreg/detail/features/smooth.hpp"

namespace linreg::detail {

template <Deferred Double>
struct Roughness {
  /// Each column holds the coefficients of one shape.
  Matrix<Double> shapes;
  /// For each shape, its penalty along each axis. Lines and planes have none.
  Matrix<Double> penalties;
};

/// Rotates pairs of columns until all are orthogonal, which is the one-sided Jacobi method. Unlike
/// others, it finds small singular values to full precision however the columns are scaled.
template <Deferred Double>
void orthogonalize(Matrix<Double>& a) {
  constexpr int most_sweeps = 40;  // of which about ten are needed
  constexpr double least_cosine = 1e-14;
  bool rotated = true;
  for (int sweep = 0; sweep < most_sweeps && rotated; ++sweep) {
    rotated = false;
    for (Index j = 1; j < a.cols(); ++j) {
      for (Index k = 0; k < j; ++k) {
        const Double left = a.col(k).squaredNorm();
        const Double right = a.col(j).squaredNorm();
        const Double product = a.col(k).dot(a.col(j));
        if (std::abs(product) <= least_cosine * std::sqrt(left) * std::sqrt(right)) continue;
        const Double cotangent = (right - left) / (2 * product);  // of twice the angle
        const Double tangent = 1 / (cotangent + std::copysign(std::hypot(1, cotangent), cotangent));
        const Double cosine = 1 / std::sqrt(1 + tangent * tangent);
        for (Index i = 0; i < a.rows(); ++i) {
          const Double old = a(i, k);
          a(i, k) = cosine * (old - tangent * a(i, j));
          a(i, j) = cosine * (a(i, j) + tangent * old);
        }
        rotated = true;
      }
    }
  }
}

/// A, with A·Aᵀ the penalty of natural splines. Their f″ is linear between its values m at the
/// inner knots, so ∫f″² = mᵀRm for a tridiagonal R, whose Cholesky factor has two diagonals.
template <Deferred Double>
Matrix<Double> penalty_root(const BSplines& splines) {
  Matrix<Double> root(splines.size(), splines.size() - 2);
  Double below = 0;
  for (Index j = 1; j <= root.cols(); ++j) {
    const Double diagonal = std::sqrt((splines.gap(j - 1) + splines.gap(j)) / 3 - below * below);
    below = splines.gap(j) / 6 / diagonal;
    for (Index i = 0; i < root.rows(); ++i)
      root(i, j - 1) = diagonal * splines.curvature(i, j) + below * splines.curvature(i, j + 1);
  }
  return root;
}

/// The constant, the line, and then the penalty's eigenvectors.
template <Deferred Double>
Roughness<Double> natural_roughness(const BSplines& splines) {
  const Index size = splines.size();
  Roughness<Double> result{Matrix<Double>::Ones(size, size), Matrix<Double>::Zero(size, 1)};
  auto line = result.shapes.col(1);
  line(0) = 0;
  for (Index j = 1; j < size; ++j) line(j) = line(j - 1) + splines.side(j - 1);
  line.array() -= line.mean();

  Matrix<Double> root = penalty_root<Double>(splines);
  orthogonalize(root);
  for (Index j = 2; j < size; ++j) {
    result.shapes.col(j) = root.col(j - 2);
    result.penalties(j, 0) = root.col(j - 2).squaredNorm();
  }
  return result;
}

/// On even knots the penalty is circulant, so its eigenvectors are the waves, the constant first.
template <Deferred Double>
Roughness<Double> periodic_roughness(Index size) {
  Roughness<Double> result{Matrix<Double>(size, size), Matrix<Double>(size, 1)};
  for (Index j = 0; j < size; ++j) {
    const Index harmonic = (j + 1) / 2;
    const Double step =
        2 * std::numbers::pi * static_cast<Double>(harmonic) / static_cast<Double>(size);
    for (Index i = 0; i < size; ++i) {
      const Double angle = step * static_cast<Double>(i);
      result.shapes(i, j) = j == 0 || j % 2 == 1 ? std::cos(angle) : std::sin(angle);
    }
    result.penalties(j, 0) = std::pow(std::sin(step / 2), 4) * (2 + std::cos(step));
  }
  return result;
}

/// With orthonormal shapes, of all the axis's B-splines.
template <Deferred Double>
Roughness<Double> roughness_of(const BSplines& splines) {
  Roughness<Double> result = splines.periodic() ? periodic_roughness<Double>(splines.size())
                                                : natural_roughness<Double>(splines);
  for (Index j = 0; j < splines.size(); ++j) result.shapes.col(j).normalize();
  return result;
}

/// In the smooth's own columns, which lack the constant and the first B-spline.
template <Deferred Double>
Roughness<Double> roughness_of(const Smooth& smooth) {
  const Index axes = std::ssize(smooth.axes);
  const Roughness<Double> outer = roughness_of<Double>(smooth.axes[0].splines);
  const Roughness<Double> inner = axes > 1 ? roughness_of<Double>(smooth.axes[1].splines)
                                           : Roughness<Double>{Matrix<Double>::Ones(1, 1), {}};
  const Index stride = inner.shapes.rows();
  const auto product = [&](Index i, Index j) {
    return outer.shapes(i / stride, j / stride) * inner.shapes(i % stride, j % stride);
  };
  const Index width = smooth.width();
  Roughness<Double> result{Matrix<Double>(width, width), Matrix<Double>(width, axes)};
  for (Index j = 1; j <= width; ++j) {
    // The B-splines sum to one, so this changes a shape only by a constant.
    for (Index i = 1; i <= width; ++i) result.shapes(i - 1, j - 1) = product(i, j) - product(0, j);
    result.penalties(j - 1, 0) = outer.penalties(j / stride, 0);
    if (axes > 1) result.penalties(j - 1, 1) = inner.penalties(j % stride, 0);
  }
  return result;
}

}  // namespace linreg::detail
