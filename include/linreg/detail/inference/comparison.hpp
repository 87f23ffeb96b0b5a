// The cells of several summaries side by side, and those as Markdown.
#pragma once

#include <algorithm>
#include <concepts>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "linreg/analysis/summary_table.hpp"

namespace linreg::detail {

using TextRows = std::vector<std::vector<std::string>>;

template <std::same_as<Summary> Statistics>
TextRows comparison_cells(const std::vector<Statistics>& summaries,
                          const std::vector<std::string>& titles, int digits) {
  TextRows rows;
  const auto add_row = [&](const std::string& label, const auto& cell_of) {
    std::vector<std::string> row{label};
    for (const Statistics& s : summaries) row.push_back(cell_of(s));
    const auto is_empty = [](const std::string& cell) { return cell.empty(); };
    if (!std::all_of(row.begin() + 1, row.end(), is_empty)) rows.push_back(std::move(row));
  };
  const auto number = [=](double x) { return is_nan(x) ? "" : number_text(x, digits); };
  add_row("", [&](const Statistics& s) {
    return titles.empty() ? concat("(", &s - summaries.data() + 1, ")")
                          : at(titles, &s - summaries.data());
  });

  std::vector<std::string> names;
  for (const Statistics& s : summaries) {
    for (const std::string& name : s.names) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  for (const std::string& name : names) {
    const auto of_parameter = [&](auto text_of) {
      return [&name, text_of](const Statistics& s) -> std::string {
        const Index j = std::ranges::find(s.names, name) - s.names.begin();
        return j == std::ssize(s.names) ? "" : text_of(s, j, std::ranges::count(s.dropped, j) > 0);
      };
    };
    add_row(name, of_parameter([&](const Statistics& s, Index j, bool dropped) {
              return dropped ? "dropped" : number(s.estimates(j));
            }));
    add_row("", of_parameter([&](const Statistics& s, Index j, bool dropped) {
              return dropped ? "" : concat("(", statistic_text(s.standard_errors(j), digits), ")");
            }));
  }

  add_row("Rows", [](const Statistics& s) { return concat(s.rows); });
  add_row("R-squared", [&](const Statistics& s) { return number(s.r_squared); });
  add_row("Within R-squared", [&](const Statistics& s) { return number(s.within_r_squared); });
  add_row("Absorbed levels", [](const Statistics& s) {
    std::string text;
    for (const Index levels : s.absorbed_levels) text += concat(text.empty() ? "" : ", ", levels);
    return text;
  });
  add_row("First-stage F", [&](const Statistics& s) {
    std::string text;
    for (const FTest& test : s.first_stage)
      text += concat(text.empty() ? "" : ", ", number(test.f_statistic));
    return text;
  });
  add_row("Standard errors", [](const Statistics& s) { return s.errors; });
  return rows;
}

/// In which a name stays text, whatever signs it has.
inline std::string markdown_table(const TextRows& rows) {
  constexpr std::string_view special = R"(\`*_[]<>|~&$!#^)";
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    for (const std::string& cell : row) {
      text += "| ";
      for (const char c : printable(cell))
        text.append(special.find(c) == special.npos ? 0 : 1, '\\') += c;
      text += ' ';
    }
    text += "|\n";
    for (std::size_t k = 0; k < row.size() && &row == rows.data(); ++k)
      text += k == 0 ? "|---|" : k + 1 < row.size() ? "--:|" : "--:|\n";
  }
  return text;
}

}  // namespace linreg::detail
