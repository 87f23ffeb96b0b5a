// Ridge fits at all penalties from one eigendecomposition (internal).
//
// In the eigenvectors of the penalised columns' covariance, with eigenvalues d, a penalty λ just
// divides each coordinate by d + λ. Fits and leverages for a whole path are then matrix products.
#pragma once

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <optional>
#include <utility>

#include "linreg/core/projection.hpp"
#include "linreg/core/standardized.hpp"
#include "linreg/solvers/penalized_model.hpp"

namespace linreg::detail {

template <class Real>
class RidgeSpectrum {
 public:
  /// From the columns' correlations.
  RidgeSpectrum(const Correlations<Real>& problem, bool intercept, bool standardize)
      : units_(problem.units),
        intercept_(intercept),
        stretch_(units_.penalty_units(standardize).cwiseInverse()) {
    decompose(stretch_.asDiagonal() * problem.of_x * stretch_.asDiagonal());
    effects_ = vectors_.transpose() * stretch_.cwiseProduct(problem.with_y);
  }

  /// From the rows' products, when those are fewer.
  RidgeSpectrum(StandardRows<Real>&& problem, bool intercept, bool standardize, Execution execution)
      : units_(problem.units),
        intercept_(intercept),
        stretch_(units_.penalty_units(standardize).cwiseInverse()) {
    if (!standardize) problem.z.leftCols(stretch_.size()) *= stretch_.asDiagonal();
    decompose(gram_of(problem.x().transposed(), execution));
    effects_ = values_.cwiseSqrt().cwiseProduct(vectors_.transpose() * problem.y());
    rows_.emplace(std::move(problem));
  }

  const Units<Real>& units() const { return units_; }

  /// From a penalty that leaves almost nothing to one that changes almost nothing.
  Vector<Real> grid(const auto& options) const {
    const Real largest = values_.size() > 0 ? values_.maxCoeff() : 1;
    const Real smallest = values_.size() > 0 ? values_.minCoeff() : 1;
    return penalty_grid(options, 1e3 * largest,
                        std::max(1e-11 * largest, (rows_ ? 1e-3 : 1e-6) * smallest));
  }

  /// A row of standardised coefficients for each penalty.
  Matrix<Real> coefficients(const Vector<Real>& penalties, Execution execution) const {
    const Index count = penalties.size();
    Matrix<Real> in_basis = Matrix<Real>::Zero(round_up(count, widest_pack), vectors_.rows());
    for (Index l = 0; l < count; ++l) {
      Vector<Real> coordinates = effects_.array() / (values_.array() + penalties(l));
      if (rows_) coordinates.array() /= values_.array().sqrt();
      const Vector<Real> combination = vectors_ * coordinates;
      in_basis.row(l) = combination;
    }
    if (!rows_) return in_basis.topRows(count) * stretch_.asDiagonal();
    // These weigh the rows, and one pass over those serves every penalty.
    auto slopes = allocate<Matrix<Real>>(in_basis.rows(), stretch_.size());
    for_rows(
        execution, slopes.cols(), in_basis.size() / widest_pack, [&](Index first, Index length) {
          for (Index j = first; j < first + length; ++j) {
            combine_rows(execution.isa, &slopes(0, j),
                         {{&rows_->z(0, j)}, {in_basis.data()}, in_basis.rows(), in_basis.cols()},
                         count);
          }
        });
    return slopes.topRows(count) * stretch_.asDiagonal();
  }

  // The errors below are relative to the variance of y.

  Vector<Real> generalized_errors(const Vector<Real>& penalties, Real rows) const {
    return penalties.unaryExpr([&](Real penalty) {
      const auto shrunk = values_.array() + penalty;
      const Real explained =
          (effects_.array().square() * (shrunk + penalty) / shrunk.square()).sum();
      return generalized_error(1 - explained,
                               (values_.array() / shrunk).sum() + (intercept_ ? 1 : 0), rows);
    });
  }

  Vector<Real> leave_one_out_errors(const Vector<Real>& penalties, const Dataset& data,
                                    Real total_weight, Execution execution) const {
    const Matrix<Real> shrinkage = Matrix<Real>::NullaryExpr(
        values_.size(), penalties.size(),
        [&](Index k, Index l) { return 1 / (values_(k) + penalties(l)); });
    const Matrix<Real> coordinates = effects_.asDiagonal() * shrinkage;
    const Real own_share = intercept_ ? 1 : 0;
    const auto error = [](const auto& residual, const auto& leverage) {
      return (residual / (1 - leverage).max(1e-15)).square().sum();
    };
    if (rows_) {
      const Matrix<Real> q = vectors_ * values_.cwiseSqrt().asDiagonal();
      return Vector<Real>::NullaryExpr(penalties.size(), [&](Index l) {
        return error((rows_->y() - q * coordinates.col(l)).array().eval(),
                     (own_share * rows_->roots.cwiseAbs2() + q.cwiseAbs2() * shrinkage.col(l))
                         .array()
                         .eval());
      });
    }

    const Index p = units_.predictors();
    const Real unit = 1 / std::sqrt(total_weight);
    Matrix<Real> map(1 + p, values_.size());
    for (Index j = 0; j < p; ++j)
      map.row(1 + j) =
          vectors_.row(j) * (units_.sd(j) == 0 ? 0 : unit * stretch_(j) / units_.sd(j));
    map.row(0) = -units_.offset.head(p).transpose() * map.bottomRows(p);
    const Real y_unit = units_.y_sd() == 0 ? 0 : unit / units_.y_sd();
    return sum_projected(
        Projection(data, units_.function_of(Vector<Real>::Zero(p)), map, execution),
        [&](auto& rows, Index start, Index count) {
          using Strips = Eigen::Array<Real, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor>;
          Vector<Real> errors = Vector<Real>::Zero(penalties.size());
          Strips fitted(Projection::block, penalties.size());
          Strips leverage(Projection::block, 1);
          rows.for_blocks(start, count, [&](Index) {
            for (Index l = 0; l < penalties.size(); ++l)
              rows.combine(coordinates.data() + l * coordinates.rows(), &fitted(0, l));
            for (Index k = 0; k < rows.size(); ++k) rows.q(k) = rows.q(k).square();
            for (Index l = 0; l < penalties.size(); ++l) {
              rows.combine(shrinkage.data() + l * shrinkage.rows(), leverage.data());
              errors(l) += error(rows.y() * y_unit - fitted.col(l).head(rows.rows()),
                                 leverage.col(0).head(rows.rows()) +
                                     own_share * (rows.root_weight() * unit).square());
            }
          });
          return errors;
        });
  }

 private:
  /// Directions whose eigenvalues are mere rounding are left out.
  void decompose(const Matrix<Real>& covariance) {
    if (!is_finite(covariance.trace()))
      fail("the variances of X overflow; leave standardize on, or rescale X");
    const Eigen::SelfAdjointEigenSolver<Matrix<Real>> solver(covariance);
    const Index rank =
        (solver.eigenvalues().array() > 1e-15 * solver.eigenvalues().maxCoeff()).count();
    values_ = solver.eigenvalues().tail(rank);
    vectors_ = solver.eigenvectors().rightCols(rank);
  }

  Units<Real> units_;
  bool intercept_;
  Vector<Real> stretch_;  ///< from standardised columns to the penalised ones
  Vector<Real> values_;
  Matrix<Real> vectors_;
  Vector<Real> effects_;  ///< the covariance of y with each direction
  std::optional<StandardRows<Real>> rows_;
};

}  // namespace linreg::detail
