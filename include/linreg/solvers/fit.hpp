// Least squares: `fit` and `normal_equation`.
//
// One pass forms the cross-products of [1 X y], in rows · columns² / 2 multiply-adds, and one
// elimination solves them. Plain doubles are used only where an estimate of their error shows that
// they keep the accuracy promise; otherwise the same pass runs in double words. A sample of the
// rows makes that choice in advance, so hard data rarely pays for both.
#pragma once

#include <algorithm>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "linreg/core/moments.hpp"
#include "linreg/detail/data/with_dataset.hpp"
#include "linreg/detail/least_squares/dual.hpp"

namespace linreg {

struct FitOptions {
  detail::OptionsTag tag = {};
  bool intercept = true;
  /// Share the effect of redundant columns out as the slopes of least norm, and drop none.
  bool minimum_norm = false;
  /// Unset: as many as OpenMP offers. The result is the same for any number.
  std::optional<int> threads = std::nullopt;
};

namespace detail {

/// The solution from plain sums, if it keeps the promise.
[[gnu::noinline]] inline std::optional<Solution> solve_plainly(const Dataset& data,
                                                               const FitOptions& options,
                                                               Execution execution) {
  std::optional<MomentSums> sums = measure_plain(data, execution);
  if (!sums || sums->weights.rows <= static_cast<double>(data.predictors)) return std::nullopt;
  const LeastSquares<double> problem(std::move(*sums), options.intercept, execution);
  std::optional<Solution> solution = problem.solution();
  const Sensitivity reach =
      sensitivity(problem.prepared(), problem.elimination(), solution->factor.root);
  solution->report.condition = reach.condition;
  if (!keeps_promise(problem, *solution, reach) ||
      (options.minimum_norm && !solution->report.dropped.empty())) {
    solution.reset();
  }
  return solution;
}

/// Whether plain sums are worth a pass, going by a sample if that costs at most a tenth of it.
inline bool looks_easy(const Dataset& data, const FitOptions& options, Execution execution) {
  if (data.has_low_words() || data.rows <= data.predictors) return false;
  // Columns are at least as hard as any few of them.
  const Index columns = std::min<Index>(data.predictors, 128);
  const Index rows = 4 * columns + 16;
  const double wider = static_cast<double>(data.predictors) / static_cast<double>(columns);
  const auto least_rows = static_cast<double>(std::max<Index>(48 * rows, 8192));
  if (static_cast<double>(data.rows) * wider * wider < least_rows || data.y.cols > rows)
    return true;
  Dataset sample = data.sample(rows);
  sample.predictors = columns;
  return solve_plainly(sample, options, execution).has_value();
}

inline Solution solve(const Dataset& data, const FitOptions& options, Execution execution,
                      bool try_plain = true) {
  if (prefers_dual(data.rows, data.predictors)) {
    return DualProblem(data, *data.x.transposed(), options.intercept, execution).solve();
  }
  check_dense_width(data.predictors);
  if (try_plain && looks_easy(data, options, execution)) {
    if (auto solution = solve_plainly(data, options, execution)) return std::move(*solution);
  }
  return solve_precisely(measure(data, execution), options.intercept, options.minimum_norm,
                         execution);
}

/// The targets' products with each other are of no use, so very many targets go a batch at a time.
/// In double words all batches keep the same columns, but each may have a centre of its own.
inline Solution solve_in_batches(const Dataset& data, const FitOptions& options,
                                 Execution execution) {
  const Partition batches{data.y.cols, std::max<Index>(std::min(data.predictors, data.rows), 32)};
  if (batches.parts() <= 8) return solve(data, options, execution);
  check_values(data);  // here, where columns still have the caller's numbers
  WordMatrix all(data.y.cols, Solution::first_slope + data.predictors, true);
  Solution first(0, 0);
  for (Index batch = 0; batch < batches.parts(); ++batch) {
    const ColumnRange y(data.y, batches.first(batch), batches.size(batch));
    Solution solution = solve({data.x, y, data.weights}, options, execution, false);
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

inline Solution solve(MomentSums sums, const FitOptions& options) {
  return solve_precisely(std::move(sums), options.intercept, options.minimum_norm,
                         execution_with(options.threads));
}

template <class Scalar, int Targets>
LinearModel<Scalar, Targets> model_of(Solution&& solution) {
  const auto variation = [&](Index k) {
    return Variation{solution.targets.at(k, Solution::residual_norm),
                     solution.targets.at(k, Solution::explained_norm)};
  };
  if constexpr (Targets == 1) {
    return {function_of<Scalar>(solution, 0), std::move(solution.report),
            std::move(solution.factor), variation(0)};
  } else {
    std::vector<typename LinearModel<Scalar, Targets>::Target> targets;
    for (Index k = 0; k < solution.targets.rows(); ++k)
      targets.push_back({function_of<Scalar>(solution, k), variation(k)});
    return {std::move(targets), std::move(solution.report), std::move(solution.factor)};
  }
}

template <class T>
inline constexpr bool is_moments = false;
template <class Scalar>
inline constexpr bool is_moments<Moments<Scalar>> = true;

template <class Scalar, int Targets>
LinearModel<Scalar, Targets> fit(const Dataset& data, const FitOptions& options) {
  const Execution execution = execution_with(options.threads);
  if constexpr (Targets == 1) {
    return model_of<Scalar, Targets>(solve(data, options, execution));
  } else {
    return model_of<Scalar, Targets>(solve_in_batches(data, options, execution));
  }
}

/// The type of y says whether there are several targets.
template <class YData>
inline constexpr int targets_of = VectorData<YData> ? 1 : Eigen::Dynamic;

template <class XData, class YData>
using ModelOf = LinearModel<ScalarOf<XData, YData>, targets_of<YData>>;

}  // namespace detail

/// Weighted least squares of y on X. Weights are precisions; a weight of 0 deletes its row.
template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
detail::ModelOf<XData, YData> fit(const XData& X, const YData& y, const WData& weights,
                                  const FitOptions& options = {}) {
  return detail::with_dataset(X, y, weights, [&](const detail::Dataset& data) {
    return detail::fit<ScalarOf<XData, YData>, detail::targets_of<YData>>(data, options);
  });
}

/// Least squares of y on X. A y of matrix type fits each of its columns, in the same pass.
template <DenseData XData, DenseData YData>
detail::ModelOf<XData, YData> fit(const XData& X, const YData& y, const FitOptions& options = {}) {
  return fit(X, y, detail::Unweighted{}, options);
}

/// Least squares on all the rows that `moments` has seen.
template <class Scalar>
LinearModel<Scalar> fit(const Moments<Scalar>& moments, const FitOptions& options = {}) {
  if (moments.targets() != 1) {
    detail::fail("these moments have ", moments.targets(), " targets: use fit_targets(moments)");
  }
  return detail::model_of<Scalar, 1>(detail::solve(moments.sums(), options));
}

/// Likewise for moments of several targets, whose model is of another type.
template <class Scalar>
LinearModel<Scalar, Eigen::Dynamic> fit_targets(const Moments<Scalar>& moments,
                                                const FitOptions& options = {}) {
  return detail::model_of<Scalar, Eigen::Dynamic>(detail::solve(moments.sums(), options));
}

/// Gives the commonest misuses one line of explanation, in place of a list of candidates.
template <class XData, class YData, class... Rest>
  requires(!detail::is_moments<XData> && !(DenseData<XData> && DenseData<YData>))
void fit(const XData& /*X*/, const YData& /*y*/, const Rest&... /*rest*/) {
  static_assert(!SparseData<XData>, "fit would make a sparse X dense: use linreg::fit_iterative");
  static_assert(SparseData<XData>,
                "X and y must each be a dense Eigen expression, or a std::vector or std::span of "
                "numbers; Eigen::Map makes a matrix of a flat array");
}
void fit(const auto& X, const auto& y, Number auto) = delete;  // options: {.intercept = false}

/// The θ that minimises ‖Aθ − y‖, for a design matrix that holds its own column of ones, if any.
template <DenseData AData, DenseData YData>
auto normal_equation(const AData& A, const YData& y) {
  return detail::with_dataset(
      A, y, detail::Unweighted{},
      [](const detail::Dataset& data) {
        return detail::fit<ScalarOf<AData, YData>, detail::targets_of<YData>>(data,
                                                                              {.intercept = false})
            .coefficients();
      },
      "A");
}

}  // namespace linreg
