// How a `Summary` prints.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <string>
#include <vector>

#include "linreg/detail/base/text_table.hpp"
#include "linreg/detail/base/view.hpp"

namespace linreg {
struct Summary;
}

namespace linreg::detail {

template <std::same_as<Summary> Statistics>
std::string tests_table(const Statistics& s, bool known_variance) {
  constexpr double least_printed = 1e-300;  // below which a p-value loses its digits
  using Row = Always<std::vector<std::string>, Statistics>;
  const std::string t = known_variance ? "z" : "t";
  std::vector<Row> rows{{"", "Estimate", "Std. Error", t + " value", "Pr(>|" + t + "|)",
                         number_text(50 - 50 * s.level, 6) + " %",
                         number_text(50 + 50 * s.level, 6) + " %"}};
  for (Index j = 0; j < s.estimates.size(); ++j) {
    const auto holds_it = [j](const auto& term) {
      return j >= term.first && j < term.first + term.columns;
    };
    if (std::ranges::any_of(s.smooths, holds_it)) continue;
    rows.push_back({s.names[static_cast<std::size_t>(j)], statistic_text(s.estimates(j)),
                    statistic_text(s.standard_errors(j)), statistic_text(s.t_values(j), 4),
                    !is_nan(s.p_values(j)) && s.p_values(j) < least_printed
                        ? "<1e-300"
                        : statistic_text(s.p_values(j), 3),
                    statistic_text(s.lower(j)), statistic_text(s.upper(j))});
  }
  return text_table(rows);
}

template <std::same_as<Summary> Statistics>
std::string smooths_table(const Statistics& s) {
  std::vector<Always<std::vector<std::string>, Statistics>> rows{{"", "Effective df", "Columns"}};
  for (const auto& term : s.smooths)
    rows.push_back({term.name, statistic_text(term.effective_df, 4), concat(term.columns)});
  return s.smooths.empty() ? "" : "\n" + text_table(rows);
}

template <std::same_as<Summary> Statistics>
std::string structure_text(const Statistics& s) {
  std::string text;
  for (const Index levels : s.absorbed_levels)
    text += concat(text.empty() ? "Absorbed effects of " : " and ", levels);
  if (!text.empty())
    text += concat(" levels; within R-squared: ", statistic_text(s.within_r_squared), "\n");
  for (std::size_t k = 0; k < s.endogenous.size(); ++k) {
    text += concat("First-stage F for ", printable(s.endogenous[k]), ": ",
                   statistic_text(s.first_stage[k].f_statistic),
                   ", p-value: ", statistic_text(s.first_stage[k].p_value, 3), "\n");
  }
  if (s.sargan.df > 0) {
    text += concat("Sargan's test: ", statistic_text(s.sargan.statistic), " on ", s.sargan.df,
                   " degrees of freedom, p-value: ", statistic_text(s.sargan.p_value, 3), "\n");
  }
  return text;
}

template <std::same_as<Summary> Statistics>
std::string summary_text(const Statistics& s) {
  const bool known_variance = !is_nan(s.chi_squared);
  const auto count = [](double value) {
    return statistic_text(value, value == std::floor(value) ? 15 : 7);
  };
  std::string text = tests_table(s, known_variance) + smooths_table(s);
  const std::string left_out =
      s.rows_left_out == 0 ? "" : concat(" (", s.rows_left_out, " left out for missing values)");
  text += concat("\nRows: ", s.rows, left_out, ", standard errors: ", s.errors,
                 "\nResidual SD: ", statistic_text(s.residual_sd), " on ", count(s.residual_df),
                 " degrees of freedom\nR-squared", s.centred ? "" : " (uncentred)", ": ",
                 statistic_text(s.r_squared), ", adjusted: ", statistic_text(s.adjusted_r_squared),
                 "\n");
  if (known_variance) {
    text += concat("Chi-squared: ", statistic_text(s.chi_squared),
                   ", p-value: ", statistic_text(s.chi_squared_p_value, 3), "\n");
  } else if (s.smooths.empty()) {
    text += concat("F statistic: ", statistic_text(s.f_statistic), " on ", count(s.model_df),
                   " and ", count(s.test_df),
                   " degrees of freedom, p-value: ", statistic_text(s.f_p_value, 3), "\n");
  }
  if (s.endogenous.empty()) {
    text += concat("Log-likelihood: ", statistic_text(s.log_likelihood),
                   ", AIC: ", statistic_text(s.aic), ", BIC: ", statistic_text(s.bic), "\n");
  }
  text += structure_text(s);
  for (const std::string& note : s.notes) text += concat("Note: ", printable(note), "\n");
  return text;
}

}  // namespace linreg::detail
