// What a least-squares model keeps of its data, for its statistics.
#pragma once

#include <concepts>
#include <memory>
#include <vector>

#include "linreg/core/smooth_term.hpp"
#include "linreg/core/test_results.hpp"
#include "linreg/core/types.hpp"
#include "linreg/detail/kernels/panel_words.hpp"

namespace linreg {
template <std::floating_point Scalar>
class LinearFunction;
}

namespace linreg::detail {

struct WorkingRows;

/// What a fit with absorbed effects or with instruments knows besides.
struct Structure {
  std::vector<Vector<double>> effects;  ///< for each factor, by level; NaN for one with no rows
  std::vector<Index> levels;            ///< how many of those count, which singletons do not
  Index singletons = 0;
  double total = 0;   ///< the norm of y about its mean, or about zero if the fit is not centred
  double within = 0;  ///< and that less the effects
  std::vector<Index> endogenous;
  std::vector<FTest> first_stage;  ///< for each of those
  ChiSquaredTest sargan;
  /// For robust errors. It is not saved.
  std::shared_ptr<const WorkingRows> rows;

  /// The effects' degrees of freedom: each factor after the first has one level fewer.
  Index absorbed() const {
    Index count = levels.empty() ? 0 : 1;
    for (const Index own : levels) count += own - 1;
    return count;
  }
};

/// What a fit with smooth terms knows besides.
struct Smoothing {
  std::vector<SmoothTerm> terms;
  double effective_df = 0;  ///< of the whole fit, with the intercept
};

/// What statistics need of X and the weights.
struct Design {
  /// T, with T·Tᵀ = (ZᵀWZ)⁻¹ for Z = [1, X − centre] on the kept columns, and one more row:
  /// [1, −centre]·T, which stands for the intercept. Empty if `FitReport::minimum_norm`. With
  /// smooth terms, their penalty is added to ZᵀWZ.
  Matrix<double> root;
  /// For each dropped column, the a with Z·a = 0 on the training rows, and one more row: the norm
  /// that rounding may leave of √w·Z·a. At a row that breaks such a relation, nothing is known.
  Matrix<double> aliases;
  WeightTally weights;
  bool intercept = true;
  bool centred = true;  ///< by the intercept, or by a constant column that serves as one
  bool weighted = false;
  bool decayed = false;
  std::shared_ptr<const Structure> structure = nullptr;  ///< null for an ordinary fit
  std::shared_ptr<const Smoothing> smoothing = nullptr;  ///< likewise

  bool absorbs() const { return structure != nullptr && !structure->levels.empty(); }
  bool is_instrumented() const { return structure != nullptr && !structure->endogenous.empty(); }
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
