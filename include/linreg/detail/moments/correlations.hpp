// A regression with X and y centred and scaled to unit SD, as correlations or as rows.
// Without an intercept nothing is centred, and the root mean square stands in for the SD.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "linreg/core/linear_function.hpp"
#include "linreg/detail/data/with_dataset.hpp"
#include "linreg/detail/moments/column_spread.hpp"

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

}  // namespace linreg::detail
