// The directions of a fit that a single cluster determines, as it does its own dummy.
//
// Let Q be a cluster's rows in the fit's orthonormal basis. A direction v is zero on all other rows
// just if QᵀQ·v = v. The trace of QᵀQ is the cluster's leverage, and those add up to the number of
// parameters, so at most that many clusters need a look.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "linreg/detail/kernels/matrix_product.hpp"
#include "linreg/detail/kernels/projection.hpp"
#include "linreg/detail/least_squares/symmetric_solver.hpp"

namespace linreg::detail {

/// Some rows in the orthonormal basis.
template <Deferred Double = double>
Matrix<Double> coordinates_of(const Projection& projection, std::span<const Index> rows) {
  const Dataset& data = projection.data;
  const Index size = 1 + data.predictors;
  Matrix<Double> values(data.width(), std::ssize(rows));  // a column for each row
  Index k = 0;
  for (const Index row : rows) {
    double* const z = &values(0, k++);
    data.read(row, 1, z);
    z[0] = std::sqrt(z[0]);
    for (Index j = 1; j < size; ++j) z[j] = z[0] * (z[j] - projection.frame.origin[j]);
  }
  return matrix_product(const_view_of(values).middle_rows(0, size).transposed(),
                        view_of(projection.map).middle_rows(0, size), projection.execution);
}

/// A basis of the vectors that `products` leaves as they are. Its eigenvalues must be from 0 to 1.
template <Deferred Double>
std::vector<Vector<Double>> fixed_vectors(const Matrix<Double>& products, Execution execution) {
  const Index size = products.rows();
  const SymmetricSolver<Double> complement(
      Matrix<Double>::Identity(size, size) - products,
      std::sqrt(full_leverage_margin / static_cast<double>(size)), execution);
  std::vector<Vector<Double>> vectors;
  for (Index j = 0; j < size; ++j) {
    if (!complement.is_pivot(j)) vectors.push_back(complement.residual_vector(j).normalized());
  }
  return vectors;
}

/// Works on QᵀQ or on Q·Qᵀ, whichever is smaller.
template <Deferred Double = double>
std::vector<Vector<Double>> isolated_in(const Projection& projection, std::span<const Index> rows) {
  const Execution execution = projection.execution;
  const Index size = projection.map.cols();
  if (std::ssize(rows) < size) {
    const Matrix<Double> q = coordinates_of<Double>(projection, rows);
    std::vector<Vector<Double>> directions =
        fixed_vectors(gram_of(view_of(q).transposed(), execution), execution);
    for (Vector<Double>& direction : directions) direction = q.transpose() * direction;
    return directions;
  }
  constexpr std::size_t chunk = 1024;
  Matrix<Double> products = Matrix<Double>::Zero(size, size);
  for (std::size_t first = 0; first < rows.size(); first += chunk) {
    const Matrix<Double> q = coordinates_of<Double>(
        projection, rows.subspan(first, std::min(chunk, rows.size() - first)));
    products += gram_of(view_of(q), execution);
  }
  return fixed_vectors(products, execution);
}

/// Sets to zero the leverage of each large cluster whose every direction some other rows share, as
/// a sample of them shows. That usually spares the large ones their own look.
template <Deferred Double>
void clear_by_sample(const Projection& projection, const std::vector<Index>& groups,
                     Vector<Double>& leverages) {
  const Index size = projection.map.cols();
  const Index count = 16 * size + 256;
  const Index rows = std::ssize(groups);
  if (rows < 2 * count * (leverages.array() >= 1 - full_leverage_margin).count()) return;
  for (Index group = 0; group < leverages.size(); ++group) {
    if (leverages(group) < 1 - full_leverage_margin) continue;
    std::vector<Index> others;
    for (Index row = 0; row < rows; row += rows / count) {
      if (at(groups, row) != group) others.push_back(row);
    }
    if (others.empty()) continue;
    const Matrix<Double> q = coordinates_of<Double>(projection, others);
    const Matrix<Double> rest =
        Matrix<Double>::Identity(size, size) - gram_of(const_view_of(q), projection.execution);
    if (fixed_vectors(rest, projection.execution).empty()) leverages(group) = 0;
  }
}

/// `leverages` holds the sum of each group's.
template <Deferred Double>
std::vector<Vector<Double>> isolated_in_clusters(const Projection& projection,
                                                 const std::vector<Index>& groups,
                                                 Vector<Double> leverages) {
  constexpr double least_leverage = 1 - full_leverage_margin;
  clear_by_sample(projection, groups, leverages);
  std::vector<Vector<Double>> directions;
  if (leverages.maxCoeff() < least_leverage) return directions;

  std::vector<std::vector<Index>> members(static_cast<std::size_t>(leverages.size()));
  Index row = 0;
  for (const Index group : groups) {
    if (leverages(group) >= least_leverage) members[static_cast<std::size_t>(group)].push_back(row);
    ++row;
  }
  for (const std::vector<Index>& rows : members) {
    if (rows.empty()) continue;
    for (Vector<Double>& direction : isolated_in<Double>(projection, rows))
      directions.push_back(std::move(direction));
  }
  return directions;
}

}  // namespace linreg::detail
