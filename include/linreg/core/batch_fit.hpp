// Many least-squares fits with the same columns. One bad problem never spoils the others.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <vector>

#include "linreg/core/fit_status.hpp"
#include "linreg/core/types.hpp"

namespace linreg {

/// An element or a row for each fit.
template <std::floating_point Scalar>
struct BatchFit {
  Vector<Scalar> intercepts;
  Matrix<Scalar> coefficients;
  Vector<Scalar> residual_sd;  ///< NaN where a fit has no residual degrees of freedom
  Vector<Index> rows = {};     ///< of positive weight, and not skipped
  std::vector<FitStatus> status = {};
  /// The classical standard errors, if the option `standard_errors` asks for them. Those of a
  /// dropped column, and of an intercept that is not fitted, are NaN.
  Vector<Scalar> intercept_errors = {};
  Matrix<Scalar> standard_errors = {};
};

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
