// The options that settle an ambiguous file, as command-line arguments.
#pragma once

#include <CLI/CLI.hpp>
#include <linreg/io/table.hpp>
#include <string>

namespace example {

inline void add_table_options(CLI::App& app, linreg::TableOptions& options) {
  CLI::App& group =
      *app.add_option_group("File format", "Needed only where an error names one of them");
  group.add_option_function<std::string>(
      "--separator",
      [&](const std::string& name) {
        if (name != "tab" && name.size() != 1)
          throw CLI::ValidationError("--separator", "must be one character, or tab");
        options.separator = name == "tab" ? '\t' : name[0];
      },
      "One character, or tab");
  group.add_option_function<bool>(
      "--header", [&](bool has) { options.header = has; },
      "Whether the first row holds names: true or false");
  group
      .add_option_function<std::string>(
          "--decimal", [&](const std::string& mark) { options.decimal = mark[0]; },
          "The decimal mark")
      ->check(CLI::IsMember({".", ","}));
  group
      .add_option_function<std::string>(
          "--date-order,--date_order",
          [&](const std::string& order) {
            options.date_order =
                order == "day" ? linreg::DateOrder::day_first : linreg::DateOrder::month_first;
          },
          "Which comes first")
      ->check(CLI::IsMember({"day", "month"}));
  group.add_option_function<bool>(
      "--totals-row,--totals_row", [&](bool has) { options.totals_row = has; },
      "Whether to leave out the last row, as totals: true or false");
  group.add_option("--skip-lines,--skip_lines", options.skip_lines, "Lines to ignore at the top");
  group.add_option("--skip-rows,--skip_rows", options.skip_rows, "Rows to ignore after the header");
  group
      .add_option("--missing", options.missing,
                  "Numbers that stand for a missing value, as in --missing=-9.99,-1")
      ->delimiter(',')
      ->allow_extra_args(false);
}

}  // namespace example
