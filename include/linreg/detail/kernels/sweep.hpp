// One pass of X against a vector: r = at_centre + (X − centre)·slopes − y, its weighted sum of
// squares, and (X − centre)ᵀ·w·r while each block is still in cache. It serves predictions, losses,
// gradients and matrix-free solvers. Float data is summed in doubles.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <utility>
#include <vector>

#include "linreg/detail/data/columns.hpp"
#include "linreg/detail/kernels/lines.hpp"
#include "linreg/detail/simd/threads.hpp"

namespace linreg::detail {

/// `Real` is the type of the sums, and `Element` that of y and of the result.
template <std::floating_point Real, class Element = Real>
struct Sweep {
  const Real* slopes;
  const Real* centre = nullptr;
  Real at_centre = 0;
  const Element* y = nullptr;  ///< subtracted, if not null
  const Real* weights = nullptr;
  Element* out = nullptr;  ///< receives r, if not null

  /// For the rows from `first` on.
  Sweep from(Index first) const {
    const auto advanced = [first](auto* rows) { return rows == nullptr ? rows : rows + first; };
    return {slopes, centre, at_centre, advanced(y), advanced(weights), advanced(out)};
  }
};

template <std::floating_point Real>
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

/// Sweeps all the rows of `x`, on one thread, and adds to `totals`.
template <bool Centred, bool Gradient, std::floating_point Scalar, class Element>
void sweep_rows(InstructionSet isa, const View<Scalar>& x, const Sweep<Work<Scalar>, Element>& job,
                SweepTotals<Work<Scalar>>& totals) {
  using Real = Work<Scalar>;
  const auto kernel = [&x, &job, &totals]<class Isa>() LINREG_INLINE_LAMBDA {
    using P = Pack<Isa>;
    constexpr Index most_rows = 1024;
    const bool by_column = !x.lies_by_rows();
    // The gradient reads each block again, so it should stay within the level 2 cache.
    constexpr Index least_run = 256;  // of a column, for the hardware to fetch ahead
    const Index cached_rows = rows_in_cache(x.cols) & -widest_pack;
    const Index block = Gradient ? std::max(cached_rows, by_column ? least_run : 0) : most_rows;
    alignas(cache_line) std::array<Real, most_rows> storage;
    Real* const r = storage.data();
    [[maybe_unused]] Real* const gradient = totals.gradient.data();
    P squares = P::zero();
    P sum = P::zero();
    for (Index top = 0; top < x.rows; top += block) {
      const View<Scalar> part = x.middle_rows(top, std::min(block, x.rows - top));
      const Lines<Isa, Scalar, Centred> lines{by_column ? part : part.transposed(), job.centre,
                                              by_column};
      by_column ? lines.template combine<true>(job.slopes, r)
                : lines.template dot_with<true>(job.slopes, r);

      const Element* const y = job.y == nullptr ? nullptr : job.y + top;
      const Real* const weights = job.weights == nullptr ? nullptr : job.weights + top;
      Element* const out = job.out == nullptr ? nullptr : job.out + top;
      const P at_centre = P::all(job.at_centre);
      for_packs<Isa>(part.rows, [&]<bool Full>(Index i, Index left) LINREG_INLINE_LAMBDA {
        P residual = P::load(r + i) +
                     (y == nullptr ? at_centre : at_centre - load_run<Isa, Full>(y + i, left));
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
    totals.squares += sum_lanes(squares);
    totals.sum += sum_lanes(sum);
  };
  dispatch_on(x, isa, kernel);
}

/// The sum of `task(first, count, totals)` over runs of rows.
template <bool Gradient, std::floating_point Real>
SweepTotals<Real> sum_sweeps(Execution execution, Index rows, Index cols, const auto& task) {
  return for_rows(execution, rows, cols, [&](Index first, Index count) {
    SweepTotals<Real> totals;
    if (Gradient) totals.gradient.resize(static_cast<std::size_t>(round_up(cols, widest_pack)));
    task(first, count, totals);
    return totals;
  });
}

/// Sweeps a matrix whose type is known.
template <bool Centred, bool Gradient = false, std::floating_point Scalar, class Element>
SweepTotals<Work<Scalar>> sweep(Execution execution, const View<Scalar>& x,
                                const Sweep<Work<Scalar>, Element>& job) {
  return sum_sweeps<Gradient, Work<Scalar>>(
      execution, x.rows, x.cols, [&](Index first, Index count, SweepTotals<Work<Scalar>>& totals) {
        sweep_rows<Centred, Gradient>(execution.isa, x.middle_rows(first, count), job.from(first),
                                      totals);
      });
}

/// Sweeps any columns, about a centre: in place if they are stored, and else a block at a time.
template <bool Gradient, std::floating_point Real>
SweepTotals<Real> sweep_columns(Execution execution, const Columns& x, const Sweep<Real>& job) {
  const auto in_place = [&](const auto& view) {
    return sweep<true, Gradient>(execution, view, job);
  };
  if (auto totals = with_stored<Real>(x, in_place)) return std::move(*totals);

  const Index block = rows_in_cache(x.cols);
  return sum_sweeps<Gradient, Real>(
      execution, x.rows, x.cols, [&](Index start, Index count, SweepTotals<Real>& totals) {
        Buffer<> values(block * x.cols);
        for (Index first = start; first < start + count; first += block) {
          const Index rows = std::min(block, start + count - first);
          x.read({first, rows, 0, x.cols}, values.data(), x.cols);
          const std::vector<Real> widened(values.data(), values.data() + rows * x.cols);
          sweep_rows<true, Gradient>(execution.isa,
                                     View<Real>{widened.data(), rows, x.cols, x.cols, 1},
                                     job.from(first), totals);
        }
      });
}

}  // namespace linreg::detail
