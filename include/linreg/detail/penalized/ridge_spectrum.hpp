// Ridge fits at all penalties from one eigendecomposition, of the columns' products or of the
// rows'.
//
// In the eigenvectors of the penalised columns' covariance, with eigenvalues d, a penalty λ just
// divides each coordinate by d + λ. A row's residual, and 1 − its leverage, are those of least
// squares plus terms in 1/d − 1/(d + λ). Taken so, both keep their digits where they are tiny.
#pragma once

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "linreg/detail/kernels/projection.hpp"
#include "linreg/detail/penalized/penalty_choice.hpp"
#include "linreg/detail/penalized/standard_rows.hpp"

namespace linreg::detail {

/// The eigenvalues that are more than rounding, with their vectors.
template <Deferred Double = double>
struct Spectrum {
  /// If `graded`, the columns are in units of their own, and small eigenvalues can be real. Those
  /// far below the largest are then found again, among themselves.
  Spectrum(const Matrix<Double>& covariance, bool graded, Execution execution) {
    constexpr double well_resolved = 1e-6;  // of the largest, which leaves ten digits
    constexpr int most_rounds = 4;
    if (!is_finite(covariance.trace()))
      fail("the variances of X overflow; leave standardize on, or rescale X");
    const Eigen::SelfAdjointEigenSolver<Matrix<Double>> solver(covariance);
    values = solver.eigenvalues();
    vectors = solver.eigenvectors();
    scales.setConstant(values.size(), values.maxCoeff());

    for (int round = 0; graded && round < most_rounds; ++round) {
      const Index small = (values.array() < well_resolved * scales(0)).count();
      if (small == 0) break;
      const View<Double> basis = const_view_of(vectors).middle_cols(0, small);
      const Matrix<Double> image = matrix_product(view_of(covariance), basis, execution);
      const Eigen::SelfAdjointEigenSolver<Matrix<Double>> again(
          matrix_product(basis.transposed(), view_of(image), execution));
      vectors.leftCols(small) = matrix_product(basis, view_of(again.eigenvectors()), execution);
      values.head(small) = again.eigenvalues();
      scales.head(small).setConstant(again.eigenvalues().cwiseAbs().maxCoeff());
    }
    if (graded)
      scales = scales.cwiseMax(vectors.cwiseAbs2().transpose().eval() * covariance.diagonal());

    std::vector<Index> kept;
    for (Index k = 0; k < values.size(); ++k) {
      if (values(k) > static_cast<double>(values.size() + 4) * double_epsilon * scales(k))
        kept.push_back(k);
    }
    values = values(kept).eval();
    scales = scales(kept).eval();
    vectors = vectors(Eigen::seqN(0, vectors.rows()), kept).eval();
  }

  /// From a penalty that leaves almost nothing to one that is `share` of the least eigenvalue.
  PenaltyRange range(double share) const {
    constexpr double crushing = 1e3;
    constexpr double resolved = 1e-11;
    if (values.size() == 0) return {crushing, share};
    return {crushing * values.maxCoeff(), (share * values).cwiseMax(resolved * scales).minCoeff()};
  }

  /// 1/d − 1/(d + λ), with a column for each penalty.
  Matrix<Double> shrinkage(const Vector<Double>& penalties) const {
    return Matrix<Double>::NullaryExpr(values.size(), penalties.size(), [&](Index k, Index l) {
      return penalties(l) / (values(k) + penalties(l)) / values(k);
    });
  }

  /// What a row's squared coordinates add up with to the rounding error of its leverage.
  Vector<Double> leverage_noise() const {
    constexpr double margin = 64;
    return margin * double_epsilon * scales.cwiseQuotient(values).cwiseQuotient(values);
  }

  Vector<Double> values;
  Matrix<Double> vectors;
  Vector<Double> scales;  ///< each value's error is a few ε of this
};

/// Least squares fits a row exactly if `rest`, which is 1 − its leverage, is within rounding of 0.
void zero_exact_rows(auto&& residual, auto&& rest, const auto& noise) {
  constexpr double most_noise = 1e-6;
  for (Index i = 0; i < rest.size(); ++i) {
    if (rest(i) <= std::min(noise(i) + 4 * double_epsilon, most_noise)) residual(i) = rest(i) = 0;
  }
}

/// Sums over rows of their held-out squared errors t, each times its share s of the weight.
template <Deferred Double>
struct HeldOut {
  Eigen::ArrayX<Double> sum;       ///< Σ t, for each penalty
  Eigen::ArrayX<Double> squares;   ///< Σ t²
  Eigen::ArrayX<Double> products;  ///< Σ t·s
  Double share_squares = 0;        ///< Σ s²

