// The micro-kernel: sums of products between a few strips of a panel, held in registers.
//
// Double-word sums start from a constant C that is at least twice Σ|a·b|. The running sum h then
// stays within a factor of two from one term to the next, so (h + a·b rounded) − h is exact by
// Sterbenz's lemma, and one fused operation recovers what the rounding lost.
#pragma once

#include "linreg/detail/kernels/blocking.hpp"
#include "linreg/detail/kernels/panel.hpp"
#include "linreg/detail/simd/prefetch.hpp"
#include "linreg/detail/simd/word_matrix.hpp"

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
  const Panel& panel;
  Index steps;                   ///< vectors in a strip
  Index out_stride;              ///< doubles from one row of sums to the next
  Index left = 0;                ///< the offset in the panel of the first left operand
  Index right = 0;               ///< likewise of the first right strip
  WordPointer<double> out = {};  ///< the sums to add to, a pack for each accumulator
  Stretches ahead = {};          ///< to fetch meanwhile
};

/// Adds a tile's double-word sums, less the constants that they started from, to `job.out`. Each is
/// a pack of high words and then one of low words.
LINREG_NOINLINE inline void commit_tile(const TileJob& job, const double* sums, TileShape shape,
                                        bool triangle) {
  dispatch(job.panel.isa, [=, &job]<class Isa>() LINREG_INLINE_LAMBDA {
    using P = Pack<Isa>;
    const Index stride = job.panel.stride;
    const double* const left = job.panel.high + job.panel.bound_offset() + job.left;
    const double* const right = job.panel.high + job.panel.bound_offset() + job.right;
    for (Index i = 0; i < shape.rows; ++i) {
      const P bound = job.panel.form == Form::inner ? P::load(left + i * stride) : P::all(left[i]);
      for (Index j = triangle ? i : 0; j < shape.cols; ++j) {
        const double* const sum = sums + 2 * (i * shape.cols + j) * P::lanes;
        const P start = rounded(bound * P::load(right + j * stride));
        double* const high = job.out.high + i * job.out_stride + j * P::lanes;
        double* const low = job.out.low + i * job.out_stride + j * P::lanes;
        store_words(
            add(load_words<Isa>(high, low), {P::load(sum) - start, P::load(sum + P::lanes)}), high,
            low);
      }
    }
  });
}

/// Adds a tile's sums of products to `job.out`.
template <Form Lie, Arithmetic Mode, TilePart Part>
struct TileKernel {
  const TileJob& job;

  static void run(const TileJob& job) { dispatch(job.panel.isa, TileKernel{job}); }

  template <class Isa>
  static constexpr TileShape whole =
      tile_shape(Lie, Mode != Arithmetic::plain, Isa::lanes, Isa::registers);

  template <class Isa>
    requires(!has_part(Lie, whole<Isa>, Part))
  void operator()() const {}

  template <class Isa>
    requires(has_part(Lie, whole<Isa>, Part))
  LINREG_INLINE void operator()() const {
    using P = Pack<Isa>;
    constexpr int rows = whole<Isa>.rows;
    constexpr int cols = Part == TilePart::column ? 1 : whole<Isa>.cols;
    constexpr bool triangle = Part == TilePart::triangle;
    const Index stride = job.panel.stride;
    const double* const left = job.panel.high + job.left;
    const double* const right = job.panel.high + job.right;
    const Stretches ahead = job.ahead;

    Words<P> sums[rows][cols];
    LINREG_UNROLL
    for (Index i = 0; i < rows; ++i) {
      LINREG_UNROLL
      for (Index j = 0; j < cols; ++j) {
        if constexpr (Mode == Arithmetic::plain) {
          sums[i][j].high = P::zero();
        } else {
          const Index bound = job.panel.bound_offset();
          sums[i][j] = {rounded(left_operand<Isa, Lie>(left + bound, i, stride) *
                                P::load(right + j * stride + bound)),
                        P::zero()};
        }
      }
    }

    Index at = 0;
    do {
      // A step covers a pack of rows in the inner form, and one row in the outer.
      ahead.fetch<Lie == Form::inner ? P::lanes : 1>(Lie == Form::inner ? at : at / P::lanes);
      Words<P> b[cols];
      LINREG_UNROLL
      for (Index j = 0; j < cols; ++j) {
        b[j].high = P::load(right + j * stride + at);
        if constexpr (Mode == Arithmetic::two_word)
          b[j].low = P::load(job.panel.low + job.right + j * stride + at);
      }
      LINREG_UNROLL
      for (int i = 0; i < rows; ++i) {
        Words<P> a;
        if constexpr (triangle) {
          a.high = b[i].high;
          if constexpr (Mode == Arithmetic::two_word) a.low = b[i].low;
        } else {
          a.high = left_operand<Isa, Lie>(left + at, i, stride);
          if constexpr (Mode == Arithmetic::two_word)
            a.low = left_operand<Isa, Lie>(job.panel.low + job.left + at, i, stride);
        }
        LINREG_UNROLL
        for (int j = 0; j < cols; ++j) {
          if (!triangle || j >= i) add_product<Mode>(sums[i][j], a, b[j]);
        }
      }
      at += P::lanes;
    } while (at < job.steps * P::lanes);

    [[maybe_unused]] alignas(cache_line) double stored[2 * rows * cols * P::lanes];
    LINREG_UNROLL
    for (Index i = 0; i < rows; ++i) {
      LINREG_UNROLL
      for (Index j = 0; j < cols; ++j) {
        if (triangle && j < i) continue;
        if constexpr (Mode == Arithmetic::plain) {
          double* const out = job.out.high + i * job.out_stride + j * P::lanes;
          (P::load(out) + sums[i][j].high).store(out);
        } else {
          double* const high = stored + 2 * (i * cols + j) * P::lanes;
          store_words(sums[i][j], high, high + P::lanes);
        }
      }
    }
    if constexpr (Mode != Arithmetic::plain) commit_tile(job, stored, {rows, cols}, triangle);
  }
};

/// The kernels of one form and arithmetic.
struct TileKernels {
  using Kernel = void (*)(const TileJob&);
  Kernel whole;
  Kernel triangle;
  Kernel column;

  template <Form Lie, Arithmetic Mode>
  static constexpr TileKernels of() {
    return {TileKernel<Lie, Mode, TilePart::whole>::run,
            TileKernel<Lie, Mode, TilePart::triangle>::run,
            TileKernel<Lie, Mode, TilePart::column>::run};
  }
  template <Form Lie>
  static TileKernels of(Arithmetic mode) {
    if (mode == Arithmetic::plain) return of<Lie, Arithmetic::plain>();
    return mode == Arithmetic::exact ? of<Lie, Arithmetic::exact>()
                                     : of<Lie, Arithmetic::two_word>();
  }
};

}  // namespace linreg::detail
