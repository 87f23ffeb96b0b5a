// target −= Σₖ factors[k] · rows[k], in doubles or in double words: the step of an elimination, and
// a matrix-vector product. With the rows' strip in the level 1 cache it runs near the peak.
#pragma once

#include <concepts>

#include "linreg/detail/base/deferred.hpp"
#include "linreg/detail/simd/word_matrix.hpp"

namespace linreg::detail {

struct RowCombination {
  WordPointer<const double> factors;
  WordPointer<const double> rows;
  Index stride;  ///< from one row to the next
  Index count;
};

template <class Isa, Precision Value, int Packs, bool Assign>
LINREG_INLINE void subtract_packs(WordPointer<double> target, const RowCombination& terms,
                                  Index at) {
  using P = Pack<Isa>;
  Words<P> sums[Packs];
  LINREG_UNROLL
  for (int i = 0; i < Packs; ++i) sums[i] = {P::zero(), P::zero()};
  for (Index k = 0; k < terms.count; ++k) {
    LINREG_UNROLL
    for (int i = 0; i < Packs; ++i) {
      const Index from = k * terms.stride + at + Index{i} * P::lanes;
      const P factor = P::all(terms.factors.high[k]);
      if constexpr (std::same_as<Value, double>) {
        sums[i].high = multiply_add(factor, P::load(terms.rows.high + from), sums[i].high);
      } else {
        const Words<P> term =
            loose_product({factor, P::all(terms.factors.low[k])},
                          load_words<Isa>(terms.rows.high + from, terms.rows.low + from));
        const Words<P> sum = two_sum(sums[i].high, term.high);
        sums[i] = {sum.high, sums[i].low + (sum.low + term.low)};
      }
    }
  }
  LINREG_UNROLL
  for (int i = 0; i < Packs; ++i) {
    const Index to = at + Index{i} * P::lanes;
    if constexpr (Assign) {
      sums[i].high.store(target.high + to);
    } else if constexpr (std::same_as<Value, double>) {
      (P::load(target.high + to) - sums[i].high).store(target.high + to);
    } else {
      const Words<P> negated{P::zero() - sums[i].high, P::zero() - sums[i].low};
      store_words(add(load_words<Isa>(target.high + to, target.low + to), negated),
                  target.high + to, target.low + to);
    }
  }
}

/// Updates at least the elements from `begin` to `end`: the range grows to whole packs.
template <Precision Value, bool Assign = false>
void subtract_rows(InstructionSet isa, WordPointer<double> target, const RowCombination& terms,
                   Index begin, Index end) {
  dispatch(isa, [=, &terms]<class Isa>() LINREG_INLINE_LAMBDA {
    constexpr Index lanes = Isa::lanes;
    Index at = begin & -lanes;
    // Doubles need eight sums in flight to hide the latency; double words have enough work in one.
    if constexpr (std::same_as<Value, double>) {
      for (; at + 7 * lanes < end; at += 8 * lanes)
        subtract_packs<Isa, Value, 8, Assign>(target, terms, at);
    }
    for (; at < end; at += lanes) subtract_packs<Isa, Value, 1, Assign>(target, terms, at);
  });
}

/// out = Σₖ factors[k] · rows[k], for at least `length` elements.
template <Deferred Double>
void combine_rows(InstructionSet isa, Double* out, const RowCombination& terms, Index length) {
  subtract_rows<Double, true>(isa, {out}, terms, 0, length);
}

}  // namespace linreg::detail
