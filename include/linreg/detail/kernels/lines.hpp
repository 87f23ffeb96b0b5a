// A matrix as its contiguous lines, be they columns or rows. A product with a vector is then either
// a sum of lines or a dot product with each, and both storage orders need the same two loops.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include "linreg/detail/simd/dispatch.hpp"
#include "linreg/detail/simd/pack.hpp"
#include "linreg/detail/simd/prefetch.hpp"

namespace linreg::detail {

/// A matrix seen as its contiguous lines, which are the columns of `view`, less their centres.
template <class Isa, std::floating_point Scalar, bool Centred>
struct Lines {
  using P = Pack<Isa>;
  using Real = typename Isa::Scalar;
  /// More streams than this at once outrun the hardware's prefetcher.
  static constexpr Index group = 8;

  static constexpr Index short_line = 256;
  static constexpr std::uintptr_t line_ahead =
      1024;  ///< about what arrives in the latency of memory

  View<Scalar> view;
  const Real* centre;
  bool centre_by_line;  ///< or else by position within each line
  /// Bytes to fetch ahead. Short lines that follow each other are one stream, which needs more.
  std::uintptr_t ahead = view.col_stride < short_line ? group * line_ahead : line_ahead;

  template <bool Full, bool Prefetch = true>
  LINREG_INLINE P load(Index i, Index line, Index count) const {
    const Scalar* const from =
        view.data + line * view.col_stride + (P::lanes == 1 ? i * view.row_stride : i);
    if constexpr (Prefetch && P::lanes > 2)
      prefetch(reinterpret_cast<std::uintptr_t>(from) + ahead);
    const P x = load_run<Isa, Full>(from, count);
    if constexpr (Centred) {
      return x - (centre_by_line ? P::all(centre[line]) : load_run<Isa, Full>(centre + i, count));
    } else {
      return x;
    }
  }

  /// out[i] += Σ over lines of factor[line] · x(i, line), or = with Assign. `out` is padded to
  /// whole packs.
  template <bool Assign>
  LINREG_INLINE void combine(const Real* factor, Real* out) const {
    // Even with no lines there is one turn, which assigns the zeros.
    for (Index first = 0; first < std::max<Index>(view.cols, 1); first += group) {
      const Index last = std::min(first + group, view.cols);
      const auto add = [&]<int Packs, bool Full>(Index i, Index count) LINREG_INLINE_LAMBDA {
        P sums[Packs];
        LINREG_UNROLL
        for (int k = 0; k < Packs; ++k) sums[k] = P::zero();
        for (Index line = first; line < last; ++line) {
          LINREG_UNROLL
          for (Index k = 0; k < Packs; ++k) {
            sums[k] = multiply_add(P::all(factor[line]), load<Full>(i + k * P::lanes, line, count),
                                   sums[k]);
          }
        }
        LINREG_UNROLL
        for (Index k = 0; k < Packs; ++k) {
          Real* const to = out + i + k * P::lanes;
          (Assign && first == 0 ? sums[k] : P::load(to) + sums[k]).store(to);
        }
      };
      Index top = 0;
      for (; top + 4 * P::lanes <= view.rows; top += 4 * P::lanes)
        add.template operator()<4, true>(top, P::lanes);
      for_packs<Isa>(view.rows - top, [&]<bool Full>(Index i, Index count) LINREG_INLINE_LAMBDA {
        add.template operator()<1, Full>(top + i, count);
      });
    }
  }

  /// out[line] += Σ over i of factor[i] · x(i, line), likewise.
  template <bool Assign>
  LINREG_INLINE void dot_with(const Real* factor, Real* out) const {
    for (Index first = 0; first < view.cols; first += P::lanes) {
      const Index present = view.cols - first;
      P sums[P::lanes];
      LINREG_UNROLL
      for (int k = 0; k < P::lanes; ++k) sums[k] = P::zero();
      for_packs<Isa>(view.rows, [&]<bool Full>(Index i, Index count) LINREG_INLINE_LAMBDA {
        const P weight = load_run<Isa, Full>(factor + i, count);
        LINREG_UNROLL
        for (int k = 0; k < P::lanes; ++k) {
          if (k >= present) break;
          sums[k] = multiply_add(weight, load<Full>(i, first + k, count), sums[k]);
        }
      });
      const P total = sum_each(sums);
      (Assign ? total : P::load(out + first) + total).store(out + first);
    }
  }
};

/// Runs a kernel that reads `x` in place: one lane wide if x has no contiguous lines.
template <std::floating_point Scalar>
auto dispatch_on(const View<Scalar>& x, InstructionSet isa, const auto& kernel) {
  if (x.is_contiguous()) return dispatch<Scalar>(isa, kernel);
  return kernel.template operator()<OneLane<Work<Scalar>>>();
}

}  // namespace linreg::detail
