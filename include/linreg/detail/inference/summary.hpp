// Fills in a `Summary` from the factor that a fit already made, and compares two fits.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <numbers>
#include <string>

#include "linreg/analysis/summary_table.hpp"
#include "linreg/detail/inference/models.hpp"
#include "linreg/detail/kernels/matrix_product.hpp"
#include "linreg/detail/math/distributions.hpp"
#include "linreg/detail/math/norm.hpp"

namespace linreg {

struct SummaryOptions;
}  // namespace linreg

namespace linreg::detail {

inline void describe_structure(Summary& s, const Structure& structure, bool has_intercept,
                               double residual) {
  s.absorbed_levels = structure.levels;
  if (!structure.levels.empty() && structure.within > 0)
    s.within_r_squared = 1 - (residual / structure.within) * (residual / structure.within);
  if (structure.singletons > 0)
    s.notes.push_back(concat(structure.singletons,
                             " rows are alone in their level of an effect, and do not count."));
  const Index first = has_intercept ? 1 : 0;
  for (const Index j : structure.endogenous) s.endogenous.push_back(at(s.names, first + j));
  s.first_stage = structure.first_stage;
  s.sargan = structure.sargan;
}

inline void describe_smooths(Summary& s, const Smoothing& smoothing, bool has_intercept) {
  constexpr double nearly_all = 0.9;
  constexpr Index few_columns = 10;  // which a column with few values may well use up
  for (SmoothTerm term : smoothing.terms) {
    if (term.columns > few_columns &&
        term.effective_df > nearly_all * static_cast<double>(term.columns))
      s.notes.push_back(
          concat(term.name, " uses nearly all of its columns; more knots may fit better."));
    term.first += has_intercept ? 1 : 0;
    s.smooths.push_back(std::move(term));
  }
}

/// Fills in all but what depends on the kind of standard errors.
template <std::floating_point Scalar>
Summary describe_fit(const LinearModel<Scalar>& model, const Parameters& parameters, double level,
                     bool known_variance) {
  check_fraction(level, "level");
  const Design& design = design_of(model);
  const FitScale scale(model);
  const auto [residual, explained] = variation_of(model);
  Summary s;
  s.names = parameters.names;
  s.estimates = parameters.estimates;
  s.level = level;
  s.rows = static_cast<Index>(scale.rows);
  s.residual_sd = scale.residual_sd;
  s.residual_df = scale.residual_df;
  s.test_df = known_variance && !design.decayed ? unlimited_df : scale.residual_df;
  s.centred = design.centred;
  s.model_df = scale.parameters - (design.centred ? 1 : 0);

  if (design.absorbs()) s.model_df = static_cast<double>(model.report().rank);
  s.dropped = parameters.dropped;

  for (const Index j : s.dropped) {
    s.notes.push_back(concat(at(s.names, j), " was dropped: it is ",
                             design.absorbs() ? "absorbed by the effects," : "constant",
                             " or a combination of the columns before it, so its coefficient is 0 "
                             "and has no standard error."));
  }
  if (model.report().minimum_norm)
    s.notes.emplace_back(
        "The data does not determine the coefficients. These have the least norm, and no standard "
        "errors.");
  if (s.model_df == 0) s.notes.emplace_back("There is no slope, so the F test is undefined.");
  const double total =
      design.structure == nullptr ? std::hypot(residual, explained) : design.structure->total;
  if (design.structure != nullptr)
    describe_structure(s, *design.structure, design.intercept, residual);
  if (design.smoothing != nullptr) describe_smooths(s, *design.smoothing, design.intercept);
  if (total > 0) {
    s.r_squared = design.structure == nullptr ? (explained / total) * (explained / total)
                                              : 1 - (residual / total) * (residual / total);
  } else {
    s.notes.emplace_back("y does not vary, so R-squared is undefined.");
  }
  if (design.decayed) {
    s.notes.emplace_back(
        "After decay the rows no longer count as whole observations, so errors, tests and "
        "likelihoods are undefined.");
    return s;
  }
  if (scale.rows <= scale.parameters) {
    s.notes.emplace_back(
        "There are no residual degrees of freedom, so whatever needs the residual SD is "
        "undefined.");
  } else if (total > 0) {
    s.adjusted_r_squared = 1 - (residual / total) * (residual / total) *
                                   (scale.rows - (design.centred ? 1 : 0)) / scale.residual_df;
  }

  if (design.is_instrumented()) return s;  // which maximises no likelihood
  const double constant = design.weights.log_sum - scale.rows * std::log(2 * std::numbers::pi);
  if (known_variance) {
    s.chi_squared = residual * residual;
    if (scale.residual_df > 0)
      s.chi_squared_p_value =
          f_tail(s.chi_squared / scale.residual_df, scale.residual_df, unlimited_df);
    s.log_likelihood = (constant - s.chi_squared) / 2;
  } else if (residual > 0) {
    s.log_likelihood =
        (constant - scale.rows * (1 + 2 * std::log(residual) - std::log(scale.rows))) / 2;
  } else if (scale.rows > scale.parameters) {
    s.notes.emplace_back("The fit is exact, so the t tests and the likelihood are undefined.");
  }
  const double estimated = scale.parameters + (known_variance ? 0 : 1);
  s.aic = 2 * estimated - 2 * s.log_likelihood;
  s.bic = std::log(scale.rows) * estimated - 2 * s.log_likelihood;
  return s;
}

/// The parameters' inverse root, as rows of unit length and their lengths, so that no square
/// overflows. A parameter that was not estimated has length NaN.
template <Deferred Double>
struct UnitRoot {
  explicit UnitRoot(const Matrix<Double>& root)
      : rows(root), lengths(Vector<Double>::Constant(root.rows(), not_a_number)) {
    if (root.cols() == 0) return;
    for (Index j = 0; j < root.rows(); ++j) {
      const double length = safe_norm(root.row(j));
      if (length == 0 || is_nan(length)) continue;
      rows.row(j) /= length;
      lengths(j) = length;
    }
  }

