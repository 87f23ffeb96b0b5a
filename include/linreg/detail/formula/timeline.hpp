// The rows of a table in order of time, so that a lag can find the row some steps before another.
#pragma once

#include <algorithm>
#include <chrono>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "linreg/detail/formula/calendar.hpp"
#include "linreg/detail/formula/specification.hpp"
#include "linreg/detail/table/number_columns.hpp"

namespace linreg::detail {

/// Each row's time in this unit. None may be missing.
inline Vector<double> times_as(TimeStep::Unit unit, const Cells& cells, Index j,
                               Execution execution) {
  using enum TimeStep::Unit;
  auto values = allocate<Vector<double>>(cells.rows(), 1);
  const Times times = unit == number ? Times{} : times_in(cells, j, execution);
  for (Index i = 0; i < cells.rows(); ++i) {
    values(i) = unit == number    ? cells.number(i, j)
                : unit == instant ? times.instant(i)
                                  : times.clock(i);
    if (is_nan(values(i)) && !cells.lacks(i, j)) fail_on_word(cells, i, j);
    if (is_nan(values(i))) fail_on_gap(cells, i, j, "with a lag, every row needs its time");
    if (unit != month) continue;
    const std::chrono::year_month_day date = date_at(values(i));
    values(i) = 12.0 * static_cast<int>(date.year()) + static_cast<unsigned>(date.month());
  }
  return values;
}

/// The lower decile of the distances between times, which neither gaps nor a stray row can move.
inline double usual_distance(Vector<double> times) {
  std::sort(times.begin(), times.end());
  std::vector<double> distances;
  for (Index i = 1; i < times.size(); ++i) {
    if (times(i) > times(i - 1)) distances.push_back(times(i) - times(i - 1));
  }
  if (distances.empty()) fail("a lag needs rows at two times or more");
  const auto decile = distances.begin() + std::ssize(distances) / 10;
  std::nth_element(distances.begin(), decile, distances.end());
  return *decile;
}

/// Whether all are on the same day of their months, or all on the last.
inline bool are_monthly(const Vector<double>& clocks) {
  const auto is_last_day = [](double t) {
    return date_at(t + seconds_per_day).day() == std::chrono::day(1);
  };
  const auto is_same_day = [&](double t) { return date_at(t).day() == date_at(clocks(0)).day(); };
  return std::all_of(clocks.begin(), clocks.end(), is_last_day) ||
         std::all_of(clocks.begin(), clocks.end(), is_same_day);
}

/// Steps of a day or more follow the written clock, so that they survive its changes.
inline TimeStep step_of(const Cells& cells, Index j, Execution execution) {
  using enum TimeStep::Unit;
  const auto in = [&](TimeStep::Unit unit) {
    return TimeStep{unit, usual_distance(times_as(unit, cells, j, execution))};
  };
  if (!is_nan(cells.number(0, j)) && !read_date(cells.field(0, j).raw).any()) return in(number);
  constexpr double shortest_day = 23 * seconds_per_hour;
  constexpr double shortest_month = 28 * seconds_per_day;
  if (const TimeStep step = in(instant); step.length < shortest_day) return step;
  const TimeStep step = in(clock);
  const bool monthly =
      step.length >= shortest_month && are_monthly(times_as(clock, cells, j, execution));
  return monthly ? in(month) : step;
}

class Timeline {
 public:
  Timeline(const Cells& cells, Index j, TimeStep step, Execution execution)
      : step_(step.length),
        times_(times_as(step.unit, cells, j, execution)),
        order_(static_cast<std::size_t>(cells.rows())) {
    std::iota(order_.begin(), order_.end(), 0);
    if (!std::is_sorted(times_.begin(), times_.end()))
      std::ranges::sort(order_, {}, [this](Index i) { return std::pair(times_(i), i); });
    const auto twice = std::ranges::adjacent_find(order_, {}, TimeOf{times_});
    if (twice == order_.end()) return;
    fail(cells.place(twice[1], j), "this time is also that of ", cells.place(twice[0]),
         ", but a lag needs one row for each time");
  }

  /// That of a row, less some steps.
  double time(Index i, double steps = 0) const { return times_(i) - steps * step_; }
  double earliest() const { return times_(order_.front()); }
  double latest() const { return times_(order_.back()); }

  std::optional<Index> row_at(double time) const {
    constexpr double slack = 1e-3;  // of a step, for times that were rounded
    const auto found = std::ranges::lower_bound(order_, time - slack * step_, {}, TimeOf{times_});
    if (found == order_.end() || times_(*found) > time + slack * step_) return std::nullopt;
    return *found;
  }

 private:
  struct TimeOf {
    const Vector<double>& times;
    double operator()(Index i) const { return times(i); }
  };

  double step_;
  Vector<double> times_;
  std::vector<Index> order_;
};

}  // namespace linreg::detail
