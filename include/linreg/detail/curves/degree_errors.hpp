// The leave-one-out error of every degree up to the highest.
//
// The orthonormal basis of the highest degree holds that of each lower one, so one fit and one more
// pass give every degree's residuals r and leverages h, and the held-out error is r / (1 − h).
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "linreg/detail/curves/polynomial_fit.hpp"
#include "linreg/detail/kernels/projection.hpp"
#include "linreg/detail/kernels/triangular.hpp"

namespace linreg {
struct DegreeSelection;
}

namespace linreg::detail {

/// Scores one degree on a block of rows, and then takes its term `q` out of their fit.
struct DegreeStep {
  double* residuals;
  double* leverages;
  const double* q;
  double effect;
  double unit;
  Index rows;

  struct Score {
    double squares;  ///< of the held-out errors
    double highest_leverage;
  };

  template <class Isa>
  LINREG_INLINE Score operator()() const {
    using P = Pack<Isa>;
    P squares = P::zero();
    P highest = P::zero();
    for_packs<Isa>(rows, [&]<bool Full>(Index i, Index count) LINREG_INLINE_LAMBDA {
      const P residual = load_run<Isa, Full>(residuals + i, count);
      const P leverage = load_run<Isa, Full>(leverages + i, count);
      const P term = load_run<Isa, Full>(q + i, count);
      const P error =
          residual * P::all(unit) / larger(P::all(1) - leverage, P::all(full_leverage_margin));
      squares = multiply_add(error, error, squares);
      highest = larger(highest, leverage);
      store_run<Full>(multiply_add(P::all(effect), term, residual), residuals + i, count);
      store_run<Full>(leverage - term * term, leverages + i, count);
    });
    double most = 0;
    for (int lane = 0; lane < Isa::lanes; ++lane) most = std::max(most, highest[lane]);
    return {sum_lanes(squares), most};
  }
};

template <Deferred Double = double>
Always<DegreeSelection, Double> score_degrees(const Dataset& raw, Index highest, bool intercept,
                                              Execution execution) {
  PolynomialSolution found = solve_polynomial<Double>(raw, highest, intercept, execution);
  const LinearModel<Double> model = model_of<Double, 1>(std::move(found.solution));
  const Matrix<Double>& root = design_of(model).root;
  const Index size = root.cols();
  // The fit in the orthonormal basis, from slopes = T · effects. The first effect is never needed.
  Matrix<Double> slope_root = root.block(1, 1, size - 1, size - 1);
  slope_root.diagonal() =
      (slope_root.diagonal().array() == 0).select(1, slope_root.diagonal());  // if dropped
  Vector<Double> effects(size);
  effects << 0, model.coefficients();
  solve_upper(execution.isa, const_view_of(slope_root), effects.data() + 1);
  const double total = std::hypot(variation_of(model).residual, variation_of(model).explained);
  const double unit = normalizer(total);

  const NewtonColumns design(raw.x, found.basis, raw.weights);
  const Dataset data{design, raw.y, raw.weights};
  const Vector<Double> sums = for_projected(
      Projection(data, affine_of(model), root, execution),
      [&](auto& rows, Index start, Index count) {
        Vector<Double> part =
            Vector<Double>::Zero(2 * size + 1);  // errors, rows of leverage 1, the weight
        rows.for_blocks(start, count, [&](Index) {
          part(2 * size) += rows.root_weight().square().sum();
          double* const leverage = rows.leverage().data();
          for (Index k = size - 1; k >= 0; --k) {
            const DegreeStep step{
                rows.residual().data(), leverage, rows.q(k).data(), effects(k), unit, rows.rows()};
            const auto [squares, highest_leverage] = dispatch(execution.isa, step);
            part(k) += squares;
            part(size + k) += highest_leverage >= 1 - full_leverage_margin ? 1 : 0;
          }
        });
        return part;
      });

  Always<DegreeSelection, Double> result{intercept ? 0 : 1,
                                         Vector<double>::Constant(highest + 1, infinity)};
  // An error within rounding of a lower degree's is no better.
  constexpr double tie = 1e-12;
  constexpr double negligible_error = 1e-28;  // the square of a residual's rounding
  const double noise = negligible_error * (total * unit) * (total * unit);
  for (Index k = result.degree; k < size && sums(size + k) == 0; ++k) {
    result.errors(k) = sums(k) / sums(2 * size) / unit / unit;
    if (sums(k) < sums(result.degree) * (1 - tie) - noise) result.degree = k;
  }
  return result;
}

}  // namespace linreg::detail
