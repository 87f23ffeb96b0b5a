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

/// Where a tile's operands and results are.
struct TileJob {
  Index left;               ///< the offset in the panel of the first left operand
  Index right;              ///< likewise of the first right strip
  Index steps;              ///< vectors in a strip
  WordPointer<double> out;  ///< the sums to add to, a pack for each accumulator
  Index out_stride;         ///< doubles from one row of them to the next
};

/// Adds Rows × Cols sums of products to `job.out`; with Triangle, those on or above the diagonal.
template <class Isa, Form Lie, Arithmetic Mode, int Rows, int Cols, bool Triangle = false>
LINREG_INLINE void multiply_tile(const Panel& panel, const TileJob& job, const Stretches* ahead) {
  using P = Pack<Isa>;
  const Index stride = panel.stride;
  const auto left = [&](const double* plane, int i, Index at) LINREG_INLINE_LAMBDA {
    return Lie == Form::inner ? P::load(plane + job.left + i * stride + at)
                              : P::all(plane[job.left + i + at]);
  };
  const auto right = [&](const double* plane, int j, Index at) LINREG_INLINE_LAMBDA {
    return P::load(plane + job.right + j * stride + at);
  };
  const auto operand = [&](const auto& side, int k, Index at) LINREG_INLINE_LAMBDA {
    return Words<P>{side(panel.high, k, at),
                    Mode == Arithmetic::two_word ? side(panel.low, k, at) : P::zero()};
  };
  const auto start = [&](int i, int j) LINREG_INLINE_LAMBDA {
    const Index bound = panel.bound_offset();
    return Mode == Arithmetic::plain
               ? P::zero()
               : rounded(left(panel.high, i, bound) * right(panel.high, j, bound));
  };

  Words<P> sums[Rows][Cols];
  LINREG_UNROLL
  for (int i = 0; i < Rows; ++i) {
    LINREG_UNROLL
    for (int j = 0; j < Cols; ++j) sums[i][j] = {start(i, j), P::zero()};
  }

  Index at = 0;
  do {
    // A step covers a pack of rows in the inner form, and one row in the outer.
    if (Lie == Form::inner && ahead != nullptr) ahead->fetch(at * Index{sizeof(double)});
    if (Lie == Form::outer && ahead != nullptr && at % (8 * P::lanes) == 0) ahead->fetch(at / P::lanes * Index{sizeof(double)});
    Words<P> b[Cols];
    LINREG_UNROLL
    for (int j = 0; j < Cols; ++j) b[j] = operand(right, j, at);
    LINREG_UNROLL
    for (int i = 0; i < Rows; ++i) {
      const Words<P> a = Triangle ? b[i % Cols] : operand(left, i, at);
      LINREG_UNROLL
      for (int j = 0; j < Cols; ++j) {
        if (!Triangle || j >= i) add_product<Mode>(sums[i][j], a, b[j]);
      }
    }
    at += P::lanes;
  } while (at < job.steps * P::lanes);

  LINREG_UNROLL
  for (int i = 0; i < Rows; ++i) {
    LINREG_UNROLL
    for (int j = 0; j < Cols; ++j) {
      if (Triangle && j < i) continue;
      const Index place = i * job.out_stride + Index{j} * P::lanes;
      double* const high = job.out.high + place;
      if constexpr (Mode == Arithmetic::plain) {
        (P::load(high) + sums[i][j].high).store(high);
      } else {
        double* const low = job.out.low + place;
        const Words<P> sum{sums[i][j].high - start(i, j), sums[i][j].low};
        store_words(add(load_words<Isa>(high, low), sum), high, low);
      }
    }
  }
}

}  // namespace linreg::detail