  Matrix<Double> rows;
  Vector<Double> lengths;
};

/// A covariance that does not exist is filled with NaN up to this many parameters (half a
/// megabyte), and is empty beyond.
inline constexpr Index most_undefined_covariances = 256;

/// Fills in the errors and their tests, for the covariance diag(scales) · shape · diag(scales). An
/// empty shape says that there are no errors.
template <Deferred Double>
void add_errors(Summary& s, const Vector<Double>& scales, const Matrix<Double>& shape) {
  const Index count = s.estimates.size();
  if (shape.size() > 0) {
    s.covariance = scales.asDiagonal() * shape * scales.asDiagonal();
    const Vector<Double> roots = shape.diagonal().cwiseAbs().cwiseSqrt();
    s.standard_errors = scales.cwiseProduct(roots);
    const Vector<Double> inverse = (roots.array() > 0).select(roots.cwiseInverse(), 0);
    s.correlation = inverse.asDiagonal() * shape * inverse.asDiagonal();
  } else {
    if (count <= most_undefined_covariances) s.covariance.setConstant(count, count, not_a_number);
    s.standard_errors.setConstant(count, not_a_number);
  }

  const bool testable = !is_nan(s.test_df) && s.test_df > 0;
  const Double critical = testable ? t_critical<Double>(s.level, s.test_df) : not_a_number;
  s.lower = s.estimates - critical * s.standard_errors;
  s.upper = s.estimates + critical * s.standard_errors;
  s.t_values = s.p_values = Vector<Double>::Constant(count, not_a_number);
  for (Index j = 0; j < count && testable; ++j) {
    if (is_nan(s.standard_errors(j)) || s.standard_errors(j) == 0) continue;
    s.t_values(j) = s.estimates(j) / s.standard_errors(j);
    s.p_values(j) = t_two_sided<Double>(s.t_values(j), s.test_df);
  }
  if (testable) s.f_p_value = f_tail<Double>(s.f_statistic, s.model_df, s.test_df);
}

template <class Model>
Summary classical_summary(const Model& model, const std::same_as<SummaryOptions> auto& options,
                          bool known_variance) {
  const auto& fit = least_squares_of(model);
  if (known_variance) check_unpenalized(design_of(fit));
  const Parameters parameters = parameters_of(model, options.names);
  Summary s = describe_fit(fit, parameters, options.level, known_variance);
  s.errors = known_variance ? "from known variances" : s.smooths.empty() ? "classical" : "Bayesian";
  const double sigma = known_variance && !design_of(fit).decayed ? 1 : s.residual_sd;
  const double explained = variation_of(fit).explained;
  if (s.model_df > 0 && s.smooths.empty() && !is_nan(sigma) && (sigma > 0 || explained > 0)) {
    s.f_statistic = sigma == 0 ? infinity : (explained / sigma) * (explained / sigma) / s.model_df;
  }
  const UnitRoot<double> root(parameters.root);
  const View<double> rows = view_of(root.rows);
  add_errors<double>(s, sigma * root.lengths,
                     root.rows.size() == 0
                         ? Matrix<double>()
                         : matrix_product(rows, rows.transposed(), default_execution()));
  return s;
}

template <std::floating_point Smaller, std::floating_point Larger>
FTest compare_fits(const LinearModel<Smaller>& null, const LinearModel<Larger>& full) {
  if (design_of(null).is_instrumented() || design_of(full).is_instrumented())
    fail("fits with instruments cannot be compared by their residuals; use wald_test");
  check_unpenalized(design_of(null));
  check_unpenalized(design_of(full));
  const FitScale null_scale(null);
  const FitScale scale(full);
  if (null_scale.rows != scale.rows)
    fail("the models were fitted to ", null_scale.rows, " and ", scale.rows, " rows");
  if (null_scale.parameters >= scale.parameters) {
    fail("the second model must have more parameters than the first, but they have ",
         null_scale.parameters, " and ", scale.parameters);
  }
  const double before = variation_of(null).residual;
  const double after = variation_of(full).residual;
  const auto total_of = [](const auto& model) {
    const Structure* const structure = design_of(model).structure.get();
    return structure != nullptr
               ? structure->total
               : std::hypot(variation_of(model).residual, variation_of(model).explained);
  };
  const double total = total_of(full);
  constexpr double slack = 1e-6;  // wide enough for y in floats
  if (design_of(null).centred == design_of(full).centred &&
      std::abs(total_of(null) - total) > slack * total) {
    fail("the models were not fitted to the same y and weights");
  }
  if (after > before + slack * total) fail("the models are not nested: the larger one fits worse");

  FTest test{.numerator_df = scale.parameters - null_scale.parameters,
             .denominator_df = scale.residual_df};
  if (is_nan(scale.residual_sd) || before == 0) return test;
  test.f_statistic = after == 0 ? infinity
                                : std::max(before - after, 0.0) / scale.residual_sd *
                                      ((before + after) / scale.residual_sd) / test.numerator_df;
  test.p_value = f_tail(test.f_statistic, test.numerator_df, test.denominator_df);
  return test;
}

}  // namespace linreg::detail
