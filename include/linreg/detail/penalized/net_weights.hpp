// Each column's share of the two parts of the elastic net, for standardised X and y.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "linreg/detail/moments/correlations.hpp"
#include "linreg/detail/penalized/active_set.hpp"
#include "linreg/detail/penalized/penalty_choice.hpp"

namespace linreg::detail {

struct LassoShape {
  double l1_ratio;
  bool standardize;
  const std::vector<double>& factors;  ///< empty for all ones
};

template <Deferred Double = double>
struct NetWeights {
  NetWeights(const Units<Double>& units, const LassoShape& shape) : l1_ratio(shape.l1_ratio) {
    const Index p = units.predictors();
    const Vector<Double> unit = units.penalty_units(shape.standardize);
    l1 = unit;
    if (!shape.factors.empty())
      l1.array() *= Eigen::Map<const Vector<Double>>(shape.factors.data(), p).array();
    l2 = l1.cwiseProduct(unit);
    if (units.y_sd() > 0) l1 /= units.y_sd();
    counts = (units.sd.head(p).array() > 0 && l1.array() > 0).template cast<Double>();
  }

  bool is_penalised(Index j) const { return l1(j) > 0; }

  Variable at(Index j, double penalty) const {
    return {penalty * l1_ratio * l1(j), penalty * (1 - l1_ratio) * l2(j)};
  }
  /// For the fit of only those columns that have no penalty.
  Variable unless_penalised(Index j) const {
    constexpr double prohibitive = 2;  // above any correlation
    return {is_penalised(j) ? prohibitive : 0};
  }

  /// The least l1 penalty that leaves only zeros, given the gradient of that fit.
  double first_knot(const Vector<Double>& gradient) const {
    const double knot =
        (counts.array() > 0).select(gradient.cwiseAbs().cwiseQuotient(l1), 0).maxCoeff();
    return knot > 0 ? knot : 1;
  }

  /// From the penalty that leaves only zeros to one at which both parts are `share` of what they
  /// act against. The l1 part is in the units of y and the l2 part is not, so either can rule.
  PenaltyRange range(const Vector<Double>& gradient, double share) const {
    constexpr double crushing = 1e3;  // times the trace, a ridge leaves next to nothing
    const double knot = first_knot(gradient);
    if (counts.sum() == 0) return {knot, share * knot};
    const auto largest = [&](const Vector<Double>& values) {
      return (counts.array() > 0).select(values, 0).maxCoeff();
    };

    constexpr double none = std::numeric_limits<double>::max();
    PenaltyRange range{none, none};
    if (l1_ratio > 0) {
      range = {knot / l1_ratio, share * knot / l1_ratio};
      range.last_entry = 1 / (l1_ratio * largest(l1));
    }
    if (l1_ratio < 1) {
      const double ridge_highest =
          crushing * counts.sum() * largest(l2.cwiseInverse()) / (1 - l1_ratio);
      const double ridge_lowest = share / ((1 - l1_ratio) * largest(l2));
      range = {std::min(range.highest, ridge_highest), std::min(range.lowest, ridge_lowest),
               l1_ratio > 0 ? range.first : ridge_highest, range.last_entry};
    }
    return range;
  }

  double l1_ratio;
  Vector<Double> l1;
  Vector<Double> l2;
  Vector<Double> counts;  ///< 1 for each column that varies and is penalised
};

}  // namespace linreg::detail
