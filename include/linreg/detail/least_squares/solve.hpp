// Least squares from the rows or from their moments: the choice of method, and the two main ones.
//
// Plain doubles are used only where the error bound shows that they keep the accuracy promise, as
// they are or after a step of refinement; otherwise the same pass runs in double words. A sample of
// the rows makes that choice in advance, so hard data rarely pays for both.
#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <utility>
#include <vector>

#include "linreg/detail/least_squares/dual.hpp"
#include "linreg/detail/least_squares/minimum_norm.hpp"
#include "linreg/detail/least_squares/refinement.hpp"
#include "linreg/detail/moments/measure.hpp"

namespace linreg::detail {

/// Which least-squares fit is wanted.
struct Goal {
  bool intercept;
  bool minimum_norm = false;
};

/// From double-word sums.
inline Solution solve_precisely(MomentSums&& sums, Goal goal, Execution execution) {
  const bool underdetermined = sums.weights().rows <= static_cast<double>(sums.predictors());
  const LeastSquares<DoubleWord> problem(std::move(sums), goal.intercept, execution);
  Solution solution = problem.solution();
  solution.report.condition = InverseGram(problem.prepared(), problem.elimination()).condition();
  if ((goal.minimum_norm || underdetermined) && !solution.report.dropped.empty())
    minimize_norm(problem, solution, nullptr, execution);
  return solution;
}

/// Plain sums, if the data is in their range and has more rows than columns.
inline std::optional<MomentSums> plain_sums(const Dataset& data, Execution execution) {
  std::optional<MomentSums> sums = measure_plain(data, execution);
  if (sums && sums->weights().rows <= static_cast<double>(data.predictors)) sums.reset();
  return sums;
}

/// From the plain sums of `data`, refined if need be, if that keeps the promise.
LINREG_NOINLINE inline std::optional<Solution> solve_plainly(MomentSums&& sums, const Dataset& data,
                                                             Goal goal, Execution execution) {
  LeastSquares<double> problem(std::move(sums), goal.intercept, execution);
  std::optional<Solution> solution = problem.solution();
  const InverseGram inverse(problem.prepared(), problem.elimination());
  solution->report.condition = inverse.condition();
  const auto keeps_promise = [&] {
    return keeps(fit_promise, problem, inverse, solution->targets);
  };
  const auto try_refining = [&] {
    const std::vector<Index> columns = columns_to_refine(problem);
    if (!is_refinable(problem, inverse) || !is_worth_refining(problem, data, columns)) return false;
    refine(problem, data, columns, execution);
    problem.write_regressions(*solution);
    return keeps_promise();
  };
  const bool needs_null_space = goal.minimum_norm && !solution->report.dropped.empty();
  if (needs_null_space || !(keeps_promise() || try_refining())) solution.reset();
  return solution;
}

inline constexpr Index least_rows_to_sample = 8192;

/// Whether plain sums are worth a pass, going by a sample if that costs at most a tenth of it.
LINREG_NOINLINE inline bool looks_easy(const Dataset& data, Goal goal, Execution execution) {
  constexpr Index most_sampled_columns = 128;  // columns are at least as hard as any few of them
  constexpr Index rows_per_sampled_row = 48;   // since a sampled row costs about five of a pass

  // With fewer columns, two passes cost more than one in double words.
  constexpr Index least_columns_to_refine = 4;
  if (data.has_low_words() || data.rows <= data.predictors) return false;
  // The sparse pass is in double words, whose elimination costs a plain pass of this many rows.
  constexpr Index rows_per_column = 8;
  if (data.sparse_pass() != nullptr && data.rows > rows_per_column * data.predictors) return false;
  const Index columns = std::min(data.predictors, most_sampled_columns);
  const Index rows = 4 * columns + 16;  // which leaves their κ within a factor of about 3
  const double wider = static_cast<double>(data.predictors) / static_cast<double>(columns);
  const auto least_rows =
      static_cast<double>(std::max(rows_per_sampled_row * rows, least_rows_to_sample));
  if (static_cast<double>(data.rows) * wider * wider < least_rows || data.y.cols > rows)
    return true;
  Dataset sample = data.sample(rows);
  sample.predictors = columns;
  std::optional<MomentSums> sums = plain_sums(sample, execution);
  if (!sums) return false;
  const LeastSquares<double> problem(std::move(*sums), goal.intercept, execution);
  const InverseGram inverse(problem.prepared(), problem.elimination());
  if (data.predictors >= least_columns_to_refine && data.y.cols <= most_refined(data))
    return is_refinable(problem, inverse);
  return keeps(fit_promise, problem, inverse, problem.solution().targets);
}

/// Whether a solver that has no bound of its own should start from `measure_roughly`: on enough
/// rows for that to save time, and for a sample to show that the fit is neither hard nor exact.
inline bool prefers_rough_sums(const Dataset& data, bool intercept, Execution execution) {
  return data.rows >= least_rows_to_sample && data.predictors <= most_dense_columns &&
         looks_easy(data, {intercept}, execution);
}

/// For those that compute in doubles from here on. `rough` is what `prefers_rough_sums` said.
inline MomentSums measure_for_doubles(const Dataset& data, bool rough, Execution execution) {
  std::optional<MomentSums> sums = rough ? measure_roughly(data, execution) : std::nullopt;
  return sums ? std::move(*sums) : measure(data, execution);
}

inline Solution solve(const Dataset& data, Goal goal, Execution execution, bool try_plain = true) {
  if (prefers_dual(data.rows, data.predictors)) {
    return DualProblem(data, *data.x.transposed(), goal.intercept, execution).solve();
  }
  check_dense_width(data.predictors);
  if (try_plain && looks_easy(data, goal, execution)) {
    if (std::optional<MomentSums> sums = plain_sums(data, execution)) {
      if (auto solution = solve_plainly(std::move(*sums), data, goal, execution))
        return std::move(*solution);
    }
  }
  return solve_precisely(measure(data, execution), goal, execution);
}

/// The targets' products with each other are of no use, so very many targets go a batch at a time.
/// In double words all batches keep the same columns, but each may have a centre of its own.
inline Solution solve_in_batches(const Dataset& data, Goal goal, Execution execution) {
  constexpr Index least_batch = 32;
  const Partition batches{data.y.cols, std::max(std::min(data.predictors, data.rows), least_batch)};
  constexpr Index most_batches_at_once = 8;
  if (batches.parts() <= most_batches_at_once) return solve(data, goal, execution);
  check_values(data);  // here, where columns still have the caller's numbers
  WordMatrix all(data.y.cols, Solution::first_slope + data.predictors, true);
  Solution first(0, 0);
  for (Index batch = 0; batch < batches.parts(); ++batch) {
    const ColumnRange y(data.y, batches.first(batch), batches.size(batch));
    Solution solution = solve({data.x, y, data.weights}, goal, execution, false);
    if (batch > 0) solution.move_centre(first.centre);
    for (Index k = 0; k < y.cols; ++k) {
      for (Index j = 0; j < all.cols(); ++j)
        all.set(batches.first(batch) + k, j, solution.targets.at<DoubleWord>(k, j));
    }
    if (batch == 0) first = std::move(solution);
  }
  first.targets = std::move(all);
  return first;
}

template <std::floating_point Scalar, int Targets>
LinearModel<Scalar, Targets> least_squares_of_rows(const Dataset& data, Goal goal,
                                                   Execution execution) {
  if constexpr (Targets == 1) {
    return model_of<Scalar, Targets>(solve(data, goal, execution));
  } else {
    return model_of<Scalar, Targets>(solve_in_batches(data, goal, execution));
  }
}

/// The type of y says whether there are several targets.
template <class YData>
inline constexpr int targets_of = VectorData<YData> ? 1 : Eigen::Dynamic;

template <class XData, class YData>
using ModelOf = LinearModel<ScalarOf<XData, YData>, targets_of<YData>>;

/// X and y for `fit` that are data, or were meant as data, but that it cannot take.
template <class XData, class YData>
concept UnusableData =
    !(DenseOrSparse<XData> && DenseData<YData>) &&
    (DenseOrSparse<XData> || requires(const XData& X) { std::ranges::begin(X); });

}  // namespace linreg::detail
