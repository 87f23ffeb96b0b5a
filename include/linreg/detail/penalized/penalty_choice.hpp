// The penalties to try, and the choice among them. Errors are relative to the variance of y.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "linreg/core/types.hpp"
#include "linreg/detail/data/checks.hpp"

namespace linreg::detail {

template <class Options>
concept PathOptions = requires(const Options& options) {
  options.penalty;
  options.penalties;
  options.path_length;
};

inline constexpr Index longest_path = 10'000;

void check_penalties(const PathOptions auto& options) {
  if (options.penalty) check_not_negative(*options.penalty, "penalty");
  if (options.penalty && !options.penalties.empty()) fail("give penalty or penalties, not both");
  for (const double penalty : options.penalties) check_positive(penalty, "each of penalties");
  check_at_least(options.path_length, 1, "path_length");
  if (std::max(options.path_length, std::ssize(options.penalties)) > longest_path)
    fail("a path is limited to ", longest_path, " penalties");
}

void check_choice_from_moments(const PathOptions auto& options, bool decayed) {
  if (options.one_standard_error || !options.splits.empty())
    fail("one_standard_error and splits need the rows, which moments do not keep");
  if (decayed)
    fail("moments that have decayed have no count of rows to choose a penalty by; give one");
}

/// Where the penalties of a problem matter.
struct PenaltyRange {
  double highest;
  double lowest;
  /// The first of the path. Between this and `highest`, next to nothing is left of the fit.
  double first = highest;
  /// The penalty at which the most penalised column would enter, if it explained all of y. The
  /// search goes on until that column has had its chance at what is left.
  double last_entry = std::numeric_limits<double>::max();
};

/// The caller's penalties, or else `path_length` of them in equal ratios; falling.
template <Deferred Double = double>
Vector<Double> penalty_grid(const PathOptions auto& options, const PenaltyRange& range) {
  Vector<Double> grid =
      Eigen::Map<const Vector<Double>>(options.penalties.data(), std::ssize(options.penalties));
  std::sort(grid.begin(), grid.end(), std::greater<>());
  if (grid.size() > 0) return grid;
  grid = Vector<Double>::LinSpaced(options.path_length, std::log(range.highest),
                                   std::log(range.lowest))
             .array()
             .exp();
  grid(0) = range.first;
  return grid;
}

template <Deferred Double = double>
struct PenaltyChoice {
  Vector<Double> penalties;
  Vector<Double> errors;
  Vector<Double> standard_errors = {};  ///< empty if they are not known
  Index best = 0;
};

/// The largest penalty whose error is the least, to within rounding. `resolution` is the least
/// error that can be told from zero.
template <Deferred Double>
Index best_of(const Vector<Double>& errors, double resolution) {
  constexpr double tie = 1e-11;
  const double least = errors.minCoeff();
  Index best = 0;
  while (errors(best) - least > tie * least + resolution) ++best;
  return best;
}

/// The largest penalty whose error is within one standard error of the least (Breiman's rule).
template <Deferred Double>
Index simplest_of(const PenaltyChoice<Double>& choice) {
  if (choice.standard_errors.size() == 0) fail("one_standard_error needs at least 2 folds");
  const Double most = choice.errors(choice.best) + choice.standard_errors(choice.best);
  Index simplest = 0;
  while (simplest < choice.best && choice.errors(simplest) > most) ++simplest;
  return simplest;
}

/// Scores the grid by `errors_of(penalties)`, whose second column, if any, holds standard errors.
/// A grid of our own goes on while its end is the best.
template <Deferred Double = double>
PenaltyChoice<Double> choose_penalty(const PathOptions auto& options, const PenaltyRange& range,
                                     double resolution, const auto& errors_of) {
  // Three decades at a time, in coarser steps: this far down, the error changes slowly.
  constexpr Index extension = 12;
  constexpr double steps_per_decade = 4;
  constexpr double furthest = 1e-12;     // past this share, a penalty is lost in rounding
  constexpr double least_effect = 0.03;  // of the residual SD, which is 0.1% of the error

  PenaltyChoice<Double> choice;
  const auto try_more = [&](const Vector<Double>& penalties) {
    const auto append = [](Vector<Double>& all, const Vector<Double>& more) {
      all.conservativeResize(all.size() + more.size());
      all.tail(more.size()) = more;
    };
    const Matrix<Double> found = errors_of(penalties);
    append(choice.penalties, penalties);
    append(choice.errors, found.col(0));
    if (found.cols() > 1) append(choice.standard_errors, found.col(1));
    choice.best = best_of(choice.errors, resolution);
  };
  try_more(penalty_grid<Double>(options, range));
  while (options.penalties.empty()) {
    const Index count = choice.penalties.size();
    const double last = choice.penalties(count - 1);
    const double residual_sd = std::sqrt(choice.errors(choice.best) + resolution);
    const bool unfinished =
        choice.best == count - 1 || last / range.last_entry > least_effect * residual_sd;
    if (!unfinished || last < furthest * std::min(range.lowest, range.last_entry)) break;
    if (count + extension > longest_path) break;
    try_more(Vector<Double>::NullaryExpr(extension, [&](Index k) {
      return last * std::pow(10, -static_cast<double>(k + 1) / steps_per_decade);
    }));
  }
  if (options.one_standard_error) choice.best = simplest_of(choice);
  return choice;
}

/// The resolution of errors that are differences of moments, and of those summed from residuals.
inline constexpr double moment_error_resolution = 1e-15;
inline constexpr double residual_error_resolution = 1e-28;

/// Generalised cross-validation, which gives every row the mean leverage.
///
/// A mean square on few residual degrees of freedom is often small by chance, and would then win
/// with a fit that nearly interpolates. So the error is marked up where the fit uses more than half
/// of the rows, and steeply over the last two.
inline double generalized_error(double mean_square, double parameters, double rows) {
  constexpr double least_df = 1e-3;  // below which the mean square is mostly rounding
  const double residual_df = rows - parameters;
  if (residual_df < least_df) return std::numeric_limits<double>::max();
  const double inflation = rows / residual_df;
  const double markup = std::max(inflation / 2, 1.0) * std::pow(std::max(2 / residual_df, 1.0), 2);
  return std::max(mean_square, moment_error_resolution) * inflation * inflation * markup;
}

}  // namespace linreg::detail
