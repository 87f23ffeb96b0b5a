// A ridge, lasso or elastic-net fit, with the path of penalties that its own was chosen from.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

#include "linreg/core/linear_function.hpp"

namespace linreg {

template <std::floating_point Scalar>
struct PenaltyPath {
  Vector<double> penalties;  ///< falling
  Vector<double> errors;     ///< the weighted mean squared held-out error at each, if estimated
  Vector<Scalar> intercepts;
  Matrix<Scalar> coefficients;  ///< a column for each penalty
};

template <std::floating_point Scalar>
class PenalizedModel : public LinearFunction<Scalar> {
 public:
  PenalizedModel(LinearFunction<Scalar> function, double penalty, PenaltyPath<Scalar> path = {})
      : LinearFunction<Scalar>(std::move(function)), penalty_(penalty), path_(std::move(path)) {}

  /// The penalty that was given, or chosen.
  double penalty() const { return penalty_; }
  /// Empty if the penalty was given.
  const PenaltyPath<Scalar>& path() const { return path_; }

 private:
  double penalty_;
  PenaltyPath<Scalar> path_;
};

namespace detail {

inline constexpr Index longest_path = 10'000;

/// For options with `penalty`, `penalties` and `path_length`.
void check_penalties(const auto& options) {
  if (options.penalty) check_not_negative(*options.penalty, "penalty");
  if (options.penalty && !options.penalties.empty()) fail("give penalty or penalties, not both");
  for (const double penalty : options.penalties) check_positive(penalty, "each of penalties");
  check_at_least(options.path_length, 1, "path_length");
  if (std::max(options.path_length, std::ssize(options.penalties)) > longest_path)
    fail("a path is limited to ", longest_path, " penalties");
}

/// The caller's penalties, or else `path_length` of them from `highest` to `lowest` in equal
/// ratios.
template <class Real>
Vector<Real> penalty_grid(const auto& options, Real highest, Real lowest) {
  Vector<Real> grid =
      Eigen::Map<const Vector<Real>>(options.penalties.data(), std::ssize(options.penalties));
  std::sort(grid.begin(), grid.end(), std::greater<>());
  if (grid.size() > 0) return grid;
  const auto steps = static_cast<Real>(std::max<Index>(options.path_length - 1, 1));
  return Vector<Real>::NullaryExpr(options.path_length, [&](Index k) {
    return highest * std::pow(lowest / highest, static_cast<Real>(k) / steps);
  });
}

/// The path whose functions `function_at(k)` gives.
template <class Scalar>
PenaltyPath<Scalar> path_of(const auto& penalties, Index columns, const auto& function_at) {
  PenaltyPath<Scalar> path{penalties,
                           {},
                           Vector<Scalar>(penalties.size()),
                           allocate<Matrix<Scalar>>(columns, penalties.size())};
  for (Index k = 0; k < penalties.size(); ++k) {
    const LinearFunction<Scalar> function = function_from<Scalar>(function_at(k));
    path.intercepts(k) = function.intercept();
    path.coefficients.col(k) = function.coefficients();
  }
  return path;
}

/// Generalised cross-validation, which gives every row the mean leverage.
inline double generalized_error(double mean_square, double parameters, double rows) {
  const double rest = 1 - parameters / rows;
  return rest > 1e-8 ? std::max(mean_square, 0.0) / (rest * rest)
                     : std::numeric_limits<double>::max();
}

/// Records errors that are relative to the variance of y, and returns where the first least one is.
template <class Scalar>
Index record_errors(PenaltyPath<Scalar>& path, const auto& relative, double y_sd) {
  path.errors = relative * y_sd * y_sd;
  return std::min_element(relative.data(), relative.data() + relative.size()) - relative.data();
}

inline void check_countable(bool decayed) {
  if (decayed)
    fail("moments that have decayed have no count of rows to choose a penalty by; give one");
}

}  // namespace detail
}  // namespace linreg
