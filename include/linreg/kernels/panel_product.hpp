// The upper triangle of PᵀP for a panel P, tile by tile.
#pragma once

#include <algorithm>

#include "linreg/kernels/prefetch.hpp"
#include "linreg/kernels/tile.hpp"

namespace linreg::detail {

template <class Isa, Form Lie, Arithmetic Mode>
inline constexpr TileShape tile_of =
    tile_shape(Lie, Mode != Arithmetic::plain, Isa::lanes, Isa::registers);

/// The inner form's sums before their lanes are added: a square matrix of packs.
struct Partials {
  WordPointer<double> packs;
  Index side;  ///< the panel's width, padded to whole tiles
};

/// Inner form. Adds to the upper triangle of `partials`.
template <Arithmetic Mode>
void multiply_inner(const Panel& panel, Index width, Index steps, Partials partials,
                    Prefetcher& ahead) {
  dispatch(panel.isa, [=, &ahead]<class Isa>() LINREG_INLINE_LAMBDA {
    constexpr int side = tile_of<Isa, Form::inner, Mode>.rows;
    // A few last columns are cheaper one at a time than padded to a square.
    const Index squared = side > 2 && width % side <= side / 2 ? width - width % side : width;
    const Index groups = ceil_div(squared, side);
    ahead.start_block(steps * Isa::lanes * Index{sizeof(double)}, groups * (groups + 1) / 2);
    Stretches stretches;
    for (Index i = 0; i < width; i += side) {
      for (Index j = i; j < width; j += j < squared ? side : 1) {
        const TileJob job{i * panel.stride, j * panel.stride, steps,
                          partials.packs + (i * partials.side + j) * Isa::lanes,
                          partials.side * Isa::lanes};
        if (j < squared) ahead.next(stretches);
        if constexpr (side > 2) {
          if (j >= squared) {
            multiply_tile<Isa, Form::inner, Mode, side, 1>(panel, job, nullptr);
            continue;
          }
          if (j == i) {
            multiply_tile<Isa, Form::inner, Mode, side, side, true>(panel, job, &stretches);
            continue;
          }
        }
        multiply_tile<Isa, Form::inner, Mode, side, side>(panel, job, &stretches);
      }
    }
  });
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
template <Arithmetic Mode>
void multiply_outer(const Panel& panel, Region region, Index steps, WordMatrix& sums,
                    Prefetcher& ahead) {
  const WordPointer<double> out = sums.row(0);
  dispatch(panel.isa, [=, out_stride = sums.stride(), &ahead]<class Isa>() LINREG_INLINE_LAMBDA {
    constexpr TileShape tile = tile_of<Isa, Form::outer, Mode>;
    constexpr Index lanes = Isa::lanes;
    const Index end = ceil_div(region.right, lanes);
    ahead.start_block(steps * Index{sizeof(double)},
                      end * end * lanes * 2 / (Index{5} * tile.rows * tile.cols) + 1);
    Stretches stretches;
    for (Index i = region.top; i < region.bottom; i += tile.rows) {
      for (Index strip = std::max(i, region.left) / lanes; strip < end;) {
        const TileJob job{i / lanes * panel.stride + i % lanes, strip * panel.stride, steps,
                          out + (i * out_stride + strip * lanes), out_stride};
        if (strip + tile.cols <= end) {
          ahead.next(stretches);
          multiply_tile<Isa, Form::outer, Mode, tile.rows, tile.cols>(panel, job, &stretches);
          strip += tile.cols;
        } else if constexpr (tile.cols > 1) {
          multiply_tile<Isa, Form::outer, Mode, tile.rows, 1>(panel, job, nullptr);
          strip += 1;
        }
      }
    }
  });
}

}  // namespace linreg::detail
