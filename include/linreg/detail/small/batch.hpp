// Many small problems, with one in each lane of the elimination. Each tries plain doubles first;
// those in doubt then share a pack of double words. What a problem gets depends on it alone.
#pragma once

#include <algorithm>
#include <concepts>
#include <memory>
#include <numeric>
#include <optional>
#include <vector>

#include "linreg/detail/data/groups.hpp"
#include "linreg/detail/small/batch_writer.hpp"
#include "linreg/detail/small/lane_queue.hpp"
#include "linreg/detail/small/stage.hpp"
#include "linreg/detail/small/sums.hpp"

namespace linreg::detail {

/// One thread's. `rows_of(problem)` gives its `ProblemRows`.
template <std::floating_point Scalar, class RowsOf>
class BatchWorker {
 public:
  BatchWorker(const Dataset& data, const RowsOf& rows_of, const BatchWriter<Scalar>& writer,
              InstructionSet isa)
      : rows_of_(rows_of),
        writer_(writer),
        isa_(isa),
        stage_(data, writer.goal.skip_missing),
        plain_(data.predictors + 2, isa),
        precise_(data.predictors + 2, isa) {}

  void add(Index problem, const ProblemRows& which) {
    const SmallMemory<Index> lane = plain_.free_lane();
    if (which.count < lane.width - 1 || which.count > most_plain_rows(lane.lanes))
      return add_precisely(problem);
    const StagedRows& rows = stage_.read(which);
    guess_small_frame(rows, writer_.goal.intercept, lane);
    dispatch(isa_, SumsKernel<StagedRows, false>{rows, lane});
    if (plain_.push(problem)) drain_plain();
  }
  void finish() {
    drain_plain();
    drain_precise();
  }

 private:
  void drain_plain() {
    plain_.drain(writer_.goal.standard_errors,
                 [this](Index problem, const SmallMemory<Index>& lane) {
                   is_beyond_doubt(lane) ? writer_.from_lane(problem, FitStatus::ok, lane)
                                         : add_precisely(problem);
                 });
  }

  void add_precisely(Index problem) {
    const StagedRows& rows = stage_.read(rows_of_(problem));
    const SmallMemory<Index> lane = precise_.free_lane();
    const FitStatus status = CarefulFrame(lane).measure(rows, writer_.goal.intercept);
    if (status != FitStatus::ok) return writer_.refuse(problem, status, lane(Fact::rows));
    dispatch(isa_, SumsKernel<StagedRows, true>{rows, lane});
    if (precise_.push(problem)) drain_precise();
  }
  void drain_precise() {
    precise_.drain(writer_.goal.standard_errors,
                   [this](Index problem, const SmallMemory<Index>& lane) {
                     writer_.from_lane(problem, finish_precisely(lane), lane);
                   });
  }

  const RowsOf& rows_of_;
  const BatchWriter<Scalar>& writer_;
  InstructionSet isa_;
  Stage stage_;
  LaneQueue<false> plain_;
  LaneQueue<true> precise_;
};

/// A problem that is too long, too wide or too fine for the lanes.
template <std::floating_point Scalar>
void fit_large_problem(Index problem, const ProblemRows& which, const Dataset& all, bool least_norm,
                       const BatchWriter<Scalar>& writer, Execution execution) {
  std::unique_ptr<Columns> y;
  visit_stored(all.y.stored(), [&]<class Element>(const View<Element>& view) {
    y = std::make_unique<StoredColumns<Element>>(view.middle_cols(which.target, 1), "y");
  });
  const Dataset data{all.x, *y, all.weights};
  const bool is_tall =
      !prefers_dual(which.count, data.predictors);  // the dual takes only whole columns
  if (which.listed == nullptr && !writer.goal.skip_missing && which.count > 0 && is_tall)
    return writer.from_rows(problem, data.middle_rows(which.first, which.count), least_norm,
                            execution);
  std::vector<Index> rows(static_cast<std::size_t>(which.count));
  std::iota(rows.begin(), rows.end(), which.first);
  for (Index& row : rows) row = which.listed == nullptr ? row : which.listed[row];
  if (writer.goal.skip_missing) rows = complete_rows(data, rows);
  if (rows.empty()) return writer.refuse(problem, FitStatus::no_rows, 0);
  writer.from_rows(problem, RowsCopy(data, rows).data(), least_norm, execution);
}

/// `data` must be stored. `total_rows` counts those of all problems.
template <std::floating_point Scalar, std::invocable<Index> RowsOf>
void fit_batch(const Dataset& data, Index problems, Index total_rows, const RowsOf& rows_of,
               BatchGoal goal, Execution execution, BatchFit<Scalar>& out) {
  const BatchWriter<Scalar> writer(out, problems, data.predictors, goal);
  const Index width = data.predictors + 2;
  const bool fits_lanes = width <= widest_small && !data.has_low_words();
  // One that is a large share of all the work gets all the threads, after the others.
  const Index most_shared = std::max(total_rows / 16, 64 * most_small_rows);
  const Index cost = width * (total_rows / std::max<Index>(problems, 1) + width * width);
  const Index huge = for_rows(execution, problems, cost, [&](Index first, Index count) {
    std::optional<BatchWorker<Scalar, RowsOf>> worker;
    if (fits_lanes) worker.emplace(data, rows_of, writer, execution.isa);
    Index left = 0;
    for (Index problem = first; problem < first + count; ++problem) {
      const ProblemRows which = rows_of(problem);
      if (worker && which.count <= most_small_rows) {
        worker->add(problem, which);
      } else if (which.count <= most_shared) {
        fit_large_problem(problem, which, data, false, writer, {1, execution.isa});
      } else {
        ++left;
      }
    }
    if (worker) worker->finish();
    return left;
  });
  for (Index problem = 0; problem < problems && huge > 0; ++problem) {
    if (rows_of(problem).count > most_shared)
      fit_large_problem(problem, rows_of(problem), data, false, writer, execution);
  }
}

template <std::floating_point Scalar>
void fit_listed_groups(const Dataset& data, const GroupLists& lists, BatchGoal goal,
                       Execution execution, BatchFit<Scalar>& out) {
  const auto rows_of = [&](Index group) {
    const Index first = at(lists.starts, group);
    return ProblemRows{first, at(lists.starts, group + 1) - first,
                       lists.order.empty() ? nullptr : lists.order.data()};
  };
  fit_batch(data, std::ssize(lists.starts) - 1, data.rows, rows_of, goal, execution, out);
}

template <std::floating_point Scalar>
BatchFit<Scalar> fit_each_target(const Dataset& data, BatchGoal goal, Execution execution) {
  BatchFit<Scalar> result;
  const auto rows_of = [&](Index target) { return ProblemRows{0, data.rows, nullptr, target}; };
  fit_batch(data, data.y.cols, data.rows * data.y.cols, rows_of, goal, execution, result);
  return result;
}

BatchGoal goal_of(const auto& options) {
  return {options.intercept, options.standard_errors, options.skip_missing};
}

}  // namespace linreg::detail
