// One pass of X against a vector: r = level + (X − centre)·slopes − y, its weighted sum of squares,
// and (X − centre)ᵀ·w·r while each block is still in cache. It serves predictions, losses,
// gradients and matrix-free solvers. Float data is summed in doubles.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "linreg/kernels/lines.hpp"
#include "linreg/kernels/threads.hpp"

namespace linreg::detail {

template <class Scalar, class Output = Scalar>
struct Sweep {
  View<Scalar> x;
  const Work<Scalar>* slopes;
  const Work<Scalar>* centre = nullptr;
  Work<Scalar> level = 0;
  const Scalar* y = nullptr;  ///< subtracted, if not null
  const Work<Scalar>* weights = nullptr;
  Output* out = nullptr;  ///< receives r, if not null
};

template <class Real>
struct SweepTotals {
  Real squares = 0;            ///< Σ w·r²; not finite if any input was not
  Real sum = 0;                ///< Σ w·r
  std::vector<Real> gradient;  ///< (X − centre)ᵀ·w·r, padded to whole packs

  void operator+=(const SweepTotals& other) {
    squares += other.squares;
    sum += other.sum;
    for (std::size_t j = 0; j < gradient.size(); ++j) gradient[j] += other.gradient[j];
  }
};

template <bool Centred, bool Gradient, class Scalar, class Output>
void sweep_rows(InstructionSet isa, const Sweep<Scalar, Output>& job, Index first, Index count,
                SweepTotals<Work<Scalar>>& totals) {
  using Real = Work<Scalar>;
  const auto kernel = [&job, &totals, first, count]<class Isa>() LINREG_INLINE_LAMBDA {
    using P = Pack<Isa>;
    constexpr Index most_rows = 1024;
    const bool by_column = !job.x.lies_by_rows();
    // The gradient reads each block again, so it should stay within the level 2 cache.
    const Index block = Gradient && job.x.cols > 32
                            ? std::max<Index>(by_column ? 256 : 8, 32768 / job.x.cols & -8)
                            : most_rows;
    alignas(cache_line) std::array<Real, most_rows> storage;
    Real* const r = storage.data();
    [[maybe_unused]] Real* const gradient = totals.gradient.data();
    P squares = P::zero();
    P sum = P::zero();
    for (Index top = first; top < first + count; top += block) {
      const View<Scalar> part = job.x.middle_rows(top, std::min(block, first + count - top));
      const Lines<Isa, Scalar, Centred> lines{by_column ? part : part.transposed(), job.centre,
                                              by_column};
      by_column ? lines.template combine<true>(job.slopes, r)
                : lines.template dot_with<true>(job.slopes, r);

      const Scalar* const y = job.y == nullptr ? nullptr : job.y + top;
      const Real* const weights = job.weights == nullptr ? nullptr : job.weights + top;
      Output* const out = job.out == nullptr ? nullptr : job.out + top;
      const P level = P::all(job.level);
      for_packs<Isa>(part.rows, [&]<bool Full>(Index i, Index left) LINREG_INLINE_LAMBDA {
        P residual =
            P::load(r + i) + (y == nullptr ? level : level - load_run<Isa, Full>(y + i, left));
        if constexpr (!Full) residual = residual.first(left);
        if (out != nullptr) store_run<Full>(residual, out + i, left);
        const P weighted =
            weights == nullptr ? residual : residual * load_run<Isa, Full>(weights + i, left);
        squares = multiply_add(weighted, residual, squares);
        if constexpr (Gradient) {
          sum = sum + weighted;
          weighted.store(r + i);
        }
      });
      if constexpr (Gradient)
        by_column ? lines.template dot_with<false>(r, gradient)
                  : lines.template combine<false>(r, gradient);
    }
    totals.squares = sum_lanes(squares);
    totals.sum = sum_lanes(sum);
  };
  dispatch_on(job.x, isa, kernel);
}

/// Sweeps all rows.
template <bool Centred, bool Gradient = false, class Scalar, class Output>
SweepTotals<Work<Scalar>> sweep(Execution execution, const Sweep<Scalar, Output>& job) {
  return sum_over_rows(execution, job.x.rows, job.x.cols, [&](Index first, Index count) {
    SweepTotals<Work<Scalar>> totals;
    if (Gradient)
      totals.gradient.resize(static_cast<std::size_t>(round_up(job.x.cols, widest_pack)));
    sweep_rows<Centred, Gradient>(execution.isa, job, first, count, totals);
    return totals;
  });
}

}  // namespace linreg::detail
