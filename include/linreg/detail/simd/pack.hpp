// One SIMD register of doubles, on any instruction set.
//
// All of it is inlined by force, and so compiled for the instruction set of the kernel that uses
// it. The same must hold for every function and lambda that handles a Pack.
#pragma once

#include <concepts>
#include <cstdint>

#include <utility>

#include "linreg/detail/base/view.hpp"
#include "linreg/detail/math/double_word.hpp"
#include "linreg/detail/platform/vectors.hpp"

namespace linreg::detail {

/// Lanes in the widest pack. Buffers are padded to this, so that every instruction set fits.
inline constexpr Index widest_pack = 8;

template <class Isa>
struct Pack {
  using Scalar = typename Isa::Scalar;
  using Vector = typename Isa::Vector;
  using Bits = typename Isa::Bits;
  static constexpr int lanes = Isa::lanes;

  Vector value;

  LINREG_INLINE static Pack zero() { return {Vector{}}; }
  LINREG_INLINE static Pack all(Scalar x) {
    Pack out;
    Isa::splat(out.value, x);
    return out;
  }
  LINREG_INLINE static Pack load(const auto* from) {
    Pack out;
    Isa::load(out.value, from);
    return out;
  }
  /// The first `count` ≤ lanes elements, then zeros. Reads nothing beyond them.
  LINREG_INLINE static Pack load(const auto* from, Index count) {
    Pack out;
    Isa::load_first(out.value, from, static_cast<int>(count));
    return out;
  }

  /// With `element(k)` in lane k.
  LINREG_INLINE static Pack from(const auto& element) {
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) LINREG_INLINE_LAMBDA {
      return Pack{Vector{element(Lane)...}};
    }(std::make_integer_sequence<int, lanes>{});
  }

  template <std::floating_point Element>
  LINREG_INLINE void store(Element* to) const {
    if constexpr (lanes == 1) {
      *to = static_cast<Element>(value);
    } else {
      store_lanes<Isa>(to, value);
    }
  }
  template <std::floating_point Element>
  LINREG_INLINE void store(Element* to, Index count) const {
    Isa::store_first(to, value, static_cast<int>(count));
  }

  LINREG_INLINE Scalar operator[]([[maybe_unused]] Index lane) const {
    if constexpr (lanes == 1) {
      return value;
    } else {
      return value[lane];
    }
  }

  /// The first `count` lanes, then zeros.
  LINREG_INLINE Pack first(Index count) const {
    static constexpr double positions[] = {0, 1, 2, 3, 4, 5, 6, 7};
    return where_less(load(positions), all(static_cast<Scalar>(count)), *this, zero());
  }

  LINREG_INLINE Pack operator+(const Pack& other) const { return {value + other.value}; }
  LINREG_INLINE Pack operator-(const Pack& other) const { return {value - other.value}; }
  LINREG_INLINE Pack operator*(const Pack& other) const { return {value * other.value}; }
  LINREG_INLINE Pack operator/(const Pack& other) const { return {value / other.value}; }

  /// (bits + addend) & keep | set, on the representation of each lane.
  LINREG_INLINE Pack edit_bits(std::uint64_t addend, std::uint64_t keep, std::uint64_t set) const {
    return {LINREG_BIT_CAST(Vector, ((LINREG_BIT_CAST(Bits, value) + addend) & keep) | set)};
  }

  /// ⌊log₂ x⌋ in each lane, for positive normal x.
  LINREG_INLINE Pack exponent() const {
    constexpr std::uint64_t two_to_the_52 = 0x4330'0000'0000'0000;  // whose low bits count in ones
    const Pack biased{
        LINREG_BIT_CAST(Vector, (LINREG_BIT_CAST(Bits, value) >> 52) | two_to_the_52)};
    return rounded(biased - all(0x1p52 + 1023));
  }
  /// x / 2^exponent(), in [1, 2).
  LINREG_INLINE Pack significand() const {
    return edit_bits(0, (std::uint64_t{1} << 52) - 1, 0x3FF0'0000'0000'0000);
  }

  /// Each lane swapped with the one `Distance` away.
  template <int Distance>
  LINREG_INLINE Pack exchanged() const {
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) LINREG_INLINE_LAMBDA {
      Pack out;
      shuffle<(Lane ^ Distance)...>(out.value, value, value);
      return out;
    }(std::make_integer_sequence<int, lanes>{});
  }
};

/// a·b + c, fused where the instruction set can.
template <class Isa>
LINREG_INLINE Pack<Isa> multiply_add(const Pack<Isa>& a, const Pack<Isa>& b, const Pack<Isa>& c) {
  if constexpr (Isa::fused) {
    Pack<Isa> out;
    Isa::fma(out.value, a.value, b.value, c.value);
    return out;
  } else {
    return a * b + c;
  }
}

template <class Isa>
LINREG_INLINE Pack<Isa> square_root(const Pack<Isa>& x) {
  Pack<Isa> out;
  Isa::root(out.value, x.value);
  return out;
}

