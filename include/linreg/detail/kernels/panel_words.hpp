// The element-wise steps between packing and multiplying: the square roots of the weights, and the
// shift and weighting of a panel in double words.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "linreg/detail/kernels/panel.hpp"
#include "linreg/detail/simd/word_matrix.hpp"

namespace linreg::detail {

/// What degrees of freedom and likelihoods need to know of the weights.
struct WeightTally {
  double rows = 0;     ///< how many are positive
  double log_sum = 0;  ///< the sum of their logarithms

  void operator+=(const WeightTally& other) {
    rows += other.rows;
    log_sum += other.log_sum;
  }
};

/// Replaces each of `count` weights, a multiple of the widest pack, by √weight · scale. A negative
/// weight becomes NaN, which shows in the sums.
inline WeightTally take_roots(InstructionSet isa, WordPointer<double> weights, Index count,
                              double scale, Stretches ahead) {
  return dispatch(isa, [=]<class Isa>() LINREG_INLINE_LAMBDA {
    using P = Pack<Isa>;
    const P zero = P::zero();
    const P one = P::all(1);
    const P factor = P::all(scale);
    P positive = zero;
    P exponents = zero;
    P product = one;  // of significands, so at most 2^count; one logarithm then serves the block
    for (Index i = 0; i < count; i += P::lanes) {
      ahead.fetch<P::lanes>(i);
      const P given = P::load(weights.high + i);
      const P counted = where_less(zero, given, given, one);
      positive = positive + where_less(zero, given, one, zero);
      exponents = exponents + counted.exponent();
      product = product * counted.significand();

      const P weight = rounded(given * factor) * factor;
      const P root = square_root(weight);
      root.store(weights.high + i);
      if (weights.low == nullptr) continue;
      const Words<P> square = two_product(root, root);
      const P shortfall = rounded(rounded(weight - square.high) - square.low) +
                          rounded(P::load(weights.low + i) * factor) * factor;
      (shortfall / where_less(zero, root, root + root, one)).store(weights.low + i);
    }
    double significands = 1;
    for (int lane = 0; lane < P::lanes; ++lane) significands *= product[lane];
    return WeightTally{sum_lanes(positive),
                       std::log(significands) + std::numbers::ln2 * sum_lanes(exponents)};
  });
}

/// `values` as they apply to pack `i` of a strip, or of a column of strips: `along` the pack's
/// lanes or the same in all.
template <class Isa>
LINREG_INLINE Pack<Isa> pack_of(const double* values, Index i, bool along) {
  return along ? Pack<Isa>::load(values + i * Isa::lanes) : Pack<Isa>::all(values[i]);
}

/// Stores the bound that `multiply_tile` needs after each of the strips. Returns whether the panel
/// holds x − origin exactly, as it does where the origin is 0 or within a factor of two of x.
inline bool bound_strips(const Panel& panel, const double* origin, Index steps, Index first,
                         Index last) {
  return dispatch(panel.isa, [=]<class Isa>() LINREG_INLINE_LAMBDA {
    using P = Pack<Isa>;
    P excess = P::zero();
    for (Index strip = first; strip < last; ++strip) {
      double* const values = panel.high + strip * panel.stride;
      P squares[4] = {P::zero(), P::zero(), P::zero(), P::zero()};
      P largest[4] = {P::zero(), P::zero(), P::zero(), P::zero()};
      for (Index step = 0; step < steps; step += 4) {
        LINREG_UNROLL
        for (int k = 0; k < 4; ++k) {
          const P z = absolute(P::load(values + std::min(step + k, steps - 1) * P::lanes));
          squares[k] = multiply_add(z, z, squares[k]);
          largest[k] = larger(largest[k], z);
        }
      }
      // The product of two bounds must be at least twice the product of the norms.
      const P norm = square_root((squares[0] + squares[1]) + (squares[2] + squares[3]));
      (norm * P::all(1.4375)).store(values + panel.bound_offset());
      const P reach = larger(larger(largest[0], largest[1]), larger(largest[2], largest[3]));
      const P shift = absolute(pack_of<Isa>(origin, strip, panel.form == Form::outer));
      excess = excess + where_less(reach + reach, shift, P::zero(), shift);
    }
    return magnitude_bits(sum_lanes(excess)) == 0;
  });
}

struct ShiftRequest {
  const double* origin;
  const double* scale;             ///< powers of two
  WordPointer<const double> root;  ///< with no low words if all roots are 1
  bool has_low_words;              ///< whether the panel's low plane is an input too
  Index steps;                     ///< vectors in a strip

  /// Whether a column came as double words that need no change.
  bool is_finished(Index column) const {
    return column > 0 && has_low_words && root.low == nullptr && origin[column] == 0 &&
           scale[column] == 1;
  }
};

/// Turns the raw x in some strips into (x − origin) · scale · root in double words.
inline void shift_in_words(const Panel& panel, const ShiftRequest& request, Index first,
                           Index last) {
  dispatch(panel.isa, [=]<class Isa>() LINREG_INLINE_LAMBDA {
    using P = Pack<Isa>;
    const bool inner = panel.form == Form::inner;
    for (Index strip = first; strip < last; ++strip) {
      if (inner && request.is_finished(strip)) continue;
      double* const high = panel.high + strip * panel.stride;
      double* const low = panel.low + strip * panel.stride;
      const P shift = P::zero() - pack_of<Isa>(request.origin, strip, !inner);
      const P scale = pack_of<Isa>(request.scale, strip, !inner);
      for (Index step = 0; step < request.steps; ++step) {
        const Index at = step * P::lanes;
        Words<P> z = two_sum(P::load(high + at), shift);
        if (request.has_low_words) z = two_sum(z.high, z.low + P::load(low + at));
        // The factors are joined first, so that a zero weight cancels even a value that would
        // overflow.
        const P factor = rounded(pack_of<Isa>(request.root.high, step, inner) * scale);
        if (request.root.low != nullptr) {
          z = loose_product(z, {factor, pack_of<Isa>(request.root.low, step, inner) * scale});
        } else {
          z = {z.high * factor, z.low * factor};
        }
        store_words(z, high + at, low + at);
      }
    }
  });
}

}  // namespace linreg::detail
