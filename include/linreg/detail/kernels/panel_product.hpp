// The upper triangle of PᵀP for a panel P, tile by tile.
#pragma once

#include <algorithm>

#include "linreg/detail/kernels/plan.hpp"
#include "linreg/detail/kernels/tile.hpp"
#include "linreg/detail/simd/prefetch.hpp"

namespace linreg::detail {

/// The inner form's sums before their lanes are added: a square matrix of packs.
struct Partials {
  WordPointer<double> packs;
  Index side;  ///< the panel's width, padded to whole tiles
};

/// Inner form. Adds to the upper triangle of `partials`.
inline void multiply_inner(const Plan& plan, Arithmetic mode, const Panel& panel, Index steps,
                           Partials partials, Prefetcher& ahead) {
  const TileKernels kernels = TileKernels::of<Form::inner>(mode);
  const Index side = plan.tile.rows;
  const bool has_parts = has_part(Form::inner, plan.tile, TilePart::triangle);
  // A few last columns are cheaper one at a time than padded to a square.
  const Index rest = plan.width % side;
  const Index squared = has_parts && rest <= side / 2 ? plan.width - rest : plan.width;
  TileJob job{panel, steps, partials.side * plan.lanes};
  for (Index i = 0; i < plan.width; i += side) {
    for (Index j = i; j < plan.width; j += j < squared ? side : 1) {
      const bool triangle = has_parts && j == i;
      const Index products = j >= squared ? side : side * (triangle ? side / 2 + 1 : side);
      job.left = i * panel.stride;
      job.right = j * panel.stride;
      job.out = partials.packs + (i * partials.side + j) * plan.lanes;
      job.ahead = ahead.next(products * effort_of(mode));
      (j >= squared ? kernels.column : triangle ? kernels.triangle : kernels.whole)(job);
    }
  }
}

/// Adds the lanes of `partials` into the upper triangle of `sums`.
inline void fold_partials(InstructionSet isa, Partials partials, WordMatrix& sums) {
  dispatch(isa, [=, &sums]<class Isa>() LINREG_INLINE_LAMBDA {
    const Index width = sums.cols();
    for (Index i = 0; i < width; ++i) {
      const WordPointer<double> row = sums.row(i);
      const WordPointer<double> packs = partials.packs + i * partials.side * Isa::lanes;
      for (Index j = i; j < width; ++j) {
        const Pack<Isa> high = Pack<Isa>::load(packs.high + j * Isa::lanes);
        if (row.low == nullptr) {
          row.high[j] += sum_lanes(high);
          continue;
        }
        const DoubleWord sum =
            packs.low == nullptr
                ? DoubleWord(sum_lanes(high))
                : sum_lanes(Words<Pack<Isa>>{high, Pack<Isa>::load(packs.low + j * Isa::lanes)});
        row.set(j, row.get<DoubleWord>(j) + sum);
      }
    }
  });
}

/// A rectangle of the result. Its edges are multiples of the widest pack, or the result's own.
struct Region {
  Index top;
  Index bottom;
  Index left;
  Index right;
};

/// Outer form. Adds the part of `region` that is on or above the diagonal to `sums`, whose rows
/// are padded to whole tiles.
inline void multiply_outer(const Plan& plan, Arithmetic mode, const Panel& panel, Index steps,
                           Region region, WordMatrix& sums, Prefetcher& ahead) {
  const TileKernels kernels = TileKernels::of<Form::outer>(mode);
  const Index end = ceil_div(region.right, plan.lanes);
  TileJob job{panel, steps, sums.stride()};
  for (Index i = region.top; i < region.bottom; i += plan.tile.rows) {
    job.left = panel.column_offset(i);
    for (Index strip = std::max(i, region.left) / plan.lanes; strip < end;) {
      const bool whole = strip + plan.tile.cols <= end;
      const Index cols = whole ? plan.tile.cols : 1;
      job.right = strip * panel.stride;
      job.out = sums.row(i) + strip * plan.lanes;
      // The sums can be too many for any cache.
      for (Index k = 0; k < plan.tile.rows; ++k) {
        for (Index j = 0; j < cols * plan.lanes; j += widest_pack)
          job.out.fetch(k * job.out_stride + j);
      }
      job.ahead = ahead.next(cols);
      (whole ? kernels.whole : kernels.column)(job);
      strip += cols;
    }
  }
}

}  // namespace linreg::detail
