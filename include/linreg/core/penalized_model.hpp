// A ridge, lasso or elastic-net fit, with the path of penalties that its own was chosen from.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <utility>

#include "linreg/core/linear_function.hpp"

namespace linreg {

template <std::floating_point Scalar>
struct PenaltyPath {
  Vector<double> penalties;  ///< falling
  Vector<double> errors;     ///< the weighted mean squared held-out error at each, if estimated
  Vector<Scalar> intercepts;
  Matrix<Scalar> coefficients;          ///< a column for each penalty
  Vector<double> standard_errors = {};  ///< of the errors; empty from moments, or from one fold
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

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
