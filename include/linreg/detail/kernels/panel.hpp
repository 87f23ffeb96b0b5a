// A block of rows packed into cache, and the packer that fills it from any storage order.
//
// A panel is a set of strips, each a run of SIMD vectors. In the inner form a strip is one column;
// in the outer form it is as many columns as there are lanes, row after row.
#pragma once

#include <algorithm>

#include "linreg/detail/base/view.hpp"
#include "linreg/detail/kernels/blocking.hpp"
#include "linreg/detail/simd/dispatch.hpp"
#include "linreg/detail/simd/pack.hpp"
#include "linreg/detail/simd/prefetch.hpp"

namespace linreg::detail {

struct Panel {
  Form form = Form::inner;
  InstructionSet isa = InstructionSet::baseline;
  Index stride = 0;  ///< doubles from one strip to the next
  double* high = nullptr;
  double* low = nullptr;  ///< null unless the panel holds double words

  /// Each strip ends with one spare vector, which holds its bound and staggers the cache sets.
  static Index stride_for(Form form, Index rows, int lanes) {
    return (form == Form::inner ? round_up(rows, widest_pack) : rows * lanes) + widest_pack;
  }
  Index bound_offset() const { return stride - widest_pack; }

  /// Where a column starts, and the distance between its rows.
  Index column_offset(Index col) const {
    if (form == Form::inner) return col * stride;
    return col / row_step() * stride + col % row_step();
  }
  Index row_step() const { return form == Form::inner ? 1 : lanes_of(isa); }
};

/// While packing, x(i, j) becomes (x(i, j) − origin[j]) · root[i]. Both arrays are padded to whole
/// packs, and `root` is zero past the last row.
struct Transform {
  const double* origin;
  const double* root;
  Stretches ahead = {};  ///< to fetch meanwhile, in the inner form
};

template <class Element>
LINREG_NOINLINE void gather_by_element(View<Element> x, Transform transform, const Panel& panel,
                                       Index first_col) {
  const Index step = panel.row_step();
  const Index padded_rows = panel.form == Form::inner ? round_up(x.rows, widest_pack) : x.rows;
  for (Index j = 0; j < x.cols; ++j) {
    const Index offset = panel.column_offset(first_col + j);
    const double origin = transform.origin[j];
    double* const high = panel.high + offset;
    for (Index i = 0; i < x.rows; ++i) {
      high[i * step] = (static_cast<double>(x(i, j)) - origin) * transform.root[i];
    }
    for (Index i = x.rows; i < padded_rows; ++i) high[i] = 0;
    if constexpr (sizeof(Element) > sizeof(double)) {
      for (Index i = 0; i < x.rows && panel.low != nullptr; ++i) {
        panel.low[offset + i * step] = to_double_word(x(i, j)).low;
      }
    }
  }
}

/// The vectorized part of `gather`, for whole packs along the panel's vector axis, which is the
/// rows of `x`. One of x's strides is 1. `finish(pack, of_row(row), row, col)` transforms and
/// stores a pack.
template <class Isa, class Element>
LINREG_INLINE void gather_packs(View<Element> x, Stretches ahead, const auto& of_row,
                                const auto& finish) {
  using P = Pack<Isa>;
  if (x.row_stride == 1) {
    // Several streams at once keep more loads in flight, and too many would share cache sets.
    constexpr int group = 4;
    const Index share = ahead.count == 0 ? 0 : ceil_div(ahead.count, ceil_div(x.cols, group));
    for (Index j = 0; j < x.cols; j += group) {
      const Index count = x.cols - j;
      const Stretches own = ahead.take(share);
      for (Index i = 0; i < x.rows; i += P::lanes) {
        own.fetch<P::lanes>(i);
        const P constant = of_row(i);
        LINREG_UNROLL
        for (int k = 0; k < group; ++k) {
          if (k >= count) break;
          finish(P::load(x.data + (j + k) * x.col_stride + i), constant, i, j + k);
        }
      }
    }
    return;
  }
  const auto transposed = [&]<int Most>(Index i, Index j, Index count) LINREG_INLINE_LAMBDA {
    const P constant = of_row(i);
    P square[P::lanes];
    LINREG_UNROLL
    for (int k = 0; k < P::lanes; ++k)
      square[k] = P::load(x.data + (i + k) * x.row_stride + j, count);
    transpose(square);
    LINREG_UNROLL
    for (int k = 0; k < Most; ++k) {
      if (k < count) finish(square[k], constant, i, j + k);
    }
  };
  for (Index i = 0; i < x.rows; i += P::lanes) {
    ahead.fetch<P::lanes>(i);
    if constexpr (P::lanes == 8) {
      if (x.cols <= 3) {
        transposed.template operator()<3>(i, 0, x.cols);
        continue;
      }
    }
    for (Index j = 0; j < x.cols; j += P::lanes)
      transposed.template operator()<P::lanes>(i, j, std::min<Index>(P::lanes, x.cols - j));
  }
}

/// Packs `x` into the panel's columns from `first_col` on.
template <class Element>
void gather(const View<Element>& x, const Transform& transform, const Panel& panel,
            Index first_col) {
  if constexpr (sizeof(Element) <= sizeof(double)) {
    const Index lanes = lanes_of(panel.isa);
    const bool contiguous = x.is_contiguous();
    if (contiguous && panel.form == Form::inner) {
      const Index body = x.rows - x.rows % widest_pack;
      double* const to = panel.high + first_col * panel.stride;
      dispatch(panel.isa, [x = x.middle_rows(0, body), transform, to,
                           stride = panel.stride]<class Isa>() LINREG_INLINE_LAMBDA {
        using P = Pack<Isa>;
        gather_packs<Isa>(
            x, transform.ahead,
            [&](Index i) LINREG_INLINE_LAMBDA { return P::load(transform.root + i); },
            [&](const P& pack, const P& root, Index i, Index j) LINREG_INLINE_LAMBDA {
              ((pack - P::all(transform.origin[j])) * root).store(to + j * stride + i);
            });
      });
      if (body == x.rows) return;
      Panel rest = panel;
      rest.high += body;
      return gather_by_element(x.middle_rows(body, x.rows - body),
                               {transform.origin, transform.root + body}, rest, first_col);
    }
    const Index head = -first_col & (lanes - 1);
    if (contiguous && x.cols >= head + lanes) {
      const Index body = (x.cols - head) & -lanes;
      double* const to = panel.high + panel.column_offset(first_col + head);
      dispatch(panel.isa, [x = x.middle_cols(head, body).transposed(),
                           origin = transform.origin + head, root = transform.root, to,
                           stride = panel.stride]<class Isa>() LINREG_INLINE_LAMBDA {
        using P = Pack<Isa>;
        gather_packs<Isa>(
            x, {}, [&](Index j) LINREG_INLINE_LAMBDA { return P::load(origin + j); },
            [&](const P& pack, const P& shift, Index j, Index i) LINREG_INLINE_LAMBDA {
              ((pack - shift) * P::all(root[i])).store(to + j * (stride / P::lanes) + i * P::lanes);
            });
      });
      const Index done = head + body;
      gather_by_element(x.middle_cols(0, head), transform, panel, first_col);
      return gather_by_element(x.middle_cols(done, x.cols - done),
                               {transform.origin + done, transform.root}, panel, first_col + done);
    }
  }
  gather_by_element(x, transform, panel, first_col);
}

}  // namespace linreg::detail
