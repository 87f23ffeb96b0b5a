// Tables on a command line: their columns, and the options that settle an ambiguous file.
#pragma once

#include <CLI/CLI.hpp>
#include <linreg/io/table.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "text.hpp"

namespace example {

inline void declare_missing(const std::string& code, linreg::TableOptions& options) {
  if (std::ranges::none_of(code, is_digit)) return options.missing_texts.push_back(code);
  // Read as a cell would be, in any of the spellings that a table may have.
  std::istringstream cell("code\n" + code);
  try {
    options.missing.push_back(
        linreg::read_table(cell, {.separator = '|', .header = true}).column(0).sum());
  } catch (const linreg::InvalidInput&) {
    throw CLI::ValidationError("--missing",
                               code + " is not one clear number; give the option once for each");
  }
}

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
            options.date_order = order == "day"     ? linreg::DateOrder::day_first
                                 : order == "month" ? linreg::DateOrder::month_first
                                                    : linreg::DateOrder::year_first;
          },
          "Which comes first")
      ->check(CLI::IsMember({"day", "month", "year"}));
  group.add_option("--first-year,--first_year", options.first_year,
                   "Years of two digits are among the hundred from this one");
  group
      .add_option("--not-missing,--not_missing", options.not_missing,
                  "A text, such as NA, that is a level and not a missing value")
      ->allow_extra_args(false);
  group
      .add_option("--missing-texts,--missing_texts", options.missing_texts,
                  "A text that stands for a missing value")
      ->allow_extra_args(false);
  group.add_flag("--keep-spellings,--keep_spellings", options.keep_spellings,
                 "Keep levels such as male and Male apart");
  group.add_option_function<bool>(
      "--comments", [&](bool are) { options.comments = are; },
      "Whether lines that start with # are comments: true or false");
  group.add_option_function<bool>(
      "--totals-row,--totals_row", [&](bool has) { options.totals_row = has; },
      "Whether to leave out rows of totals or means: true or false");
  group.add_option("--skip-lines,--skip_lines", options.skip_lines, "Lines to ignore at the top");
  group.add_option("--skip-rows,--skip_rows", options.skip_rows, "Rows to ignore after the header");
  group.add_option("--skip-last-rows,--skip_last_rows", options.skip_last_rows,
                   "Rows to ignore at the end");
  group
      .add_option_function<std::vector<std::string>>(
          "--missing",
          [&](const std::vector<std::string>& codes) {
            for (const std::string& code : codes) declare_missing(code, options);
          },
          "A number or a word that stands for a missing value, as in --missing=-9.99 --missing=M")
      ->allow_extra_args(false);
}

/// A column by its name or, failing that, by its position.
inline linreg::Index find_column(const linreg::Table& table, const std::string& name) {
  const bool is_number = !name.empty() && name.size() < 8 && std::ranges::all_of(name, is_digit);
  return is_number && std::ranges::count(table.names(), name) == 0 ? table.position(std::stoi(name))
                                                                   : table.position(name);
}

}  // namespace example
