// Kernels that touch each element once: dot products, column sums and column-wise maps.
#pragma once

#include <algorithm>

#include "linreg/kernels/lines.hpp"

namespace linreg::detail {

template <class Isa, class Scalar>
LINREG_INLINE Work<Scalar> dot_run(const Scalar* u, const Scalar* v, Index length) {
  using P = Pack<Isa>;
  P sums[4] = {P::zero(), P::zero(), P::zero(), P::zero()};
  Index i = 0;
  for (; i + 4 * P::lanes <= length; i += 4 * P::lanes) {
    LINREG_UNROLL
    for (Index k = 0; k < 4; ++k) {
      sums[k] = multiply_add(P::load(u + i + k * P::lanes), P::load(v + i + k * P::lanes), sums[k]);
    }
  }
  for_packs<Isa>(length - i, [&]<bool Full>(Index k, Index count) LINREG_INLINE_LAMBDA {
    sums[0] = multiply_add(load_run<Isa, Full>(u + i + k, count), load_run<Isa, Full>(v + i + k, count), sums[0]);
  });
  return sum_lanes((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

/// Adds Σ(x − origin) of each column to `sums`, and Σ(x − origin)² to `squares`.
template <class Scalar>
void sum_columns(InstructionSet isa, View<Scalar> x, const Work<Scalar>* origin, Work<Scalar>* sums,
                 Work<Scalar>* squares) {
  dispatch_on(x, isa, [=]<class Isa>() LINREG_INLINE_LAMBDA {
    using P = Pack<Isa>;
    // Short runs keep rounding errors small, and a block by rows in cache.
    const Index block = x.lies_by_rows() ? std::clamp<Index>(4096 / x.cols, 8, 256) : 4096;
    for (Index top = 0; top < x.rows; top += block) {
      const View<Scalar> part = x.middle_rows(top, std::min(block, x.rows - top));
      P sum;
      P square;
      const auto add = [&](const P& z) LINREG_INLINE_LAMBDA {
        sum = sum + z;
        square = multiply_add(z, z, square);
      };
      if (x.lies_by_rows()) {
        const Lines<Isa, Scalar, true> rows{part.transposed(), origin, false};
        for_packs<Isa>(x.cols, [&]<bool Full>(Index j, Index count) LINREG_INLINE_LAMBDA {
          sum = square = P::zero();
          for (Index i = 0; i < part.rows; ++i) add(rows.template load<Full>(j, i, count));
          store_run<Full>(load_run<Isa, Full>(sums + j, count) + sum, sums + j, count);
          store_run<Full>(load_run<Isa, Full>(squares + j, count) + square, squares + j, count);
        });
        continue;
      }
      const Lines<Isa, Scalar, true> columns{part, origin, true};
      for (Index j = 0; j < x.cols; ++j) {
        sum = square = P::zero();
        for_packs<Isa>(part.rows, [&]<bool Full>(Index i, Index count) LINREG_INLINE_LAMBDA {
          const P z = columns.template load<Full>(i, j, count);
          add(Full ? z : z.first(count));
        });
        sums[j] += sum_lanes(sum);
        squares[j] += sum_lanes(square);
      }
    }
  });
}

/// out(i, j) = map(x(i, j), of_column), where `of_column(array)` gives the pack of a per-column
/// array that lines up with x's. Returns Σ|out|, which is finite only if all of `out` is.
template <class Scalar>
Work<Scalar> map_columns(InstructionSet isa, View<Scalar> x, Strided<Scalar> out, const auto& map) {
  const auto kernel = [=]<class Isa>() LINREG_INLINE_LAMBDA {
    using P = Pack<Isa>;
    const bool by_rows = out.lies_by_rows();
    const Lines<Isa, Scalar, false> lines{by_rows ? x.transposed() : x, nullptr, false};
    const Strided<Scalar> to = by_rows ? out.transposed() : out;
    P total = P::zero();
    for (Index line = 0; line < to.cols; ++line) {
      Scalar* const start = to.data + line * to.col_stride;
      P sum = P::zero();
      for_packs<Isa>(to.rows, [&]<bool Full>(Index i, Index count) LINREG_INLINE_LAMBDA {
        const P result = map(lines.template load<Full>(i, line, count), [&](const Work<Scalar>* values) LINREG_INLINE_LAMBDA {
          return by_rows ? load_run<Isa, Full>(values + i, count) : P::all(values[line]);
        });
        store_run<Full>(result, start + (P::lanes == 1 ? i * to.row_stride : i), count);
        sum = sum + absolute(Full ? result : result.first(count));
      });
      total = total + sum;
    }
    return sum_lanes(total);
  };
  const bool same_order = out.is_contiguous() && x.lies_by_rows() == out.lies_by_rows();
  return same_order ? dispatch_on(x, isa, kernel) : kernel.template operator()<OneLane<Work<Scalar>>>();
}

inline constexpr auto unchanged = [](const auto& x, const auto&) LINREG_INLINE_LAMBDA { return x; };

template <class Real>
auto z_score(const Real* mean, const Real* sd) {
  return [=](const auto& x, const auto& of_column) LINREG_INLINE_LAMBDA { return (x - of_column(mean)) / of_column(sd); };
}

/// out = a · b along `length` elements. Returns Σ|out|.
template <class Isa, class Scalar>
LINREG_INLINE Pack<Isa> multiply_run(const Scalar* a, const Scalar* b, Scalar* out, Index length) {
  Pack<Isa> sum = Pack<Isa>::zero();
  for_packs<Isa>(length, [&]<bool Full>(Index i, Index count) LINREG_INLINE_LAMBDA {
    const Pack<Isa> product = load_run<Isa, Full>(a + i, count) * load_run<Isa, Full>(b + i, count);
    store_run<Full>(product, out + i, count);
    sum = sum + absolute(product);
  });
  return sum;
}

}  // namespace linreg::detail
