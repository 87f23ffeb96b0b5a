// The windows of `fit_rolling`. Each one's running sums go to a lane of the small elimination.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <vector>

#include "linreg/detail/rolling/running_sums.hpp"
#include "linreg/detail/small/batch.hpp"

namespace linreg::detail {

/// Wider windows are each fitted from their rows, since eight at once would not stay in cache.
inline constexpr Index widest_running = 130;

/// Window k ends at row k + `offset`.
struct Windows {
  Index count;
  Index offset;
  bool expanding;
  std::vector<Index> firsts = {};  ///< for windows of a span of time

  Index end(Index k) const { return k + offset + 1; }
  Index first(Index k) const { return expanding ? 0 : firsts.empty() ? k : at(firsts, k); }
  ProblemRows rows(Index k) const { return {first(k), end(k) - first(k), nullptr}; }
};

inline Windows windows_of_length(Index length, Index rows, bool expanding) {
  if (length < 1 || length > rows)
    fail("the window must be from 1 to the ", rows, " rows, but is ", length);
  return {rows - length + 1, length - 1, expanding};
}

/// For each row, the first that is less than `span` before it.
inline std::vector<Index> span_starts(const View<double>& times, double span) {
  check_positive(span, "the span");
  check_finite(times, "times");
  std::vector<Index> firsts;
  firsts.reserve(static_cast<std::size_t>(times.rows));
  for (Index i = 0, first = 0; i < times.rows; ++i) {
    if (i > 0 && times(i) < times(i - 1)) fail("times must not fall, but do at row ", i);
    // A row that is a whole span back, to within rounding, has left.
    const bool exact =
        is_exact_integer(times(i), double_epsilon) && is_exact_integer(span, double_epsilon);
    const double reach =
        span - (exact ? 0 : 2 * roundings * double_epsilon * (std::abs(times(i)) + span));
    while (first < i && times(i) - times(first) >= reach) ++first;
    firsts.push_back(first);
  }
  return firsts;
}

/// Throws on what is not finite, other than a NaN that is to be skipped.
inline void check_rolling_values(const Dataset& data, bool skip_missing, Execution execution) {
  const auto is_bad = [&](const double* row) {
    bool bad = !is_nan(row[0]) && row[0] < 0;
    for (Index j = 0; j < data.width(); ++j)
      bad |= !is_finite(row[j]) && !(skip_missing && is_nan(row[j]));
    return bad;
  };
  const Index faults = for_rows(execution, data.rows, data.width(), [&](Index first, Index count) {
    Index found = 0;
    data.middle_rows(first, count).for_each_row([&](Index, const double* row) {
      found += is_bad(row) ? 1 : 0;
    });
    return found;
  });
  if (faults == 0) return;
  data.for_each_row([&](Index i, const double* row) {
    if (is_bad(row)) check_values(data.middle_rows(i, 1));
  });
}

/// Moves the sums over windows until the queue is full, a window cannot be fitted, or none is left.
struct RollingKernel {
  RunningSums& sums;
  LaneQueue<true>& queue;
  const Windows& windows;
  Index& next;
  Index last;

  template <class Isa>
  LINREG_INLINE FitStatus operator()() const {
    for (bool full = false; !full && next < last;) {
      const FitStatus status = sums.move_to<Isa>(windows.first(next), windows.end(next));
      if (status != FitStatus::ok) return status;
      sums.copy_to(queue.free_lane());
      full = queue.push(next++);
    }
    return FitStatus::ok;
  }
};

template <std::floating_point Scalar>
void roll_run(const Dataset& data, const Windows& windows, Index first, Index last,
              const BatchWriter<Scalar>& writer, InstructionSet isa) {
  const auto fit_afresh = [&](Index k) {
    fit_large_problem(k, windows.rows(k), data, true, writer, {1, isa});
  };
  if (data.width() > widest_running || data.has_low_words()) {
    for (Index k = first; k < last; ++k) fit_afresh(k);
    return;
  }
  RunningSums sums(data, writer.goal.intercept, writer.goal.skip_missing);
  LaneQueue<true> queue(data.width(), isa);
  for (Index next = first; next < last;) {
    const FitStatus status = dispatch(isa, RollingKernel{sums, queue, windows, next, last});
    if (status == FitStatus::too_few_rows) fit_afresh(next);
    if (status == FitStatus::no_rows) writer.refuse(next, status, 0);
    if (status != FitStatus::ok) ++next;
    queue.drain(writer.goal.standard_errors, [&](Index k, const SmallMemory<Index>& lane) {
      // With no more rows than columns, `fit` shares out the effect of those that it would drop.
      const bool shares = lane(Fact::rows) < static_cast<double>(lane.width - 1) &&
                          lane(Fact::rank) < lane(Fact::rows);
      if (shares || !is_finite(lane(Fact::doubt)) || lane(Fact::doubt) > 1) return fit_afresh(k);
      writer.from_lane(k, finish_precisely(lane), lane);
    });
  }
}

template <std::floating_point Scalar>
BatchFit<Scalar> roll_over(const Dataset& data, const Windows& windows, BatchGoal goal,
                           Execution execution) {
  check_one_target(data.y.cols);
  check_rolling_values(data, goal.skip_missing, execution);
  BatchFit<Scalar> result;
  const BatchWriter<Scalar> writer(result, windows.count, data.predictors, goal);
  // Each run starts by summing a whole window, so it should be longer than one.
  constexpr Index least_run = 512;
  const Index longest = windows.rows(windows.count - 1).count;
  const Index run_count = std::clamp<Index>(windows.count / (4 * longest), 2, most_reading_tasks);
  const Partition runs{windows.count,
                       std::max(ceil_div(windows.count, run_count), least_run / data.width() + 1)};
  const auto work = static_cast<double>(64 * windows.count * data.width() * data.width());
  parallel_for(execution.team(runs.parts(), work), runs.parts(), [&](Index run) {
    roll_run(data, windows, runs.first(run), runs.first(run) + runs.size(run), writer,
             execution.isa);
  });
  return result;
}

}  // namespace linreg::detail
