// Fills a `BatchFit`, from the lanes of a small system or from the general solver.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <vector>

#include "linreg/core/batch_fit.hpp"
#include "linreg/detail/least_squares/solve.hpp"
#include "linreg/detail/math/norm.hpp"
#include "linreg/detail/small/elimination.hpp"

namespace linreg::detail {

struct BatchGoal {
  bool intercept;
  bool standard_errors;
  bool skip_missing;
};

/// Threads may write different problems at once.
template <std::floating_point Scalar>
class BatchWriter {
 public:
  BatchWriter(BatchFit<Scalar>& out, Index problems, Index predictors, BatchGoal wanted)
      : goal(wanted), out_(out), predictors_(predictors) {
    check_result_size(static_cast<double>(problems), static_cast<double>(predictors),
                      "the coefficients");
    const Index with_errors = goal.standard_errors ? problems : 0;
    out = {allocate<Vector<Scalar>>(problems, 1),
           allocate<Matrix<Scalar>>(problems, predictors),
           allocate<Vector<Scalar>>(problems, 1),
           allocate<Vector<Index>>(problems, 1),
           std::vector<FitStatus>(static_cast<std::size_t>(problems)),
           allocate<Vector<Scalar>>(with_errors, 1),
           allocate<Matrix<Scalar>>(with_errors, goal.standard_errors ? predictors : 0)};
  }

  const BatchGoal goal;

  void refuse(Index problem, FitStatus status, double rows) const {
    const auto nothing = [](Index) { return not_a_number; };
    write(problem, status, rows, nothing, nothing);
  }

  void from_lane(Index problem, FitStatus status, const SmallMemory<Index>& lane) const {
    write(
        problem, status, lane(Fact::rows), [&](Index j) { return lane(Line::solution, j); },
        [&](Index j) { return lane(Line::error, j); });
  }

  /// By `fit`'s own solver. Too few rows get its slopes of least norm only if `least_norm`.
  void from_rows(Index problem, const Dataset& data, bool least_norm, Execution execution) const {
    const auto needed = static_cast<double>(predictors_ + (goal.intercept ? 1 : 0));
    if (!least_norm && static_cast<double>(data.rows) < needed) return refuse_rows(problem, data);
    try {
      const Solution solution = solve(data, {goal.intercept}, execution);
      const double rows = solution.design.weights.rows;
      if (rows < needed && !least_norm) return refuse(problem, FitStatus::too_few_rows, rows);
      const bool dropped = solution.report.rank < predictors_;
      from_solution(problem,
                    rows < needed ? FitStatus::too_few_rows
                    : dropped     ? FitStatus::dropped_column
                                  : FitStatus::ok,
                    solution);
    } catch (const TooManyColumns&) {
      throw;
    } catch (const InvalidInput&) {
      refuse_rows(problem, data);
    }
  }

 private:
  /// `solution(j)` and `error(j)` are as in `Line`.
  void write(Index problem, FitStatus status, double rows, const auto& solution,
             const auto& error) const {
    bool finite = is_finite(out_.intercepts(problem) = static_cast<Scalar>(solution(0)));
    for (Index j = 0; j < predictors_; ++j)
      finite &= is_finite(out_.coefficients(problem, j) = static_cast<Scalar>(solution(1 + j)));
    if (!finite && is_fitted(status)) return refuse(problem, FitStatus::overflow, rows);
    out_.residual_sd(problem) = static_cast<Scalar>(error(1 + predictors_));
    out_.rows(problem) = static_cast<Index>(rows);
    at(out_.status, problem) = status;
    if (!goal.standard_errors) return;
    out_.intercept_errors(problem) = static_cast<Scalar>(goal.intercept ? error(0) : not_a_number);
    for (Index j = 0; j < predictors_; ++j)
      out_.standard_errors(problem, j) = static_cast<Scalar>(error(1 + j));
  }

  void from_solution(Index problem, FitStatus status, const Solution& solution) const {
    const Design& design = solution.design;
    const double df =
        design.weights.rows - static_cast<double>(solution.report.rank + (goal.intercept ? 1 : 0));
    const double sd =
        df > 0 ? solution.targets.at(0, Solution::residual_norm) / std::sqrt(df) : not_a_number;
    const auto value = [&](Index j) {
      return static_cast<Work<Scalar>>(solution.targets.at<DoubleWord>(0, Solution::intercept + j));
    };
    const auto error = [&](Index j) {
      if (j > predictors_) return sd;
      const Index row = j == 0 ? predictors_ + 1 : j;
      const double length = design.root.size() == 0 ? 0 : safe_norm(design.root.row(row));
      return length > 0 ? sd * length : not_a_number;
    };
    write(problem, status, design.weights.rows, value, error);
  }

  /// Finds what is wrong with them.
  void refuse_rows(Index problem, const Dataset& data) const {
    FitStatus status = FitStatus::ok;
    double rows = 0;
    data.for_each_row([&](Index, const double* row) {
      if (status != FitStatus::ok) return;
      const bool finite =
          std::all_of(row, row + data.width(), [](double x) { return is_finite(x); });
      status = !finite ? FitStatus::not_finite : row[0] < 0 ? FitStatus::negative_weight : status;
      rows += finite && row[0] > 0 ? 1 : 0;
    });
    if (status != FitStatus::ok) return refuse(problem, status, 0);
    refuse(problem, rows == 0 ? FitStatus::no_rows : FitStatus::too_few_rows, rows);
  }

  BatchFit<Scalar>& out_;
  Index predictors_;
};

}  // namespace linreg::detail
