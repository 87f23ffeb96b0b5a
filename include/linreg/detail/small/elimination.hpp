// The elimination of least_squares/elimination.hpp for small problems, with no branch on their
// numbers, so that each lane of a pack can hold its own. The upper triangle becomes D·Lᵀ, and the
// lower one L⁻¹.
//
// In plain doubles it keeps every column, and its doubt is the bound of docs/error_bound.md. In
// double words it drops columns by the rule of docs/accuracy.md.
#pragma once

#include <cmath>

#include "linreg/core/fit_status.hpp"
#include "linreg/detail/small/system.hpp"

namespace linreg::detail {

template <class Isa, bool Precise, class Width>
class SmallElimination {
 public:
  LINREG_INLINE explicit SmallElimination(const SmallMemory<Width>& memory)
      : memory_{memory.data, memory.width, Isa::lanes} {}

  /// From the sums and the frame to the solution.
  LINREG_INLINE void solve() const {
    each(0, width(),
         [&](Index j) LINREG_INLINE_LAMBDA { set(Line::square, j, leading(get(j, j))); });
    if constexpr (Precise) measure_noise();
    each(0, y(), [&](Index j) LINREG_INLINE_LAMBDA { eliminate(j); });
    P rank = P::zero();
    each(0, y(), [&](Index j) LINREG_INLINE_LAMBDA {
      P inverse = get(Line::reciprocal, j);
      rank = rank + is_positive(inverse);
      each(j + 1, y(), [&](Index i) LINREG_INLINE_LAMBDA {
        inverse = multiply_add(leading(get(i, j)) * leading(get(i, j)), get(Line::reciprocal, i),
                               inverse);
      });
      set(Line::inverse, j, inverse);
    });
    rank.store(&memory_(Fact::rank));
    write_solution();
    (Precise ? precise_doubt() : plain_doubt()).store(&memory_(Fact::doubt));
  }

  /// After `solve`.
  LINREG_INLINE void write_errors() const {
    const P sd = scaled_sd();
    P at_zero = P::zero();
    each(0, y(), [&](Index i) LINREG_INLINE_LAMBDA {
      const P product = product_with_zero(i);
      at_zero = multiply_add(product * product, get(Line::reciprocal, i), at_zero);
    });
    set(Line::error, 0, square_root(at_zero) * sd / get(Line::scale, y()));
    each(1, y(), [&](Index j) LINREG_INLINE_LAMBDA {
      set(Line::error, j,
          square_root(get(Line::inverse, j)) * sd * (get(Line::scale, j) / get(Line::scale, y())));
    });
  }

 private:
  using P = Pack<Isa>;
  using N = Numbers<Isa, Precise>;
  using Value = typename N::Value;

  LINREG_INLINE Index width() const { return memory_.width; }
  LINREG_INLINE Index y() const { return width() - 1; }
  LINREG_INLINE void each(Index first, Index last, const auto& body) const {
    for_columns(memory_.width, first, last, body);
  }

  /// Plain sums are never scaled.
  LINREG_INLINE P get(Line line, Index j) const {
    return !Precise && line == Line::scale ? P::all(1) : P::load(&memory_(line, j));
  }
  LINREG_INLINE P get(Fact fact) const { return P::load(&memory_(fact)); }
  LINREG_INLINE void set(Line line, Index j, const P& x) const { x.store(&memory_(line, j)); }
  LINREG_INLINE Value get(Index i, Index j) const {
    if constexpr (Precise) {
      return {P::load(&memory_.high(i, j)), P::load(&memory_.low(i, j))};
    } else {
      return P::load(&memory_.high(i, j));
    }
  }
  LINREG_INLINE void set(Index i, Index j, const Value& x) const {
    leading(x).store(&memory_.high(i, j));
    if constexpr (Precise) x.low.store(&memory_.low(i, j));
  }

  LINREG_INLINE static P is_positive(const P& x) {
    return where_less(P::zero(), x, P::all(1), P::zero());
  }
  LINREG_INLINE static P square(const P& x) { return x * x; }
  LINREG_INLINE P scaled_origin(Index j) const {
    return get(Line::origin, j) * get(Line::scale, j);
  }

