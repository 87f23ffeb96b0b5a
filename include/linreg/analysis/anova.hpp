// Analysis of variance, from the factor that a fit already made. The tests are the classical ones;
// `wald_test` has robust ones.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <ostream>
#include <string>
#include <vector>

#include "linreg/core/names.hpp"
#include "linreg/detail/inference/sums_of_squares.hpp"

namespace linreg {

struct AnovaOptions {
  detail::OptionsTag tag = {};
  /// If true, each term comes after those before it, as in R's `anova` (type I). If false, it comes
  /// after all others but the interactions that hold it, as in car's `Anova` (type II).
  bool sequential = true;
  /// For a fit to a matrix, the term of each column; those with one name go together.
  Names terms = {};
};

/// An element for each term.
struct Anova {
  std::vector<std::string> terms;
  Vector<double> df;
  Vector<double> sums_of_squares;
  Vector<double> f_statistics;
  Vector<double> p_values;
  double residual_df;
  double residual_sum_of_squares;
};

template <std::floating_point Scalar>
Anova anova(const LinearModel<Scalar>& model, const AnovaOptions& options = {}) {
  return detail::anova_of<Anova>(
      model, detail::terms_by_name(detail::names_for(model.columns(), options.terms)),
      options.sequential, [](Index, Index) { return false; });
}

inline std::string to_string(const Anova& table) {
  using detail::statistic_text;
  std::vector<std::vector<std::string>> rows{{"", "Df", "Sum Sq", "F value", "Pr(>F)"}};
  for (Index t = 0; t < table.df.size(); ++t) {
    rows.push_back({detail::at(table.terms, t), statistic_text(table.df(t), 15),
                    statistic_text(table.sums_of_squares(t)), statistic_text(table.f_statistics(t)),
                    statistic_text(table.p_values(t), 3)});
  }
  rows.push_back({"Residuals", statistic_text(table.residual_df, 15),
                  statistic_text(table.residual_sum_of_squares), "", ""});
  return detail::text_table(rows);
}

inline std::ostream& operator<<(std::ostream& out, const Anova& table) {
  return out << to_string(table);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
