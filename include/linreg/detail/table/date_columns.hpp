// A column of a table as moments in time.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "linreg/detail/data/input.hpp"
#include "linreg/detail/table/cells.hpp"

namespace linreg::detail {

/// The rows' `Moment`s. A missing one has NaN for its clock.
struct Times {
  Vector<double> clock;
  std::vector<std::int32_t> offsets;

  double instant(Index i) const { return clock(i) - at(offsets, i); }
  void set(Index i, std::optional<Moment> moment) {
    clock(i) = moment ? moment->clock : not_a_number;
    at(offsets, i) = moment ? static_cast<std::int32_t>(moment->offset) : 0;
  }
};

/// Numbers from memory are days, as `Table::dates` gives them. Those are good to a microsecond.
inline std::optional<Moment> moment_of_days(double days) {
  constexpr double year_zero = -719'528;
  constexpr double year_ten_thousand = 2'932'897;
  constexpr double ticks = 1e4;  // in a second
  if (!is_finite(days) || days < year_zero || days >= year_ten_thousand) return std::nullopt;
  return Moment{std::floor(days * seconds_per_day * ticks + 0.5) / ticks};
}

/// Reads the cells that are not dates by themselves: they need an order, or are something else.
class DoubtfulDates {
 public:
  DoubtfulDates(const Cells& cells, Index j, const Times& times)
      : cells_(cells), column_(j), options_(cells.format().options), order_(options_.date_order) {
    for (Index i = 0; i < cells.rows() && !order_; ++i) {
      const DateReadings date = is_nan(times.clock(i)) ? read_date(cell(i)) : DateReadings{};
      if (date.any() && !(date.day_first && date.month_first))
        order_ = date.day_first ? DateOrder::day_first : DateOrder::month_first;
    }
  }

  Moment read(Index i) const {
    const DateReadings date = read_date(cell(i));
    if (!date.any()) return read_short(i);
    if (!order_) {
      refuse(i,
             " could have the day or the month first, and no other date settles it; set the "
             "option date_order");
    }
    if (order_ == DateOrder::day_first && date.day_first) return *date.day_first;
    if (order_ == DateOrder::month_first && date.month_first) return *date.month_first;
    refuse(i,
           " has its day and month the other way round from the other dates or the option "
           "date_order");
  }

 private:
  std::string_view cell(Index i) const { return cells_.field(i, column_).raw; }
  [[noreturn]] void refuse(Index i, const char* reason) const {
    fail(cells_.place(i, column_), quoted_cell(cells_.text(i, column_)), reason, cells_.hint(i));
  }

  Moment read_short(Index i) const {
    for (const DateOrder order :
         {DateOrder::day_first, DateOrder::month_first, DateOrder::year_first}) {
      const std::optional<Moment> moment = read_short_date(cell(i), order, options_.first_year);
      if (moment && order == options_.date_order) return *moment;
      if (!moment || options_.date_order) continue;
      refuse(i,
             " has two digits for its year; set the option date_order, and first_year unless "
             "the years are from 1969 to 2068");
    }
    if (cell(i).empty()) refuse(i, " is not a date: numbers from memory count days since 1970");
    refuse(i,
           " is not a date such as 2017-01-31, 20170131 or 31/01/2017, with any time of day "
           "and offset from UTC after it");
  }

  const Cells& cells_;
  Index column_;
  const TableOptions& options_;
  std::optional<DateOrder> order_;
};

inline Times times_in(const Cells& cells, Index j, Execution execution) {
  cells.check_widths();
  const GivenColumn* const given = cells.given(j);
  const bool has_days = given != nullptr && given->kind != GivenColumn::Kind::text;
  const bool has_codes = !cells.format().options.missing.empty();
  const auto certain_moment = [&](Index i) -> std::optional<Moment> {
    if (has_days) return moment_of_days(at(given->numbers, i));
    const DateReadings date = read_date(cells.field(i, j).raw);
    if (date.day_first != date.month_first || (has_codes && cells.lacks(i, j))) return std::nullopt;
    return date.day_first;
  };

  Times times{allocate<Vector<double>>(cells.rows(), 1),
              std::vector<std::int32_t>(static_cast<std::size_t>(cells.rows()))};
  const Index cost = has_days ? 4 : 64;  // in numbers read
  const Index doubts = for_rows(execution, cells.rows(), cost, [&](Index first, Index count) {
    Index found = 0;
    for (Index i = first; i < first + count; ++i) {
      times.set(i, certain_moment(i));
      found += is_nan(times.clock(i)) ? 1 : 0;
    }
    return found;
  });
  if (doubts == 0) return times;
  const DoubtfulDates doubtful(cells, j, times);
  for (Index i = 0; i < cells.rows(); ++i) {
    if (is_nan(times.clock(i)) && !cells.lacks(i, j)) times.set(i, doubtful.read(i));
  }
  return times;
}

/// Each row's instant or, if `as_written`, its clock. None may be missing.
inline Vector<double> seconds_in(const Cells& cells, Index j, bool as_written) {
  Times times = times_in(cells, j, default_execution());
  for (Index i = 0; i < cells.rows(); ++i) {
    if (is_nan(times.clock(i))) fail_on_gap(cells, i, j, cure_by_dropping);
    if (!as_written) times.clock(i) = times.instant(i);
  }
  return std::move(times.clock);
}

}  // namespace linreg::detail
