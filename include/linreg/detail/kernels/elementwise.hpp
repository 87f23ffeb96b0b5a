// Kernels that touch each element once: dot products, column sums and column-wise maps.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>

#include "linreg/detail/kernels/lines.hpp"

namespace linreg::detail {

template <class Isa, std::floating_point Scalar>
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
    sums[0] = multiply_add(load_run<Isa, Full>(u + i + k, count),
                           load_run<Isa, Full>(v + i + k, count), sums[0]);
  });
  return sum_lanes((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

/// Short rows that follow each other unbroken, seen as fewer and longer ones, which fill every
/// lane.
template <std::floating_point Scalar>
struct FoldedRows {
  static constexpr Index widest = 32;
  using Repeats = std::array<Work<Scalar>, widest * widest_pack>;

  static bool suits(const auto& x) {
    return x.lies_by_rows() && x.row_stride == x.cols && x.cols < widest &&
           x.cols % widest_pack != 0 && x.rows >= 4 * widest_pack;
  }
  template <class Element>
  static Strided<Element> body(const Strided<Element>& x) {
    return {x.data, x.rows / widest_pack, x.cols * widest_pack, x.cols * widest_pack, 1};
  }
  static auto tail(const auto& x) {
    return x.middle_rows(x.rows - x.rows % widest_pack, x.rows % widest_pack);
  }
  static const Work<Scalar>* repeat(const Work<Scalar>* values, Index count, Repeats& storage) {
    for (Index k = 0; k < widest_pack && values != nullptr; ++k)
      std::copy_n(values, count, storage.data() + k * count);
    return storage.data();
  }
};

/// Adds Σ(x − origin) of each column to `sums`, and Σ(x − origin)² to `squares`.
template <std::floating_point Scalar>
void sum_columns(InstructionSet isa, View<Scalar> x, const Work<Scalar>* origin, Work<Scalar>* sums,
                 Work<Scalar>* squares) {
  using Folded = FoldedRows<Scalar>;
  if (Folded::suits(x)) {
    typename Folded::Repeats origins;
    typename Folded::Repeats parts[2] = {};
    sum_columns(isa, Folded::body(x), Folded::repeat(origin, x.cols, origins), parts[0].data(),
                parts[1].data());
    for (Index k = 0; k < widest_pack; ++k) {
      for (Index j = 0; j < x.cols; ++j) {
        sums[j] += parts[0].data()[k * x.cols + j];
        squares[j] += parts[1].data()[k * x.cols + j];
      }
    }
    x = Folded::tail(x);
  }
  dispatch_on(x, isa, [=]<class Isa>() LINREG_INLINE_LAMBDA {
    using P = Pack<Isa>;
    // Short runs keep rounding errors small, and a block by rows in cache.
    const Index block =
        x.lies_by_rows() ? rows_in_cache(x.cols, level_1_elements / 4) : level_1_elements;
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

/// What `map_columns` does to an element x of column j.
enum class Map {
  copy,
  z_score,  ///< (x − mean[j]) / sd[j]
  unscale,  ///< x · sd[j] + mean[j]
};

/// Returns Σ|out|, which is finite only if all of `out` is.
template <Map Kind, std::floating_point Scalar>
Work<Scalar> map_columns(InstructionSet isa, View<Scalar> x, Strided<Scalar> out,
                         const Work<Scalar>* mean = nullptr, const Work<Scalar>* sd = nullptr) {
  using Folded = FoldedRows<Scalar>;
  if (Folded::suits(x) && Folded::suits(out)) {
    typename Folded::Repeats means;
    typename Folded::Repeats sds;
    return map_columns<Kind>(isa, Folded::body(x), Folded::body(out),
                             Folded::repeat(mean, x.cols, means), Folded::repeat(sd, x.cols, sds)) +
           map_columns<Kind>(isa, Folded::tail(x), Folded::tail(out), mean, sd);
  }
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
        [[maybe_unused]] const auto of_column =
            [&](const Work<Scalar>* values) LINREG_INLINE_LAMBDA {
              return by_rows ? load_run<Isa, Full>(values + i, count) : P::all(values[line]);
            };
        // The stores set the pace, and prefetching would only compete with them.
        P result = lines.template load<Full, false>(i, line, count);
        if constexpr (Kind == Map::z_score) result = (result - of_column(mean)) / of_column(sd);
        if constexpr (Kind == Map::unscale)
          result = multiply_add(result, of_column(sd), of_column(mean));
        store_run<Full>(result, start + (P::lanes == 1 ? i * to.row_stride : i), count);
        sum = sum + absolute(Full ? result : result.first(count));
      });
      total = total + sum;
    }
    return sum_lanes(total);
  };
  const bool same_order = out.is_contiguous() && x.lies_by_rows() == out.lies_by_rows();
  return same_order ? dispatch_on(x, isa, kernel)
                    : kernel.template operator()<OneLane<Work<Scalar>>>();
}

/// out = a · b along `length` elements. Returns Σ|out|.
template <class Isa, std::floating_point Scalar>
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
