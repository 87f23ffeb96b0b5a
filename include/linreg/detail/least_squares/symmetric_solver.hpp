// The elimination in doubles, for an Eigen matrix that is symmetric and positive semidefinite.
#pragma once

#include <algorithm>

#include "linreg/core/types.hpp"
#include "linreg/detail/least_squares/elimination.hpp"

namespace linreg::detail {

template <Deferred Double = double>
class SymmetricSolver : public Elimination<Double> {
 public:
  /// `noise` is the norm of the error in each of the columns whose products `matrix` holds.
  SymmetricSolver(const Matrix<Double>& matrix, double noise, Execution execution)
      : Elimination<Double>(upper_triangle(matrix), 0, matrix.rows(),
                            Buffer<>(matrix.rows(), noise).data(), execution) {}

  /// A solution that is 0 off the pivots.
  Vector<Double> solve(Vector<Double> b) const {
    Eliminated::solve<double>({b.data()}, b.size());
    return b;
  }

  /// Row j of L⁻¹, which off the pivots is a null vector.
  Vector<Double> residual_vector(Index j) const {
    Vector<Double> vector = Vector<Double>::Zero(this->size());
    std::copy_n(this->coefficients(j).high, j + 1, vector.data());
    return vector;
  }

  Vector<Double> inverse_diagonal() const {
    Vector<Double> diagonal(this->size());
    Eliminated::inverse_diagonal(diagonal.data(), diagonal.size());
    return diagonal;
  }

 private:
  static WordMatrix upper_triangle(const Matrix<Double>& matrix) {
    WordMatrix words(matrix.rows(), matrix.rows(), false);
    for (Index i = 0; i < matrix.rows(); ++i)
      std::copy_n(&matrix(i, i), matrix.rows() - i, words.row(i).high + i);
    return words;
  }
};

}  // namespace linreg::detail