  /// As `PreparedSums` does.
  LINREG_INLINE void measure_noise() const {
    const P total = get(Line::square, 0);
    const P share = get(Fact::centred) / total;
    set(Line::noise, 0, P::zero());
    each(1, y(), [&](Index j) LINREG_INLINE_LAMBDA {
      const P offset = leading(get(0, j)) * share;
      const P centred = larger(get(Line::square, j) - offset * leading(get(0, j)), P::zero());
      const P size = square_root(centred + total * square(scaled_origin(j) + offset));
      set(Line::noise, j,
          P::all(roundings) * get(Line::epsilon, j) * size +
              P::all(resolvable_norm) * square_root(centred));
    });
  }

  /// 1 in each lane where column j is a pivot.
  LINREG_INLINE P is_pivot(Index j) const {
    if (j == 0) return get(Fact::centred);
    if constexpr (!Precise) return P::all(1);
    P noise = get(Line::noise, j);
    each(0, j, [&](Index k) LINREG_INLINE_LAMBDA {
      noise = multiply_add(absolute(leading(get(j, k))), get(Line::noise, k), noise);
    });
    return is_positive(leading(get(j, j)) - noise * noise);
  }

  LINREG_INLINE void eliminate(Index j) const {
    const Value factor = negated_reciprocal(get(j, j), is_pivot(j));
    set(Line::reciprocal, j, P::zero() - leading(factor));
    each(j + 1, width(), [&](Index i) LINREG_INLINE_LAMBDA {
      const Value multiplier = times(get(j, i), factor);
      const auto update = [&](Index k) LINREG_INLINE_LAMBDA {
        set(i, k, plus_product(get(i, k), multiplier, get(j, k)));
      };
      each(i, width(), update);
      each(0, j, update);
      set(i, j, multiplier);
    });
  }

  /// Row i of L⁻¹ times the row of [1 X] where X is 0.
  LINREG_INLINE P product_with_zero(Index i) const {
    if (i == 0) return P::all(1);
    Value sum = plus_product(get(i, 0), N::of(P::all(-1)), N::of(scaled_origin(i)));
    each(1, i, [&](Index k) LINREG_INLINE_LAMBDA {
      sum = plus_product(sum, get(i, k), N::of(P::zero() - scaled_origin(k)));
    });
    return leading(sum);
  }

  /// ‖c‖², for the target's coefficients c.
  LINREG_INLINE P exposure() const {
    P sum = get(Line::square, y());
    each(0, y(), [&](Index j) LINREG_INLINE_LAMBDA {
      sum = multiply_add(square(leading(get(y(), j))), get(Line::square, j), sum);
    });
    return sum;
  }

  /// With no degrees of freedom, it means nothing.
  LINREG_INLINE P scaled_sd() const {
    P residual = leading(get(y(), y()));
    if constexpr (Precise)
      residual = where_less(P::all(exact_fit) * exposure(), residual, residual, P::zero());
    return square_root(absolute(residual) / larger(get(Fact::rows) - get(Fact::rank), P::all(1)));
  }

  LINREG_INLINE void write_solution() const {
    const P unit = P::all(-1) / get(Line::scale, y());
    set(Line::solution, 0, product_with_zero(y()) * unit);
    each(1, y(), [&](Index j) LINREG_INLINE_LAMBDA {
      set(Line::solution, j, leading(get(y(), j)) * rounded(get(Line::scale, j) * unit));
    });
    set(Line::solution, y(), multiply_add(leading(get(y(), 0)), unit, get(Line::origin, y())));
    set(Line::error, y(), rounded(scaled_sd() / get(Line::scale, 0)) * absolute(unit));
  }

  /// Above 1 where a column was kept so narrowly that sums which rows have left cannot vouch for
  /// it.
  LINREG_INLINE P precise_doubt() const {
    constexpr double most_inflation_factor = 1e24;
    P sum = P::zero();
    each(1, y(), [&](Index j) LINREG_INLINE_LAMBDA {
      sum = multiply_add(get(Line::inverse, j), get(Line::square, j), sum);
    });
    return sum * P::all(1 / most_inflation_factor);
  }

