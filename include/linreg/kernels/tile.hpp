// The micro-kernel: sums of products between a few strips of a panel, held in registers.
//
// Double-word sums start from a constant C that is at least twice Σ|a·b|. The running sum h then
// stays within a factor of two from one term to the next, so (h + a·b rounded) − h is exact by
// Sterbenz's lemma, and one fused operation recovers what the rounding lost.
#pragma once

#include "linreg/kernels/blocking.hpp"
#include "linreg/kernels/panel.hpp"
#include "linreg/kernels/prefetch.hpp"
#include "linreg/kernels/word_matrix.hpp"

namespace linreg::detail {

template <Arithmetic Mode, class Isa>
LINREG_INLINE void add_product(Words<Pack<Isa>>& sum, const Words<Pack<Isa>>& a,
                               const Words<Pack<Isa>>& b) {
  using P = Pack<Isa>;
  if constexpr (Mode == Arithmetic::plain) {
    sum.high = multiply_add(a.high, b.high, sum.high);
  } else {
    P lost;
    if constexpr (Isa::fused) {
      const P next = rounded(multiply_add(a.high, b.high, sum.high));
      lost = product_error(a.high, b.high, rounded(next - sum.high));
      sum.high = next;
    } else {
      const Words<P> product = two_product(a.high, b.high);
      const Words<P> next = fast_two_sum(sum.high, product.high);
      lost = next.low + product.low;
      sum.high = next.high;
    }
    if constexpr (Mode == Arithmetic::two_word) {
      lost = multiply_add(a.high, b.low, multiply_add(a.low, b.high, lost));
    }
    sum.low = sum.low + lost;
  }
}

/// Left operand i of a tile: a strip of its own in the inner form, one lane of a strip in the
/// outer.
template <class Isa, Form Lie>
LINREG_INLINE Pack<Isa> left_operand(const double* first, Index i, [[maybe_unused]] Index stride) {
  if constexpr (Lie == Form::inner) {
    return Pack<Isa>::load(first + i * stride);
  } else {
    return Pack<Isa>::all(first[i]);
  }
}

/// Where a tile's operands and results are.
struct TileJob {
  Index left;               ///< the offset in the panel of the first left operand
  Index right;              ///< likewise of the first right strip
  Index steps;              ///< vectors in a strip
  WordPointer<double> out;  ///< the sums to add to, a pack for each accumulator
  Index out_stride;         ///< doubles from one row of them to the next
};

/// Adds a tile's double-word sums, less the constants that they started from, to `job.out`.
template <class Isa, Form Lie>
LINREG_INLINE void commit_tile(const Panel& panel, const TileJob& job, const Words<Pack<Isa>>* sums,
                               int rows, int cols, bool triangle) {
  using P = Pack<Isa>;
  const double* const bounds = panel.high + panel.bound_offset();
  LINREG_NO_UNROLL
  for (Index i = 0; i < rows; ++i) {
    const P left = left_operand<Isa, Lie>(bounds + job.left, i, panel.stride);
    LINREG_NO_UNROLL
    for (Index j = triangle ? i : 0; j < cols; ++j) {
      const Words<P>& sum = sums[i * cols + j];
      const P start = rounded(left * P::load(bounds + job.right + j * panel.stride));
      const Index place = i * job.out_stride + j * P::lanes;
      double* const high = job.out.high + place;
      double* const low = job.out.low + place;
      store_words(add(load_words<Isa>(high, low), {sum.high - start, sum.low}), high, low);
    }
  }
}

/// Adds Rows × Cols sums of products to `job.out`; with Triangle, those on or above the diagonal.
/// Meanwhile it fetches `ahead`, if that is not null.
template <class Isa, Form Lie, Arithmetic Mode, int Rows, int Cols, bool Triangle = false>
LINREG_INLINE void multiply_tile(const Panel& panel, const TileJob& job, const Stretches* ahead) {
  using P = Pack<Isa>;
  const Index stride = panel.stride;
  Words<P> sums[Rows][Cols];
  LINREG_UNROLL
  for (int i = 0; i < Rows; ++i) {
    LINREG_UNROLL
    for (int j = 0; j < Cols; ++j) {
      sums[i][j].high = P::zero();
      if constexpr (Mode != Arithmetic::plain) {
        const double* const bounds = panel.high + panel.bound_offset();
        sums[i][j] = {rounded(left_operand<Isa, Lie>(bounds + job.left, i, stride) *
                              P::load(bounds + job.right + j * stride)),
                      P::zero()};
      }
    }
  }

  Index at = 0;
  do {
    // A step covers a pack of rows in the inner form, and one row in the outer.
    if (ahead != nullptr && (Lie == Form::inner || at % (8 * P::lanes) == 0)) {
      ahead->fetch((Lie == Form::inner ? at : at / P::lanes) * Index{sizeof(double)});
    }
    Words<P> b[Cols];
    LINREG_UNROLL
    for (int j = 0; j < Cols; ++j) {
      b[j].high = P::load(panel.high + job.right + j * stride + at);
      if constexpr (Mode == Arithmetic::two_word)
        b[j].low = P::load(panel.low + job.right + j * stride + at);
    }
    LINREG_UNROLL
    for (int i = 0; i < Rows; ++i) {
      Words<P> a;
      if constexpr (Triangle) {
        a.high = b[i].high;
        if constexpr (Mode == Arithmetic::two_word) a.low = b[i].low;
      } else {
        a.high = left_operand<Isa, Lie>(panel.high + job.left + at, i, stride);
        if constexpr (Mode == Arithmetic::two_word)
          a.low = left_operand<Isa, Lie>(panel.low + job.left + at, i, stride);
      }
      LINREG_UNROLL
      for (int j = 0; j < Cols; ++j) {
        if (!Triangle || j >= i) add_product<Mode>(sums[i][j], a, b[j]);
      }
    }
    at += P::lanes;
  } while (at < job.steps * P::lanes);

  [[maybe_unused]] Words<P>
      stored[Rows * Cols];  // in memory, so that `commit_tile` can be a short loop
  LINREG_UNROLL
  for (int i = 0; i < Rows; ++i) {
    LINREG_UNROLL
    for (int j = 0; j < Cols; ++j) {
      if (Triangle && j < i) continue;
      if constexpr (Mode == Arithmetic::plain) {
        double* const out = job.out.high + i * job.out_stride + Index{j} * P::lanes;
        (P::load(out) + sums[i][j].high).store(out);
      } else {
        stored[i * Cols + j].high = sums[i][j].high;
        stored[i * Cols + j].low = sums[i][j].low;
      }
    }
  }
  if constexpr (Mode != Arithmetic::plain)
    commit_tile<Isa, Lie>(panel, job, stored, Rows, Cols, Triangle);
}

}  // namespace linreg::detail