  explicit HeldOut(Index penalties = 0)
      : sum(Eigen::ArrayX<Double>::Zero(penalties)), squares(sum), products(sum) {}

  /// Overwrites `residual`. `rest` is 1 − the leverage.
  void add(Index l, auto&& residual, const auto& rest, const auto& shares) {
    residual = (residual / rest.max(std::numeric_limits<double>::min())).square();
    sum(l) += residual.sum();
    squares(l) += residual.square().sum();
    products(l) += (residual * shares).sum();
  }
  void operator+=(const HeldOut& other) {
    sum += other.sum;
    squares += other.squares;
    products += other.products;
    share_squares += other.share_squares;
  }

  /// Each mean, and beside it its standard error, from Σ (t − s·mean)².
  Matrix<Double> errors(double rows) const {
    const Eigen::ArrayX<Double> scatter = squares - sum * (2 * products - sum * share_squares);
    Matrix<Double> result(sum.size(), 2);
    result << sum, (scatter.max(0) * rows / std::max(rows - 1, 1.0)).sqrt();
    return result;
  }
};

/// From the columns' correlations.
template <Deferred Double = double>
class ColumnSpectrum {
 public:
  ColumnSpectrum(const Correlations<Double>& problem, bool intercept, bool standardize,
                 Execution execution)
      : units_(problem.units),
        intercept_(intercept),
        execution_(execution),
        to_penalised_(units_.penalty_units(standardize).cwiseInverse()),
        spectrum_(covariance_of(problem), !standardize, execution),
        effects_(spectrum_.vectors.transpose() * to_penalised_.cwiseProduct(problem.with_y)) {}

  const Units<Double>& units() const { return units_; }
  PenaltyRange range() const {
    constexpr double negligible = 1e-6;  // even beside the noise of millions of rows
    return spectrum_.range(negligible);
  }

  /// A column of standardised coefficients for each penalty.
  Matrix<Double> coefficients(const Vector<Double>& penalties) const {
    const Matrix<Double> coordinates = Matrix<Double>::NullaryExpr(
        effects_.size(), penalties.size(),
        [&](Index k, Index l) { return effects_(k) / (spectrum_.values(k) + penalties(l)); });
    return to_penalised_.asDiagonal() *
           matrix_product(view_of(spectrum_.vectors), view_of(coordinates), execution_);
  }

  Vector<Double> generalized_errors(const Vector<Double>& penalties, double rows) const {
    const auto d = spectrum_.values.array();
    return penalties.unaryExpr([&](double penalty) {
      const double explained =
          (effects_.array().square() * (d + 2 * penalty) / (d + penalty).square()).sum();
      const double parameters = (d / (d + penalty)).sum() + (intercept_ ? 1 : 0);
      return generalized_error(1 - explained, parameters, rows);
    });
  }

  /// One pass over the rows serves all the penalties.
  Matrix<Double> leave_one_out_errors(const Vector<Double>& penalties, const Dataset& data,
                                      const MomentSums& sums) const {
    const Index count = penalties.size();
    // The factors of a row's coordinates and of their squares: for each penalty, for least squares,
    // and for the noise.
    Matrix<Double> of_squares(effects_.size(), count + 2);
    of_squares << spectrum_.shrinkage(penalties), spectrum_.values.cwiseInverse(),
        spectrum_.leverage_noise();
    const Matrix<Double> of_coordinates = effects_.asDiagonal() * of_squares;

    const double unit = 1 / std::sqrt(sums.total_weight());
    const double y_unit = units_.y_sd() == 0 ? 0 : unit / units_.y_sd();
    const Matrix<Double> map = coordinate_map(unit);
    const Affine<Double> mean = units_.function_of(Vector<Double>::Zero(units_.predictors()));
    const auto score_rows = [&](auto& rows, Index start, Index length) {
      HeldOut<Double> errors(count);
      Matrix<Double> linear(Projection::block, count + 1);
      Matrix<Double> quadratic(Projection::block, count + 2);
      rows.for_blocks(start, length, [&](Index) {
        const auto strip = [&](Matrix<Double>& strips, Index l) {
          return strips.col(l).head(rows.rows()).array();
        };
        for (Index l = 0; l < linear.cols(); ++l)
          rows.combine(of_coordinates.col(l).data(), &linear(0, l));
        for (Index k = 0; k < rows.size(); ++k) rows.q(k) = rows.q(k).square();
        for (Index l = 0; l < quadratic.cols(); ++l)
          rows.combine(of_squares.col(l).data(), &quadratic(0, l));

        auto residual = strip(linear, count);
        auto rest = strip(quadratic, count);
        residual = rows.y() * y_unit - residual;
        auto shares = rows.y();  // whose own values are done with
        shares = (rows.root_weight() * unit).square();
        rest = 1 - rest - (intercept_ ? 1 : 0) * shares;
        errors.share_squares += shares.square().sum();
        zero_exact_rows(residual, rest, strip(quadratic, count + 1));
        for (Index l = 0; l < count; ++l)
          errors.add(l, strip(linear, l) += residual, rest + strip(quadratic, l), shares);
      });
      return errors;
    };
    return for_projected(Projection(data, mean, map, execution_), score_rows)
        .errors(sums.weights().rows);
  }

