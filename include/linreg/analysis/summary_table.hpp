// The statistics of a fit, and how they print. One that does not exist is NaN, and a note says why.
#pragma once

#include <algorithm>
#include <array>
#include <ostream>
#include <string>
#include <vector>

#include "linreg/core/errors.hpp"
#include "linreg/core/types.hpp"
#include "linreg/detail/base/floating_point.hpp"

namespace linreg {

struct Summary {
  /// For each parameter, the intercept first:
  std::vector<std::string> names;
  Vector<double> estimates;
  Vector<double> standard_errors;
  Vector<double> t_values;
  Vector<double> p_values;  ///< two-sided
  Vector<double> lower;     ///< the confidence limits at `level`
  Vector<double> upper;
  Matrix<double> covariance;  ///< empty for a minimum-norm fit of more than 256 parameters

  double level = detail::not_a_number;
  std::string errors;  ///< the kind of standard errors
  Index rows = 0;      ///< those of positive weight
  double residual_sd = detail::not_a_number;
  double residual_df = detail::not_a_number;
  bool centred = true;  ///< whether R² and F are about the mean of y, rather than about zero
  double r_squared = detail::not_a_number;
  double adjusted_r_squared = detail::not_a_number;
  double f_statistic =
      detail::not_a_number;               ///< for all slopes being 0; Wald's, with robust errors
  double model_df = 0;                    ///< the degrees of freedom of its numerator
  double test_df = detail::not_a_number;  ///< those of its denominator, and of t
  double f_p_value = detail::not_a_number;
  double log_likelihood = detail::not_a_number;
  double aic = detail::not_a_number;  ///< as in R, with σ counted as a parameter unless it is known
  double bic = detail::not_a_number;
  double chi_squared = detail::not_a_number;  ///< Σ w·r², with `KnownVariance`
  double chi_squared_p_value = detail::not_a_number;
  std::vector<std::string> notes;
};

namespace detail {

inline std::string statistic_text(double value, int digits = 6) {
  return is_nan(value) ? "NaN" : number_text(value, digits);
}

inline std::string coefficient_table(const Summary& s, bool known_variance) {
  using Row = std::array<std::string, 7>;
  const std::string t = known_variance ? "z" : "t";
  std::vector<Row> rows{{"", "Estimate", "Std. Error", t + " value", "Pr(>|" + t + "|)",
                         number_text(50 - 50 * s.level, 6) + " %",
                         number_text(50 + 50 * s.level, 6) + " %"}};
  for (Index j = 0; j < s.estimates.size(); ++j) {
    rows.push_back({printable(s.names[static_cast<std::size_t>(j)]), statistic_text(s.estimates(j)),
                    statistic_text(s.standard_errors(j)), statistic_text(s.t_values(j), 4),
                    !is_nan(s.p_values(j)) && s.p_values(j) < 1e-300
                        ? "<1e-300"
                        : statistic_text(s.p_values(j), 3),
                    statistic_text(s.lower(j)), statistic_text(s.upper(j))});
  }
  const auto characters = [](const std::string& utf8) {
    return static_cast<std::size_t>(
        std::count_if(utf8.begin(), utf8.end(), [](char c) { return (c & 0xC0) != 0x80; }));
  };
  std::array<std::size_t, 7> widths{};
  for (const Row& row : rows) {
    for (std::size_t k = 0; k < row.size(); ++k)
      widths[k] = std::max(widths[k], characters(row[k]));
  }
  std::string text;
  for (const Row& row : rows) {
    text.append(row[0]).append(widths[0] - characters(row[0]), ' ');
    for (std::size_t k = 1; k < row.size(); ++k)
      text.append(2 + widths[k] - row[k].size(), ' ').append(row[k]);
    text += '\n';
  }
  return text;
}

}  // namespace detail

inline std::string to_string(const Summary& s) {
  using detail::concat;
  using detail::statistic_text;
  const bool known_variance = !detail::is_nan(s.chi_squared);
  const auto count = [](double value) { return statistic_text(value, 15); };
  std::string text = detail::coefficient_table(s, known_variance);
  text += concat("\nRows: ", s.rows, ", standard errors: ", s.errors,
                 "\nResidual SD: ", statistic_text(s.residual_sd), " on ", count(s.residual_df),
                 " degrees of freedom\nR-squared", s.centred ? "" : " (uncentred)", ": ",
                 statistic_text(s.r_squared), ", adjusted: ", statistic_text(s.adjusted_r_squared),
                 "\n");
  if (known_variance) {
    text += concat("Chi-squared: ", statistic_text(s.chi_squared),
                   ", p-value: ", statistic_text(s.chi_squared_p_value, 3), "\n");
  } else {
    text += concat("F statistic: ", statistic_text(s.f_statistic), " on ", count(s.model_df),
                   " and ", count(s.test_df),
                   " degrees of freedom, p-value: ", statistic_text(s.f_p_value, 3), "\n");
  }
  text += concat("Log-likelihood: ", statistic_text(s.log_likelihood),
                 ", AIC: ", statistic_text(s.aic), ", BIC: ", statistic_text(s.bic), "\n");
  for (const std::string& note : s.notes) text += concat("Note: ", detail::printable(note), "\n");
  return text;
}

inline std::ostream& operator<<(std::ostream& out, const Summary& summary) {
  return out << to_string(summary);
}

}  // namespace linreg