/// In each lane, `then` where a < b and `otherwise` elsewhere.
template <class Isa>
LINREG_INLINE Pack<Isa> where_less(const Pack<Isa>& a, const Pack<Isa>& b, const Pack<Isa>& then,
                                   const Pack<Isa>& otherwise) {
  Pack<Isa> out;
  Isa::where_less(out.value, a.value, b.value, then.value, otherwise.value);
  return out;
}

template <class Isa>
LINREG_INLINE Pack<Isa> larger(const Pack<Isa>& a, const Pack<Isa>& b) {
  return where_less(b, a, a, b);
}

template <class Isa>
LINREG_INLINE Pack<Isa> absolute(const Pack<Isa>& x) {
  return x.edit_bits(0, ~(std::uint64_t{1} << 63), 0);
}

// With these three, a Pack can be the word of a double-word number.

template <class Isa>
LINREG_INLINE Pack<Isa> rounded(const Pack<Isa>& x) {
  Pack<Isa> out = x;
  Isa::hide(out.value);
  return out;
}

template <class Isa>
LINREG_INLINE Pack<Isa> upper_half(const Pack<Isa>& x) {
  return x.edit_bits(half_bit, ~(2 * half_bit - 1), 0);
}

template <class Isa>
LINREG_INLINE Pack<Isa> product_error(const Pack<Isa>& a, const Pack<Isa>& b,
                                      const Pack<Isa>& product) {
  if constexpr (Isa::fused) {
    Pack<Isa> out;
    Isa::fms(out.value, a.value, b.value, product.value);
    return rounded(out);
  } else {
    return dekker_product_error(a, b, product);
  }
}

/// The sum of the lanes, pairwise.
template <class Isa, int Distance = Isa::lanes / 2>
LINREG_INLINE typename Isa::Scalar sum_lanes(const Pack<Isa>& x) {
  if constexpr (Distance == 0) {
    return x[0];
  } else {
    return sum_lanes<Isa, Distance / 2>(x + x.template exchanged<Distance>());
  }
}

template <class Isa, int Distance = Isa::lanes / 2>
LINREG_INLINE DoubleWord sum_lanes(const Words<Pack<Isa>>& x) {
  if constexpr (Distance == 0) {
    return {x.high[0], x.low[0]};
  } else {
    return sum_lanes<Isa, Distance / 2>(
        add(x, {x.high.template exchanged<Distance>(), x.low.template exchanged<Distance>()}));
  }
}

/// Swaps the off-diagonal blocks of `Size` lanes between two packs: one step of a transposition.
template <int Size, class Isa>
LINREG_INLINE void swap_blocks(Pack<Isa>& top, Pack<Isa>& bottom) {
  constexpr int lanes = Isa::lanes;
  [&]<int... Lane>(std::integer_sequence<int, Lane...>) LINREG_INLINE_LAMBDA {
    const Pack<Isa> old = top;
    shuffle<((Lane & Size) != 0 ? Lane - Size + lanes : Lane)...>(top.value, old.value,
                                                                  bottom.value);
    shuffle<((Lane & Size) != 0 ? Lane + lanes : Lane + Size)...>(bottom.value, old.value,
                                                                  bottom.value);
  }(std::make_integer_sequence<int, lanes>{});
}

/// Transposes as many packs as there are lanes. Large blocks go first, so that a caller who needs
/// only the first few results leaves most of the work dead.
template <class Isa, int Size = Isa::lanes / 2>
LINREG_INLINE void transpose(Pack<Isa>* square) {
  if constexpr (Size > 0) {
    LINREG_UNROLL
    for (int i = 0; i < Isa::lanes; ++i) {
      if ((i & Size) == 0) swap_blocks<Size>(square[i], square[i | Size]);
    }
    transpose<Isa, Size / 2>(square);
  }
}

/// Lane k of the result is the sum of the lanes of square[k]. Overwrites the square.
template <class Isa, int Size = 1>
LINREG_INLINE Pack<Isa> sum_each(Pack<Isa>* square) {
  if constexpr (Size == Isa::lanes) {
    return square[0];
  } else {
    LINREG_UNROLL
    for (int i = 0; i < Isa::lanes; i += 2 * Size) {
      swap_blocks<Size>(square[i], square[i + Size]);
      square[i] = square[i] + square[i + Size];
    }
    return sum_each<Isa, 2 * Size>(square);
  }
}

/// A full pack, or the `count` elements that are left of a run.
template <class Isa, bool Full>
LINREG_INLINE Pack<Isa> load_run(const auto* from, [[maybe_unused]] Index count) {
  if constexpr (Full) {
    return Pack<Isa>::load(from);
  } else {
    return Pack<Isa>::load(from, count);
  }
}

template <bool Full, class Isa>
LINREG_INLINE void store_run(const Pack<Isa>& x, auto* to, [[maybe_unused]] Index count) {
  if constexpr (Full) {
    x.store(to);
  } else {
    x.store(to, count);
  }
}

/// Calls `body.operator()<Full>(i, count)` on the packs that cover `length` elements.
template <class Isa>
LINREG_INLINE void for_packs(Index length, const auto& body) {
  Index i = 0;
  for (; i + Isa::lanes <= length; i += Isa::lanes) body.template operator()<true>(i, Isa::lanes);
  if (i < length) body.template operator()<false>(i, length - i);
}

}  // namespace linreg::detail
