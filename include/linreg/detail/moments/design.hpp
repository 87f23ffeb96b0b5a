// What a least-squares model keeps of its data, for its statistics.
#pragma once

#include <concepts>
#include <vector>

#include "linreg/core/types.hpp"
#include "linreg/detail/kernels/panel_words.hpp"

namespace linreg {
template <std::floating_point Scalar>
class LinearFunction;
}

namespace linreg::detail {

/// What statistics need of X and the weights.
struct Design {
  /// T, with T·Tᵀ = (ZᵀWZ)⁻¹ for Z = [1, X − centre] on the kept columns, and one more row:
  /// [1, −centre]·T, which stands for the intercept. Empty if `FitReport::minimum_norm`.
  Matrix<double> root;
  /// For each dropped column, the a with Z·a = 0 on the training rows, and one more row: the norm
  /// that rounding may leave of √w·Z·a. At a row that breaks such a relation, nothing is known.
  Matrix<double> aliases;
  WeightTally weights;
  bool intercept = true;
  bool centred = true;  ///< by the intercept, or by a constant column that serves as one
  bool weighted = false;
  bool decayed = false;
};

/// One target's sums of squares, as norms so that they cannot overflow.
struct Variation {
  double residual = 0;
  double explained = 0;
};

/// The state of a `LinearModel` of one target.
struct FitState {
  Design design;
  Variation variation;
};

/// And of one of several.
template <std::floating_point Scalar>
struct TargetsState {
  Design design;
  std::vector<LinearFunction<Scalar>> functions;
  std::vector<Variation> variations;
};

const Design& design_of(const auto& model) { return Access::state(model).design; }
const Variation& variation_of(const auto& model) { return Access::state(model).variation; }

}  // namespace linreg::detail
