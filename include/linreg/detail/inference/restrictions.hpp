// Linear combinations of a summary's parameters, and Wald's test of them.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "linreg/analysis/summary_table.hpp"
#include "linreg/detail/base/spelling.hpp"
#include "linreg/detail/data/checks.hpp"
#include "linreg/detail/least_squares/symmetric_solver.hpp"
#include "linreg/detail/math/distributions.hpp"
#include "linreg/detail/math/norm.hpp"

namespace linreg::detail {

inline bool is_dropped(const Summary& s, Index j) { return std::ranges::count(s.dropped, j) > 0; }

/// Whether two names differ only in spaces and backticks.
inline bool is_same_name(std::string a, std::string b) {
  for (std::string* const name : {&a, &b})
    std::erase_if(*name, [](char c) { return c == ' ' || c == '`'; });
  return a == b;
}

/// The parameter of that name, or all those of the term.
inline std::vector<Index> parameters_named(const Summary& s, const std::string& name) {
  for (const std::vector<std::string>* const list : {&s.terms, &s.names}) {
    std::vector<Index> found;
    for (Index j = 0; j < std::ssize(*list); ++j) {
      if (is_same_name(at(*list, j), name)) found.push_back(j);
    }
    if (!found.empty()) return found;
  }
  std::vector<std::string> known = s.terms;
  known.insert(known.end(), s.names.begin(), s.names.end());
  fail("no term or coefficient is named ", quoted_cell(name), suggestion(name, known));
}

/// R·β, and its covariance as diag(sizes) · shape · diag(sizes), so that no square overflows.
template <Deferred Double>
struct Combinations {
  Combinations(const Summary& s, const Matrix<Double>& R) : values(R.rows()), sizes(R.rows()) {
    if (R.cols() != s.estimates.size())
      fail("a restriction needs a number for each of the ", s.estimates.size(),
           " parameters, but has ", R.cols());
    check_finite(view_of(R), "the restrictions");
    if (s.correlation.size() == 0) fail("this summary has no standard errors");
    std::vector<Index> used;
    for (Index j = 0; j < R.cols(); ++j) {
      if (R.col(j).isZero(0)) continue;
      if (is_dropped(s, j))
        fail(printable(at(s.names, j)), " was dropped, so nothing is known of its coefficient");
      used.push_back(j);
    }
    const Vector<Double> errors = s.standard_errors(used);
    Matrix<Double> parts = R(Eigen::seqN(0, R.rows()), used);
    values = parts * s.estimates(used);
    parts = parts * errors.asDiagonal();
    for (Index k = 0; k < R.rows(); ++k) {
      sizes(k) = parts.row(k).cwiseAbs().sum();
      if (!is_nan(sizes(k)) && sizes(k) > 0) parts.row(k) /= sizes(k);
    }
    const Matrix<Double> correlations = s.correlation(used, used);
    shape = parts.lazyProduct(correlations).eval().lazyProduct(parts.transpose());
  }

  Vector<Double> values;
  Vector<Double> sizes;
  Matrix<Double> shape;
};

/// Of R·β = wanted. Restrictions that repeat others do not count, unless they contradict them.
template <Deferred Double>
FTest wald_of(const Summary& s, const Matrix<Double>& R, const Vector<Double>& wanted) {
  check_same_rows(R.rows(), "the restrictions", wanted.size(), "their values");
  check_finite(view_of(wanted), "the restrictions' values");
  if (R.rows() == 0 || R.isZero(0)) fail("there is nothing to test");
  const Combinations<Double> found(s, R);

  // Which repeat others shows in R alone, in the parameters' own errors as units.
  const Vector<Double> units =
      s.standard_errors.unaryExpr([](double x) { return is_finite(x) && x > 0 ? x : 1; });
  Matrix<Double> rows = R * units.asDiagonal();
  const Vector<Double> lengths = Vector<Double>::NullaryExpr(rows.rows(), [&](Index i) {
    return std::max(safe_norm(rows.row(i)), std::numeric_limits<double>::min());
  });
  rows = lengths.cwiseInverse().asDiagonal() * rows;
  constexpr double repeated = 1e-7;
  const SymmetricSolver<Double> among(rows.lazyProduct(rows.transpose()), repeated, one_thread());
  const Vector<Double> scaled = wanted.cwiseQuotient(lengths);
  std::vector<Index> kept;
  for (Index k = 0; k < R.rows(); ++k) {
    if (among.is_pivot(k)) {
      kept.push_back(k);
    } else if (std::abs(among.residual_vector(k).dot(scaled)) >
               repeated * scaled.cwiseAbs().maxCoeff()) {
      fail("restriction ", k, " contradicts those before it");
    }
  }

  FTest test{.numerator_df = static_cast<double>(kept.size()), .denominator_df = s.test_df};
  const Vector<Double> misses = (found.values - wanted)(kept).cwiseQuotient(found.sizes(kept));
  const Matrix<Double> shape = found.shape(kept, kept);
  if (!is_finite(misses.sum() + shape.sum()) || is_nan(s.test_df) || s.test_df <= 0) return test;
  const SymmetricSolver<Double> solver(shape, repeated, one_thread());
  for (Index k = 0; k < shape.rows(); ++k) {
    if (!solver.is_pivot(k)) return test;
  }
  test.f_statistic = misses.dot(solver.solve(misses)) / test.numerator_df;
  test.p_value = f_tail(test.f_statistic, test.numerator_df, test.denominator_df);
  return test;
}

}  // namespace linreg::detail
