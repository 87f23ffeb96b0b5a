// A regression with X and y centred and scaled to unit SD, as correlations or as rows (internal).
// Without an intercept nothing is centred, and the root mean square stands in for the SD.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "linreg/core/column_spread.hpp"
#include "linreg/core/linear_function.hpp"
#include "linreg/core/with_dataset.hpp"

namespace linreg::detail {

/// How to get back to the caller's units. Each vector covers the columns of X, and then y.
template <class Real>
struct Units {
  Vector<Real> centre;
  Vector<Real> offset;  ///< the mean less the centre
  Vector<Real> sd;      ///< 0 for a column that is constant to within rounding

  Index predictors() const { return sd.size() - 1; }
  Real y_sd() const { return sd(predictors()); }

  /// What turns a standardised coefficient, times the SD of y, into the one that is penalised.
  Vector<Real> penalty_units(bool standardize) const {
    constexpr Real largest = 1e140;  // so that its square is finite
    return sd.head(predictors()).unaryExpr([=](Real s) {
      return standardize || s == 0 ? 1 : std::min(1 / s, largest);
    });
  }

  Affine<Real> function_of(const Vector<Real>& standardised) const {
    const Index p = predictors();
    Affine<Real> affine{0, 0, {p, 2}};
    for (Index j = 0; j < p; ++j)
      affine.terms(j, 0) =
          standardised(j) == 0 || sd(j) == 0 ? 0 : standardised(j) * y_sd() / sd(j);
    affine.centre() = centre.head(p);
    affine.level = centre(p) + (offset(p) - affine.slopes().dot(offset.head(p)));
    affine.intercept = affine.level - affine.slopes().dot(affine.centre());
    return affine;
  }
};

template <class Real>
struct Correlations {
  Units<Real> units;
  Matrix<Real> of_x;  ///< a constant column correlates only with itself
  Vector<Real> with_y;

  Correlations(MomentSums sums, bool intercept) {
    check_one_target(sums.targets());
    check_some_weight(sums.weights.rows);
    if (!intercept) sums.move_origin_to_zero<DoubleWord>();
    const Index p = sums.predictors;
    units = {Vector<Real>(p + 1), Vector<Real>(p + 1), Vector<Real>(p + 1)};
    std::vector<DoubleWord> offsets;
    for (Index j = 0; j <= p; ++j)
      offsets.push_back(intercept ? sums.offset<DoubleWord>(1 + j) : 0);
    const auto product = [&](Index i, Index j) {
      return (sums.at<DoubleWord>(1 + i, 1 + j) -
              sums.at<DoubleWord>(0, 1 + i) * offsets[static_cast<std::size_t>(j)])
          .high;
    };
    Vector<Real> inverse(p + 1);
    for (Index j = 0; j <= p; ++j) {
      const double norm = std::sqrt(std::max(product(j, j), 0.0));
      const double sd = norm / std::sqrt(sums.at(0, 0)) / sums.frame.scale[1 + j];
      units.centre(j) = sums.frame.origin[1 + j];
      units.offset(j) = offsets[static_cast<std::size_t>(j)].high / sums.frame.scale[1 + j];
      units.sd(j) = is_constant(sd, units.centre(j), j < p ? sums.epsilon[1 + j] : 0) ? 0 : sd;
      inverse(j) = units.sd(j) == 0 ? 0 : 1 / norm;
    }
    of_x.setIdentity(p, p);
    with_y.resize(p);
    for (Index i = 0; i < p; ++i) {
      for (Index j = i + 1; j < p; ++j)
        of_x(i, j) = of_x(j, i) = product(i, j) * inverse(i) * inverse(j);
      with_y(i) = product(i, p) * inverse(i) * inverse(p);
    }
  }
};

/// For data too wide for its correlations: a copy of [X y] whose columns have unit norm, and
/// whose rows are multiplied by the roots of their weights.
template <class Real>
struct StandardRows {
  Units<Real> units;
  Matrix<Real> z;
  Vector<Real> roots;  ///< of the weights' shares

  StandardRows(const Dataset& data, const Vector<Real>& weights, bool intercept,
               Execution execution)
      : z(allocate<Matrix<Real>>(data.rows, data.predictors + 1)),
        roots((weights / weights.sum()).cwiseSqrt()) {
    const Index p = data.predictors;
    units = {Vector<Real>::Zero(p + 1), Vector<Real>::Zero(p + 1), Vector<Real>(p + 1)};
    Index heaviest = 0;
    weights.maxCoeff(&heaviest);
    const Vector<Real> shares = roots.cwiseAbs2();
    const Buffer<> epsilons = column_epsilons(data);
    const bool has_zeros = weights.minCoeff() == 0;
    for_rows(execution, p + 1, 4 * data.rows, [&](Index first, Index count) {
      for (Index j = first; j < first + count; ++j) {
        auto column = z.col(j);
        (j < p ? data.x : data.y).read({0, data.rows, j < p ? j : 0, 1}, column.data(), 1);
        if (!is_finite(column.sum())) check_values(data);
        if (has_zeros) column = (shares.array() > 0).select(column, column(heaviest));
        if (intercept) {
          units.centre(j) = column(heaviest);
          column.array() -= units.centre(j);
          units.offset(j) = shares.dot(column);
        }
        column = (column.array() - units.offset(j)) * roots.array();
        const Real square = column.squaredNorm();
        const Real sd = in_square_range(square) ? std::sqrt(square) : column.stableNorm();
        units.sd(j) = is_constant(sd, units.centre(j), epsilons[1 + j]) ? 0 : sd;
        column *= units.sd(j) == 0 ? 0 : 1 / sd;
      }
    });
  }

  View<Real> x() const { return view_of(z).middle_cols(0, units.predictors()); }
  auto y() const { return z.col(units.predictors()); }
};

/// x · v, through the vectorized kernel.
template <class Real>
Vector<Real> times(const View<Real>& x, const Real* v, Execution execution) {
  Vector<Real> result(x.rows);
  sweep<false>(execution, Sweep<Real>{.x = x, .slopes = v, .out = result.data()});
  return result;
}

}  // namespace linreg::detail
