// Which models have statistics.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include "linreg/detail/inference/models.hpp"

namespace linreg {

/// An unpenalised least-squares fit of one target, for which the classical formulas hold: a
/// `LinearModel`, a `PolynomialModel`, or a `Pipeline` around a `LinearModel`. Also a
/// `SmoothModel`, for its summary and its intervals.
template <class Model>
concept LeastSquaresModel = requires(const Model& model) { detail::least_squares_of(model); };

/// Says that the weights are 1/σ² for known σ, so errors are not rescaled by the residuals.
struct KnownVariance {};

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