  /// The sum of the squared shares that the error bounds take of the promise, and of the like for
  /// the range of the sums and for the rule on redundancy. Any NaN or infinity passes into it.
  LINREG_INLINE P plain_doubt() const {
    const P total = get(Line::square, 0);
    const P share = get(Line::reciprocal, 0);
    const auto centred = [&](Index j) LINREG_INLINE_LAMBDA {
      return get(Line::square, j) - square(leading(get(0, j))) * share;
    };
    P norm = P::all(2) + get(Line::inverse, 0) * total - get(Fact::centred);
    P largest_inflation = P::all(1);
    P size = centred(y());  // S², times the total weight
    P extremes = total + get(Line::square, y());
    P noise = P::zero();
    P negative = is_positive(P::zero() - leading(get(y(), y())));
    each(1, y(), [&](Index j) LINREG_INLINE_LAMBDA {
      const P inflation = get(Line::inverse, j) * get(Line::square, j);
      norm = norm + inflation - P::all(1);
      largest_inflation = larger(largest_inflation, inflation);
      size = larger(size, square(leading(get(y(), j))) * centred(j));
      extremes = extremes + get(Line::square, j) + get(Line::inverse, j);
      noise = multiply_add(
          multiply_add(get(Line::inverse, j) * total, square(get(Line::origin, j)), inflation),
          square(get(Line::epsilon, j)), noise);
      negative = negative + is_positive(P::zero() - get(Line::reciprocal, j));
    });

    const P error = get(Fact::sum_error) * exposure();
    const P in_equations = error * get(Fact::sum_error) *
                           P::all(1 / (fit_promise.coefficients * fit_promise.coefficients));
    const P intercept_size = larger(square(get(Line::solution, 0)) * total, centred(y()));
    const P of_slopes = in_equations / size * largest_inflation * norm;
    const P of_intercept = in_equations / intercept_size * (intercept_norm_squared() * total);
    const P of_residual =
        (error * P::all(1 / fit_promise.residual_sum) + P::all(1 / square_range)) /
        leading(get(y(), y()));
    // By Cauchy and Schwarz, no residual is then within the noise that the rule allows.
    const P of_rank = noise * P::all(4 * roundings * roundings * static_cast<double>(width()));
    return absolute(of_slopes) + absolute(of_intercept) + absolute(of_residual) +
           absolute(of_rank) + absolute(extremes) * P::all(1 / square_range) + negative + negative;
  }

  /// ‖Ĝ⁻¹m‖², for the row m where X is 0. It takes the line of noise for its work.
  LINREG_INLINE P intercept_norm_squared() const {
    each(0, y(), [&](Index i) LINREG_INLINE_LAMBDA {
      set(Line::noise, i, product_with_zero(i) * get(Line::reciprocal, i));
    });
    P sum = P::zero();
    each(0, y(), [&](Index j) LINREG_INLINE_LAMBDA {
      P element = get(Line::noise, j);
      each(j + 1, y(), [&](Index i) LINREG_INLINE_LAMBDA {
        element = multiply_add(leading(get(i, j)), get(Line::noise, i), element);
      });
      sum = multiply_add(element * element, get(Line::square, j), sum);
    });
    return sum;
  }

  SmallMemory<Width> memory_;
};

/// Whether plain doubles gave a problem an answer that stands.
template <class Width>
LINREG_INLINE bool is_beyond_doubt(const SmallMemory<Width>& memory) {
  return is_finite(memory(Fact::doubt)) && memory(Fact::doubt) <= 1 &&
         memory(Fact::rows) > memory(Fact::rank);
}

/// After double words: marks what does not exist with NaN, and gives a constant column that served
/// as the intercept its coefficient.
LINREG_INLINE FitStatus finish_precisely(const SmallMemory<Index>& memory) {
  const Index y = memory.width - 1;
  const bool is_ordinary =
      memory(Fact::rank) == static_cast<double>(y) && memory(Fact::rows) > memory(Fact::rank);
  if (is_ordinary) return FitStatus::ok;
  const auto constant = static_cast<Index>(memory(Fact::constant));
  FitStatus status = FitStatus::ok;
  for (Index j = 1; j < y; ++j) {
    if (memory(Line::reciprocal, j) != 0 || j == constant) continue;
    status = FitStatus::dropped_column;
    memory(Line::solution, j) = 0;
    memory(Line::error, j) = not_a_number;
  }
  if (constant > 0) {
    memory(Line::solution, constant) = memory(Line::solution, 0) / memory(Line::origin, constant);
    memory(Line::error, constant) =
        memory(Line::error, 0) / std::abs(memory(Line::origin, constant));
    memory(Line::solution, 0) = 0;
  }
  for (Index j = 0; j <= y && memory(Fact::rows) <= memory(Fact::rank); ++j)
    memory(Line::error, j) = not_a_number;
  return status;
}

}  // namespace linreg::detail