 private:
  Matrix<Double> covariance_of(const Correlations<Double>& problem) const {
    const Vector<Double> sizes =
        (units_.sd.head(units_.predictors()).array() > 0).select(to_penalised_, 0);
    return sizes.asDiagonal() * problem.of_x * sizes.asDiagonal();
  }

  /// From [1, x − centre] to the eigenvectors' coordinates, times `unit`.
  Matrix<Double> coordinate_map(double unit) const {
    const Index p = units_.predictors();
    Matrix<Double> map(1 + p, effects_.size());
    for (Index j = 0; j < p; ++j)
      map.row(1 + j) = spectrum_.vectors.row(j) *
                       (units_.sd(j) == 0 ? 0 : unit * to_penalised_(j) / units_.sd(j));
    map.row(0) = -units_.offset.head(p).transpose() * map.bottomRows(p);
    return map;
  }

  Units<Double> units_;
  bool intercept_;
  Execution execution_;
  Vector<Double> to_penalised_;  ///< from the standardised columns
  Spectrum<Double> spectrum_;
  Vector<Double> effects_;  ///< the covariance of y with each direction
};

/// From the rows' products, when those are fewer.
template <Deferred Double = double>
class RowSpectrum {
 public:
  RowSpectrum(StandardRows<Double>&& rows, bool intercept, bool standardize, Execution execution)
      : rows_(std::move(rows)),
        intercept_(intercept),
        execution_(execution),
        to_penalised_(units().penalty_units(standardize).cwiseInverse()),
        spectrum_(products_of_rows(standardize), false, execution),
        effects_(spectrum_.vectors.transpose() * rows_.y()) {}

  const Units<Double>& units() const { return rows_.units(); }
  PenaltyRange range() const {
    constexpr double interpolating = 1e-3;
    return spectrum_.range(interpolating);
  }

  /// A column of standardised coefficients for each penalty. They are combinations of the rows.
  Matrix<Double> coefficients(const Vector<Double>& penalties) const {
    const Matrix<Double> coordinates = Matrix<Double>::NullaryExpr(
        effects_.size(), penalties.size(),
        [&](Index k, Index l) { return effects_(k) / (spectrum_.values(k) + penalties(l)); });
    const Matrix<Double> dual =
        matrix_product(view_of(spectrum_.vectors), view_of(coordinates), execution_);
    return to_penalised_.asDiagonal() *
           matrix_product(rows_.x().transposed(), view_of(dual), execution_);
  }

  Matrix<Double> leave_one_out_errors(const Vector<Double>& penalties) const {
    const Matrix<Double>& u = spectrum_.vectors;
    const Matrix<Double> squares = u.cwiseAbs2();
    Vector<Double> residual = rows_.y() - u * effects_;
    Vector<Double> rest =
        1 - (squares.rowwise().sum() + (intercept_ ? 1 : 0) * rows_.roots().cwiseAbs2()).array();
    const Vector<Double> noise =
        squares * spectrum_.leverage_noise().cwiseProduct(spectrum_.values);
    zero_exact_rows(residual, rest, noise);
    const Matrix<Double> lost = spectrum_.values.asDiagonal() * spectrum_.shrinkage(penalties);
    const Eigen::ArrayX<Double> shares = rows_.roots().cwiseAbs2();
    HeldOut<Double> errors(penalties.size());
    errors.share_squares = shares.square().sum();
    for (Index l = 0; l < penalties.size(); ++l) {
      Eigen::ArrayX<Double> own_residual = residual + u * effects_.cwiseProduct(lost.col(l));
      const Eigen::ArrayX<Double> own_rest = rest + squares * lost.col(l);
      errors.add(l, own_residual, own_rest, shares);
    }
    return errors.errors(static_cast<double>((shares > 0).count()));
  }

 private:
  Matrix<Double> products_of_rows(bool standardize) {
    if (!standardize) rows_.scale_columns(to_penalised_);
    return gram_of(rows_.x().transposed(), execution_);
  }

  StandardRows<Double> rows_;
  bool intercept_;
  Execution execution_;
  Vector<Double> to_penalised_;
  Spectrum<Double> spectrum_;
  Vector<Double> effects_;  ///< y in the eigenvectors
};

}  // namespace linreg::detail
