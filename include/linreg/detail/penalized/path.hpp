// Fills a `PenaltyPath`.
#pragma once

#include <concepts>
#include <utility>

#include "linreg/core/penalized_model.hpp"
#include "linreg/detail/penalized/penalty_choice.hpp"

namespace linreg::detail {

/// The path whose functions `function_at(k)` gives, in order.
template <std::floating_point Scalar, Deferred Double>
PenaltyPath<Scalar> path_of(const Vector<Double>& penalties, Index columns,
                            const auto& function_at) {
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

template <std::floating_point Scalar, Deferred Double>
PenalizedModel<Scalar> chosen_model(LinearFunction<Scalar> function, PenaltyPath<Scalar> path,
                                    const PenaltyChoice<Double>& choice, double y_sd) {
  path.errors = choice.errors * y_sd * y_sd;
  path.standard_errors = choice.standard_errors * y_sd * y_sd;
  return {std::move(function), choice.penalties(choice.best), std::move(path)};
}

}  // namespace linreg::detail
