// Column-by-column kernels for active-set methods: solves with an upper triangular R, and products
// with a sparse vector. Matrices are stored by columns.
#pragma once

#include "linreg/detail/base/deferred.hpp"
#include "linreg/detail/kernels/elementwise.hpp"

namespace linreg::detail {

/// x −= factor · line.
template <class Isa, Deferred Double>
LINREG_INLINE void subtract_run(Double* x, Double factor, const Double* line, Index length) {
  const Pack<Isa> negated = Pack<Isa>::all(-factor);
  for_packs<Isa>(length, [&]<bool Full>(Index i, Index count) LINREG_INLINE_LAMBDA {
    store_run<Full>(multiply_add(negated, load_run<Isa, Full>(line + i, count),
                                 load_run<Isa, Full>(x + i, count)),
                    x + i, count);
  });
}

/// x ← R⁻ᵀx.
template <Deferred Double>
void solve_transposed(InstructionSet isa, View<Double> r, Double* x) {
  dispatch(isa, [=]<class Isa>() LINREG_INLINE_LAMBDA {
    for (Index j = 0; j < r.cols; ++j) {
      // The newest unknowns are still on their way to memory, and a pack could not load them yet.
      const Index settled = j & -Index{2 * Isa::lanes};
      Double rest = x[j] - dot_run<Isa>(&r(0, j), x, settled);
      for (Index i = settled; i < j; ++i) rest -= r(i, j) * x[i];
      x[j] = rest * (1 / r(j, j));
    }
  });
}

/// x ← R⁻¹x.
template <Deferred Double>
void solve_upper(InstructionSet isa, View<Double> r, Double* x) {
  dispatch(isa, [=]<class Isa>() LINREG_INLINE_LAMBDA {
    for (Index j = r.cols - 1; j >= 0; --j) {
      const Index whole = j & -Index{Isa::lanes};
      x[j] *= 1 / r(j, j);
      for (Index i = j - 1; i >= whole; --i) x[i] -= x[j] * r(i, j);
      subtract_run<Isa>(x, x[j], &r(0, j), whole);
    }
  });
}

/// x −= A·v, at the cost of only those columns for which v is not zero.
template <Deferred Double>
void subtract_sparse_product(InstructionSet isa, View<Double> a, const Double* v, Double* x) {
  dispatch(isa, [=]<class Isa>() LINREG_INLINE_LAMBDA {
    for (Index j = 0; j < a.cols; ++j) {
      if (v[j] != 0) subtract_run<Isa>(x, v[j], &a(0, j), a.rows);
    }
  });
}

}  // namespace linreg::detail
