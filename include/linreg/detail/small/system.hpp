// The memory of some small least-squares problems, one in each lane of a pack, and the arithmetic
// that lets one algorithm run on them in doubles or in double words.
//
// Nothing here, nor in sums.hpp, elimination.hpp or single.hpp, throws or allocates.
#pragma once

#include <concepts>
#include <type_traits>

#include "linreg/detail/math/tolerances.hpp"
#include "linreg/detail/simd/dispatch.hpp"
#include "linreg/detail/simd/pack.hpp"

namespace linreg::detail {

/// The number of columns in [1 X y]: an Index, or one of these if it is known when compiling.
template <Index Count>
using FixedWidth = std::integral_constant<Index, Count>;

/// Calls `body(j)` for j from `first` to `last`, which is at most the width. For a fixed width the
/// loop unrolls, so that a small system can live in registers.
template <class Width>
LINREG_INLINE void for_columns(Width /*width*/, Index first, Index last, const auto& body) {
  if constexpr (std::same_as<Width, Index>) {
    for (Index j = first; j < last; ++j) body(j);
  } else {
    LINREG_UNROLL
    for (Index j = 0; j < Width::value; ++j) {
      if (j >= first && j < last) body(j);
    }
  }
}

/// A number for each column of [1 X y].
enum class Line : Index {
  origin,
  scale,       ///< a power of two; for the ones, that of the weights' roots
  epsilon,     ///< of the caller's numbers
  square,      ///< the diagonal of the sums, before the elimination
  noise,       ///< the norm of what rounding may have added to the column
  reciprocal,  ///< of a pivot; 0 for a column that is none
  inverse,     ///< the diagonal of the inverse
  solution,    ///< the intercept, the slopes, and the fit at the origin
  error,       ///< the standard errors of the first two, and the residual SD
  count
};

/// A number for each problem.
enum class Fact : Index {
  rows,       ///< of positive weight
  centred,    ///< 1 if the ones are a column of the fit, else 0
  constant,   ///< the column that serves as the intercept in their place, else 0
  sum_error,  ///< η, for plain sums
  rank,       ///< the number of pivots
  doubt,      ///< the answer stands only if this is a number up to 1
  count
};

template <class Width>
struct SmallMemory {
  double* data;
  Width width;
  Index lanes;

  static constexpr Index size_for(Index columns, bool precise) {
    return static_cast<Index>(Fact::count) +
           columns * (static_cast<Index>(Line::count) + columns * (precise ? 2 : 1));
  }

  LINREG_INLINE double& operator()(Fact fact) const {
    return data[static_cast<Index>(fact) * lanes];
  }
  LINREG_INLINE double& operator()(Line line, Index j) const {
    return data[(static_cast<Index>(Fact::count) + static_cast<Index>(line) * width + j) * lanes];
  }
  /// The square matrix. Its low words, if any, follow it.
  LINREG_INLINE double& high(Index i, Index j) const { return (*this)(Line::count, i * width + j); }
  LINREG_INLINE double& low(Index i, Index j) const { return high(width + i, j); }

  /// In which the first lane is that one.
  LINREG_INLINE SmallMemory lane(Index k) const { return {data + k, width, lanes}; }
};

template <class Isa>
LINREG_INLINE Pack<Isa> leading(const Pack<Isa>& x) {
  return x;
}
template <class Isa>
LINREG_INLINE Pack<Isa> leading(const Words<Pack<Isa>>& x) {
  return x.high;
}

template <class Isa>
LINREG_INLINE Pack<Isa> times(const Pack<Isa>& a, const Pack<Isa>& b) {
  return a * b;
}
template <class Isa>
LINREG_INLINE Words<Pack<Isa>> times(const Words<Pack<Isa>>& a, const Words<Pack<Isa>>& b) {
  return multiply(a, b);
}

/// sum + a·b.
template <class Isa>
LINREG_INLINE Pack<Isa> plus_product(const Pack<Isa>& sum, const Pack<Isa>& a, const Pack<Isa>& b) {
  return multiply_add(a, b, sum);
}
template <class Isa>
LINREG_INLINE Words<Pack<Isa>> plus_product(const Words<Pack<Isa>>& sum, const Words<Pack<Isa>>& a,
                                            const Words<Pack<Isa>>& b) {
  return add(sum, loose_product(a, b));
}

/// −`sign` / x, for a sign of 1, or 0 for one of 0.
template <class Isa>
LINREG_INLINE Pack<Isa> negated_reciprocal(const Pack<Isa>& x, const Pack<Isa>& sign) {
  using P = Pack<Isa>;
  return (P::zero() - sign) / where_less(P::zero(), sign, x, P::all(1));
}
template <class Isa>
LINREG_INLINE Words<Pack<Isa>> negated_reciprocal(const Words<Pack<Isa>>& x,
                                                  const Pack<Isa>& sign) {
  const Pack<Isa> first = rounded(negated_reciprocal(x.high, sign));
  const Words<Pack<Isa>> product = two_product(first, x.high);
  const Pack<Isa> shortfall = rounded(rounded(sign + product.high) + product.low) + first * x.low;
  return fast_two_sum(first, first * shortfall);
}

/// Packs of one precision.
template <class Isa, bool Precise>
struct Numbers {
  using P = Pack<Isa>;
  using Value = std::conditional_t<Precise, Words<P>, P>;

  LINREG_INLINE static Value of(const P& x) {
    if constexpr (Precise) {
      return {x, P::zero()};
    } else {
      return x;
    }
  }
};

}  // namespace linreg::detail
