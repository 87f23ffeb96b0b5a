// The loop of `backtest`. From one origin to the next, the moments gain only the rows between them.
#pragma once

#include <algorithm>
#include <concepts>
#include <utility>

#include "linreg/detail/inference/refitting.hpp"
#include "linreg/detail/least_squares/solve.hpp"
#include "linreg/detail/moments/accumulator.hpp"

namespace linreg::detail {

/// `add_rows(sums, first, last)` adds those rows to an `Accumulator`, and `predict(k, sums)` gives
/// the predictions of fold k.
template <std::same_as<CrossValidation> Result>
Result score_origins(const Origins& origins, Index columns, FoldScores<Result> scores,
                     const auto& add_rows, const auto& predict) {
  check_dense_width(columns);
  Accumulator sums(MomentSums(columns, 1));
  for (Index k = 0, added = 0; k < origins.count(); ++k) {
    const Origins::Fold fold = origins[k];
    add_rows(sums, std::exchange(added, fold.origin), fold.origin);
    scores.add(predict(k, sums.sums()), [&](Index i) { return fold.first + i; });
  }
  return std::move(scores).finish();
}

template <std::same_as<CrossValidation> Result, std::floating_point Scalar>
Result backtest_rows(const View<Scalar>& x, const Dataset& data, const Origins& origins, Goal goal,
                     Execution execution) {
  const Vector<double> y = values_of(data.y);
  const Vector<double> weights = relative_weights(data.weights, data.rows);
  const auto add_rows = [&](Accumulator& sums, Index first, Index last) {
    sums.merge(measure(data.middle_rows(first, last - first), execution));
  };
  const auto predict = [&](Index k, const MomentSums& sums) {
    const Affine<Work<Scalar>> function =
        affine_of<Work<Scalar>>(solve_precisely(MomentSums(sums), goal, execution), 0);
    const Origins::Fold fold = origins[k];
    Vector<Work<Scalar>> values(fold.last - fold.first);
    sweep<true>(execution, x.middle_rows(fold.first, values.size()),
                Sweep<Work<Scalar>>{.slopes = function.slopes().data(),
                                    .centre = function.centre().data(),
                                    .at_centre = function.at_centre,
                                    .out = values.data()});
    return Vector<double>(values.template cast<double>());
  };
  try {
    Result result = score_origins<Result>(origins, data.predictors,
                                          {y, weights, origins.count(), false}, add_rows, predict);
    if (!is_finite(result.mae)) check_values(data);
    return result;
  } catch (const RowError&) {
    check_values(data);  // where rows have the caller's numbers
    throw;
  }
}

}  // namespace linreg::detail
