// Hong's load model of 284 columns, from a table to its fitted values.
#include <chrono>
#include <sstream>

#include "../tests/support/load.hpp"
#include "memory.hpp"
#include "peers.hpp"

namespace bench {
namespace {

/// The same rows, as a file with ISO times.
linreg::Table as_file(const linreg::Table& table) {
  const Mat values = table.matrix({"time", "temperature", "load"});
  const auto two_digits = [](auto number) {
    return concat(100 + static_cast<unsigned>(number)).substr(1);
  };
  std::string text = "time,temperature,load\n";
  for (const auto& row : values.rowwise()) {
    const long half_hours = std::lround(row(0) * 48);
    const std::chrono::year_month_day date =
        std::chrono::sys_days(std::chrono::days(half_hours / 48));
    text += concat(static_cast<int>(date.year()), "-", two_digits(date.month()), "-",
                   two_digits(date.day()), " ", two_digits(half_hours % 48 / 2),
                   half_hours % 2 == 0 ? ":00:00," : ":30:00,", row(1), ",", row(2), "\n");
  }
  return linreg::test::table_of(text);
}

/// With the calendar's categories made in advance, as the peers have them.
linreg::Table with_calendar(const linreg::Table& table) {
  const Mat parts =
      linreg::fit(table, "load ~ I(month(time)) + I(weekday(time)) + I(hour(time))").matrix(table);
  return table.with("month", parts.col(0)).with("weekday", parts.col(1)).with("hour", parts.col(2));
}

}  // namespace

void formulas_section() {
  table("Hong's load model, from a table to fitted values",
        {"Rows", "Table", "linreg", "One call, with its result", "Best peer", "Its time",
         "Speed-up (target)", "Answers differ by"});
  for (const Index rows : {Index{35'000}, Index{1'000'000}}) {
    const linreg::Table load = linreg::test::seeded_load(rows);
    const linreg::Table calendar = with_calendar(load);
    const linreg::Table file = as_file(load);
    const auto from_calendar = [&] {
      return linreg::fit(calendar,
                         "load ~ time + factor(weekday) * factor(hour) + poly(temperature, 3) * "
                         "(factor(month) + factor(hour))")
          .predict(calendar);
    };
    const auto from_days = [&] { return linreg::fit(load, linreg::test::hong).predict(load); };
    const auto from_text = [&] { return linreg::fit(file, linreg::test::hong).predict(file); };
    tabmat().with(load.matrix({"time", "temperature"}), load.column("load"));
    const auto results =
        race({native("As the peers'", from_calendar), native("Times as days", from_days),
              native("Times as text", from_text), tabmat().peer("tabmat", "hong_tabmat"),
              tabmat().peer("formulaic", "hong_formulaic")});
    const Result& peer = fastest(results, 3);
    const std::vector<std::string> costs{cost_of(from_calendar), cost_of(from_days),
                                         cost_of(from_text)};
    for (std::size_t k = 0; k < costs.size(); ++k) {
      row({grouped(rows), results[k].name, duration(results[k].seconds), costs[k], peer.name,
           duration(peer.seconds), against(peer.seconds / results[k].seconds, 4),
           agreement(k == 0 ? peer : results[k])});
    }
  }
}

}  // namespace bench
