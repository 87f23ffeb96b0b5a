// Takes the effects out of some columns. By Frisch, Waugh and Lovell, a fit to what is left has the
// slopes and the residuals of one with a dummy for every level.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "linreg/detail/effects/level_solver.hpp"

namespace linreg::detail {

template <Deferred Double = double>
class Absorption {
 public:
  /// Replaces each column by its residual. One that the effects absorb becomes exactly zero.
  Absorption(const EffectFactors& factors, const Vector<Double>& weights, Matrix<Double>& columns,
             Execution execution)
      : factors_(factors),
        schur_(factors, weights),
        noise_(columns.cols()),
        units_(columns.cols()),
        first_effects_(schur_.first().levels, columns.cols()),
        other_effects_(schur_.size(), columns.cols()) {
    const int team =
        execution.team(columns.cols(), work_of_reading(columns.rows(), 8 * columns.cols()));
    const auto norm_of = [&](Index j) {
      return std::sqrt(columns.col(j).cwiseAbs2().dot(weights));
    };
    Index heaviest = 0;
    weights.maxCoeff(&heaviest);
    Vector<Double> norms(columns.cols());
    parallel_for(team, columns.cols(), [&](Index j) {
      auto x = columns.col(j);
      // From one of its values, and in units that keep its squares in range.
      x = (weights.array() > 0).select(x, x(heaviest));
      units_(j) = normalizer(x.cwiseAbs().maxCoeff());
      x *= units_(j);
      noise_(j) = 2 * roundings * double_epsilon * norm_of(j);
      const Double origin = x(heaviest);
      x.array() -= origin;
      first_effects_.col(j) = schur_.sweep(x).array() + origin;
      norms(j) = norm_of(j);
      other_effects_.col(j) = schur_.level_sums(x);
    });
    if (schur_.size() > 0) {
      other_effects_ = LevelSolver<Double>(schur_, other_effects_, norms, execution).solve();
      noise_ += most_left * norms;
    }
    parallel_for(team, columns.cols(), [&](Index j) {
      auto x = columns.col(j);
      schur_.subtract(other_effects_.col(j), x);
      first_effects_.col(j) += schur_.sweep(x);
      x *= norm_of(j) <= noise_(j) ? 0 : 1 / units_(j);
    });
    noise_.array() /= units_.array();
  }

  /// The norm of the error that each column may have, under the weights.
  const Vector<Double>& noise() const { return noise_; }

  /// Those of a combination of the columns, for each factor. They are unique only up to constants,
  /// which all go to the first: in each other, the lowest level that has rows gets 0.
  std::vector<Vector<Double>> effects(const Vector<Double>& combination) const {
    const Vector<Double> shares = combination.cwiseQuotient(units_);
    const Vector<Double> of_others =
        (schur_.totals().array() > 0).select(other_effects_ * shares, not_a_number);
    std::vector<Vector<Double>> result;
    auto other = schur_.others().begin();
    for (const EffectFactor& factor : factors_) {
      if (&factor == &schur_.first()) {
        result.emplace_back(
            (schur_.first_totals().array() > 0).select(first_effects_ * shares, not_a_number));
      } else {
        result.emplace_back(of_others.segment(other++->start, factor.levels));
      }
    }
    for (auto own = result.begin() + 1; own != result.end(); ++own) {
      const Double base =
          *std::find_if_not(own->begin(), own->end(), [](Double x) { return is_nan(x); });
      own->array() -= base;
      result[0].array() += base;
    }
    return result;
  }

 private:
  /// The share of an absorbed column that a solve to its tolerance can leave, if the levels are
  /// connected as poorly as doubles can tell.
  static constexpr double most_left = 1e-9;

  const EffectFactors& factors_;
  SchurComplement<Double> schur_;
  Vector<Double> noise_;
  Vector<Double> units_;
  Matrix<Double> first_effects_;  ///< a column for each column, in its units
  Matrix<Double> other_effects_;
};

}  // namespace linreg::detail
