// The statistics of a fit, and how they print. One that does not exist is NaN, and a note says why.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <ostream>
#include <string>
#include <vector>

#include "linreg/core/smooth_term.hpp"
#include "linreg/core/test_results.hpp"
#include "linreg/core/types.hpp"
#include "linreg/detail/inference/summary_text.hpp"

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
  Index rows_left_out = 0;         ///< by a formula, for their missing values
  Matrix<double> correlation;      ///< of the estimates, where they have errors
  std::vector<Index> dropped;      ///< the parameters that were not estimated
  std::vector<std::string> terms;  ///< of a formula, for each parameter

  /// With absorbed effects: how many levels each has, and R² of what they leave of y.
  std::vector<Index> absorbed_levels;
  double within_r_squared = detail::not_a_number;

  /// With instruments: the endogenous columns; for each, the classical F test that the instruments
  /// do not predict it; and Sargan's test that the spare instruments agree.
  std::vector<std::string> endogenous;
  std::vector<FTest> first_stage;
  ChiSquaredTest sargan;

  /// With smooth terms: each one, with `first` counted among these parameters. Errors are then
  /// Bayesian, degrees of freedom are effective ones, and there is no F test.
  std::vector<SmoothTerm> smooths;
};

/// The table of coefficients, the statistics of the fit, and the notes.
inline std::string to_string(const Summary& summary) { return detail::summary_text(summary); }

inline std::ostream& operator<<(std::ostream& out, const Summary& summary) {
  return out << to_string(summary);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
