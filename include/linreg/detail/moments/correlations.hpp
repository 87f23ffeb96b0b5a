// A regression with X and y centred and scaled to unit SD.
// Without an intercept nothing is centred, and the root mean square stands in for the SD.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <vector>

#include "linreg/detail/data/with_dataset.hpp"
#include "linreg/detail/kernels/affine.hpp"
#include "linreg/detail/moments/spread.hpp"

namespace linreg::detail {

/// How to get back to the caller's units. Each vector covers the columns of X, and then y.
template <std::floating_point Real>
struct Units {
  explicit Units(Index predictors)
      : centre(Vector<Real>::Zero(predictors + 1)), offset(centre), sd(centre) {}

  void set(Index j, const Spread<Real>& spread) {
    centre(j) = spread.origin;
    offset(j) = spread.offset;
    sd(j) = spread.sd;
  }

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
    affine.at_centre = centre(p) + (offset(p) - affine.slopes().dot(offset.head(p)));
    affine.intercept = affine.at_centre - affine.slopes().dot(affine.centre());
    return affine;
  }
};

template <Deferred Double = double>
struct Correlations {
  Units<Double> units;
  Matrix<Double> of_x;  ///< a constant column correlates only with itself
  Vector<Double> with_y;

  Correlations(MomentSums sums, bool intercept) : units(sums.predictors()) {
    check_one_target(sums.targets());
    check_some_weight(sums.weights().rows);
    if (!intercept) sums.move_origin_to_zero<DoubleWord>();
    const Index p = sums.predictors();

    std::vector<DoubleWord> offsets;
    for (Index j = 0; j <= p; ++j)
      offsets.push_back(intercept ? sums.offset<DoubleWord>(1 + j) : 0);
    const auto product = [&](Index i, Index j) {
      return (sums.at<DoubleWord>(1 + i, 1 + j) -
              sums.at<DoubleWord>(0, 1 + i) * offsets[static_cast<std::size_t>(j)])
          .high;
    };
    Vector<Double> inverse(p + 1);
    for (Index j = 0; j <= p; ++j) {
      units.set(j, spread_of<Double>(sums, 1 + j, intercept));
      inverse(j) = units.sd(j) == 0 ? 0 : 1 / std::sqrt(product(j, j));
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
