// Zᵀ(Z·c) in double words, for Z = √w · [1 X y] and a few vectors c: what a step of refinement
// needs. One pass, at rows · columns operations for each c.
//
// The columns are not shifted, so without weights they are exact as they stand.
#pragma once

#include <algorithm>

#include "linreg/detail/kernels/packer.hpp"
#include "linreg/detail/kernels/tile.hpp"

namespace linreg::detail {

/// The two halves of the product for one panel, in the inner form. Each sum starts from a constant,
/// as a tile's does.
struct ResidualKernel {
  Panel panel;  ///< with no low plane if its values are exact
  Index width;
  Index steps;
  const double* c;
  WordPointer<double> partials;  ///< a pack for each column, to add to
  Prefetcher& ahead;

  static constexpr int group = 4;  ///< sums in flight, which hide each other's latency

  template <class Isa>
  LINREG_INLINE void operator()() const {
    alignas(cache_line) double storage[2 * most_panel_rows];
    const WordPointer<double> residuals{storage, storage + most_panel_rows};
    const Pack<Isa> norm = write_residuals<Isa>(residuals);
    add_products<Isa>(residuals, norm * Pack<Isa>::all(1.5));
  }

  /// Adds the panel's pack at `offset`, times `factor`.
  template <class Isa>
  LINREG_INLINE void add_term(Words<Pack<Isa>>& sum, Index offset, const Pack<Isa>& factor) const {
    using P = Pack<Isa>;
    add_product<Arithmetic::exact, Isa>(sum, {P::load(panel.high + offset), factor},
                                        {factor, factor});
    if (panel.low != nullptr) sum.low = multiply_add(P::load(panel.low + offset), factor, sum.low);
  }

  template <class Isa>
  LINREG_INLINE Pack<Isa> bound_of(Index column) const {
    return Pack<Isa>::load(panel.high + column * panel.stride + panel.bound_offset());
  }

  /// r = Z·c. Returns at least the norm of each lane of r.
  template <class Isa>
  LINREG_INLINE Pack<Isa> write_residuals(WordPointer<double> r) const {
    using P = Pack<Isa>;
    P start = P::zero();
    for (Index j = 0; j < width; ++j)
      start = multiply_add(bound_of<Isa>(j), absolute(P::all(1.5 * c[j])), start);
    start = rounded(start);

    P squares = P::zero();
    for (Index step = 0; step < steps; step += group) {
      Words<P> sums[group];
      Index at[group];  // a short last group repeats its last pack
      LINREG_UNROLL
      for (int k = 0; k < group; ++k) {
        sums[k] = {start, P::zero()};
        at[k] = std::min(step + k, steps - 1) * P::lanes;
      }
      for (Index j = 0; j < width; ++j) {
        LINREG_UNROLL
        for (int k = 0; k < group; ++k)
          add_term<Isa>(sums[k], j * panel.stride + at[k], P::all(c[j]));
      }
      LINREG_UNROLL
      for (int k = 0; k < group; ++k) {
        const Words<P> residual = two_sum(rounded(sums[k].high - start), sums[k].low);
        store_words(residual, r.high + at[k], r.low + at[k]);
        squares = multiply_add(residual.high, residual.high, squares);
      }
    }
    return square_root(squares);
  }

  /// Adds Zᵀr to `partials`.
  template <class Isa>
  LINREG_INLINE void add_products(WordPointer<double> r, const Pack<Isa>& bound) const {
    using P = Pack<Isa>;
    for (Index first = 0; first < width; first += group) {
      Words<P> sums[group];
      Index column[group];
      LINREG_UNROLL
      for (int k = 0; k < group; ++k) {
        column[k] = std::min(first + k, width - 1);
        sums[k] = {rounded(bound_of<Isa>(column[k]) * bound), P::zero()};
      }
      const Stretches own = ahead.next(group * effort_of(Arithmetic::two_word));
      for (Index at = 0; at < steps * P::lanes; at += P::lanes) {
        own.fetch<P::lanes>(at);
        const Words<P> residual = load_words<Isa>(r.high + at, r.low + at);
        LINREG_UNROLL
        for (int k = 0; k < group; ++k) {
          const Index offset = column[k] * panel.stride + at;
          add_term<Isa>(sums[k], offset, residual.high);
          sums[k].low = multiply_add(P::load(panel.high + offset), residual.low, sums[k].low);
        }
      }
      LINREG_UNROLL
      for (int k = 0; k < group; ++k) {
        if (first + k >= width) break;
        const P start = rounded(bound_of<Isa>(column[k]) * bound);
        const WordPointer<double> to = partials + column[k] * P::lanes;
        store_words(add(load_words<Isa>(to.high, to.low), {sums[k].high - start, sums[k].low}),
                    to.high, to.low);
      }
    }
  }
};

/// Row k of the result is Zᵀ(Z·c) for the high words c in row k of `vectors`.
inline WordMatrix residual_products(const Dataset& data, const WordMatrix& vectors,
                                    Execution execution) {
  const Index width = data.width();
  const Frame unshifted(width);
  Plan plan{width, true, execution.isa, Form::inner};
  plan.block = residual_panel_rows(width);
  const Partition tasks = plan.residual_tasks(data.rows, vectors.rows());
  Execution alone = execution;
  alone.threads = 1;

  const auto sum_task = [&](Packer& packer, Index task) {
    WordMatrix partials(vectors.rows(), width * plan.lanes, true);
    const Index end = tasks.first(task) + tasks.size(task);
    const Arithmetic mode = packer.first_choice();
    Panel panel = packer.panel();
    if (mode == Arithmetic::exact) panel.low = nullptr;
    packer.expect_rows(tasks.first(task), tasks.size(task));
    for (Index first = tasks.first(task); first < end; first += plan.block) {
      const Index rows = std::min(plan.block, end - first);
      packer.weigh(first, rows);
      packer.pack(first, rows, mode);
      for (Index k = 0; k < vectors.rows(); ++k) {
        dispatch(plan.isa, ResidualKernel{panel, width, packer.steps(rows), vectors.row(k).high,
                                          partials.row(k), packer.ahead()});
      }
    }
    return partials;
  };

  WordMatrix total(vectors.rows(), width, true);
  parallel_reduce(
      execution.team(tasks.parts(), plan.residual_work(data.rows, vectors.rows())), tasks.parts(),
      [&] { return Packer(data, unshifted, plan, alone); }, sum_task,
      [&](const WordMatrix& partials) {
        for (Index k = 0; k < total.rows(); ++k) {
          for (Index j = 0; j < width; ++j) {
            DoubleWord sum = total.at<DoubleWord>(k, j);
            for (Index lane = 0; lane < plan.lanes; ++lane)
              sum += partials.at<DoubleWord>(k, j * plan.lanes + lane);
            total.set(k, j, sum);
          }
        }
      });
  return total;
}

}  // namespace linreg::detail
