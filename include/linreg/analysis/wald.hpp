// Tests and estimates of linear combinations of the coefficients, under whichever standard errors
// the summary used. They come from its correlations, which costs about κ² · 1e-16 of their
// accuracy.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "linreg/core/names.hpp"
#include "linreg/detail/data/input.hpp"
#include "linreg/detail/inference/restrictions.hpp"

namespace linreg {

/// That these are all zero. Each is a formula's term, such as "race" or "race:educ", or a
/// coefficient. Dropped ones do not count. F is NaN if their covariance is singular or undefined.
template <detail::Deferred Double = double>
FTest wald_test(const Summary& summary, const Names& terms) {
  std::vector<Index> tested;
  for (const std::string& name : terms) {
    for (const Index j : detail::parameters_named(summary, name)) {
      if (!detail::is_dropped(summary, j)) tested.push_back(j);
    }
  }
  Matrix<Double> R = Matrix<Double>::Zero(std::ssize(tested), summary.estimates.size());
  for (Index k = 0; k < R.rows(); ++k) R(k, detail::at(tested, k)) = 1;
  return detail::wald_of<Double>(summary, R, Vector<Double>::Zero(R.rows()));
}
template <detail::Deferred Double = double>
FTest wald_test(const Summary& summary, const char* term) {
  return wald_test<Double>(summary, Names{std::string(term)});
}

/// That R·β = values. R has a column for each of the summary's `names`.
template <DenseData RData, DenseData Values>
FTest wald_test(const Summary& summary, const RData& R, const Values& values) {
  const auto rows = detail::read_rows<double>(R);
  const auto wanted = detail::read_vector<double>(values, "values");
  const bool is_one_row = VectorData<RData> && wanted.rows == 1 && rows.cols == 1;
  return detail::wald_of<double>(
      summary, detail::map_of(is_one_row ? rows.transposed() : detail::View<double>(rows)),
      detail::map_of(wanted));
}

struct Estimate {
  double value;
  double standard_error;
  double t_value;
  double p_value;  ///< two-sided, for a value of 0
  double lower;    ///< the confidence limits at the summary's level
  double upper;
};

/// Σ multipliers · β, with one for each of the summary's `names`.
template <DenseData Data>
Estimate linear_combination(const Summary& summary, const Data& multipliers) {
  const auto given = detail::read_vector<double>(multipliers, "multipliers");
  const detail::Combinations<double> found(summary, detail::map_of(given.transposed()));
  const double value = found.values(0);
  const double error =
      found.shape(0, 0) < 0 ? detail::not_a_number : found.sizes(0) * std::sqrt(found.shape(0, 0));
  const bool testable = !detail::is_nan(error) && error > 0 && !detail::is_nan(summary.test_df) &&
                        summary.test_df > 0;
  const double t = testable ? value / error : detail::not_a_number;
  const double reach =
      testable ? error * detail::t_critical(summary.level, summary.test_df) : detail::not_a_number;
  return {value, error, t, detail::t_two_sided(t, summary.test_df), value - reach, value + reach};
}

/// Likewise by name, as in `{{"educ", 4}, {"exper", -4}}`.
template <detail::Deferred Double = double>
Estimate linear_combination(const Summary& summary,
                            const std::vector<std::pair<std::string, double>>& multipliers) {
  Vector<Double> all = Vector<Double>::Zero(summary.estimates.size());
  for (const auto& [name, multiplier] : multipliers) {
    const std::vector<Index> found = detail::parameters_named(summary, name);
    if (found.size() > 1)
      detail::fail(detail::quoted_cell(name), " has ", found.size(), " coefficients; name one");
    all(found[0]) += multiplier;
  }
  return linear_combination(summary, all);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
