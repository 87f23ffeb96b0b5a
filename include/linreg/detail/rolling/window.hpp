// The windows of `fit_rolling`. Their running sums go to the small elimination, a pack at a time.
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
template <std::floating_point Scalar>
void check_rolling_values(const Dataset& data, bool skip_missing, Execution execution) {
  // Even a slope of zero passes on a NaN or an infinity.
  const auto is_all_finite = [&](const Columns& columns) {
    const Buffer<> zeros(round_up(columns.cols, widest_pack), 0.0);
    const Sweep<Always<double, Scalar>> job{.slopes = zeros.data(), .centre = zeros.data()};
    return is_finite(sweep_columns<false>(execution, columns, job).squares);
  };
  if (data.weights == nullptr && is_all_finite(data.x) && is_all_finite(data.y)) return;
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
  RunningSums sums(data, writer.goal.intercept, writer.goal.skip_missing, isa);
  Buffer<> solved = sums.storage();
  const SmallMemory<Index> memory{solved.data(), data.width(), sums.lanes()};
  const auto write = [&](Index k, FitStatus status, const SmallMemory<Index>& lane) {
    if (status == FitStatus::no_rows) return writer.refuse(k, status, 0);
    // With no more rows than columns, `fit` shares out the effect of those that it would drop.
    const bool shares = lane(Fact::rows) < static_cast<double>(lane.width - 1) &&
                        lane(Fact::rank) < lane(Fact::rows);
    if (status != FitStatus::ok || shares || !is_finite(lane(Fact::doubt)) || lane(Fact::doubt) > 1)
      return fit_afresh(k);
    writer.from_lane(k, finish_precisely(lane), lane);
  };
  // Each lane has a stretch of the windows to itself. An odd length keeps them on different cache
  // sets.
  const Index stretch = ceil_div(last - first, sums.lanes()) | 1;
  for (Index start = first; start < std::min(first + stretch, last); ++start) {
    for (Index lane = 0, k = start; k < last; ++lane, k += stretch)
      sums.aim(lane, windows.first(k), windows.end(k));
    sums.move();
    std::copy_n(sums.storage().data(), solved.size(), solved.data());
    dispatch(isa, SolveLanes<true>{memory, writer.goal.standard_errors});
    for (Index lane = 0, k = start; k < last; ++lane, k += stretch)
      write(k, sums.status(lane), memory.lane(lane));
  }
}

template <std::floating_point Scalar>
BatchFit<Scalar> roll_over(const Dataset& data, const Windows& windows, BatchGoal goal,
                           Execution execution) {
  check_one_target(data.y.cols);
  check_rolling_values<Scalar>(data, goal.skip_missing, execution);
  BatchFit<Scalar> result;
  const BatchWriter<Scalar> writer(result, windows.count, data.predictors, goal);
  // Each lane starts by summing a whole window, so its stretch should be longer than one.
  constexpr Index least_run = 512;
  const Index longest = windows.rows(windows.count - 1).count;
  const Index run_count =
      std::clamp<Index>(windows.count / (4 * widest_pack * longest), 2, most_reading_tasks);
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
