// From the rows of one small problem to its frame and its sums. A pack runs down the rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>

#include "linreg/core/fit_status.hpp"
#include "linreg/detail/small/system.hpp"

namespace linreg::detail {

/// `rows(i, j)` is an element of [weight X y], and `rows.load<Isa, Full>(i, j, count)` a pack of
/// them down a column, which is zero past `count`.
template <class Rows>
concept SmallRows = requires(const Rows& rows) {
  { rows.count } -> std::convertible_to<Index>;
  { rows.weighted } -> std::convertible_to<bool>;
  { rows.epsilon } -> std::convertible_to<double>;
  { rows(Index{}, Index{}) } -> std::convertible_to<double>;
};

/// Plain sums take at most this many rows, so that each lane's is short.
constexpr Index most_plain_rows(Index lanes) { return 128 * lanes; }

/// η. It grows with the terms that a lane adds in a row, up to that of the large fits.
constexpr double small_sum_error(Index rows, Index lanes) {
  constexpr double least = 1e-15;
  return least + static_cast<double>(rows) *
                     ((plain_sum_error - least) / static_cast<double>(most_plain_rows(lanes)));
}

/// The origin is the mean of a few rows, from one of them, so that a constant column stays one.
template <class Width>
LINREG_INLINE void guess_small_frame(const SmallRows auto& rows, bool intercept,
                                     const SmallMemory<Width>& memory) {
  const Index last = rows.count - 1;
  memory(Fact::centred) = intercept ? 1 : 0;
  memory(Fact::constant) = 0;
  for_columns(memory.width, 1, memory.width, [&](Index j) LINREG_INLINE_LAMBDA {
    const double anchor = rows(last / 8, j);
    const double others = (rows(3 * last / 8, j) - anchor) +
                          (rows(last - 3 * last / 8, j) - anchor) +
                          (rows(last - last / 8, j) - anchor);
    memory(Line::origin, j) = intercept ? anchor + others / 4 : 0;
    memory(Line::epsilon, j) = rows.epsilon;
  });
}

/// Checks every value, and finds the true means, scales that keep all squares in range, and any
/// constant column that can serve as the intercept. It takes the line of squares for its work.
class CarefulFrame {
 public:
  explicit CarefulFrame(const SmallMemory<Index>& memory) : memory_(memory) {}

  FitStatus measure(const SmallRows auto& rows, bool intercept) {
    const FitStatus status = check(rows);
    if (status != FitStatus::ok) return status;
    const bool enough =
        memory_(Fact::rows) >= static_cast<double>(memory_.width - (intercept ? 1 : 2));
    if (!enough) return memory_(Fact::rows) == 0 ? FitStatus::no_rows : FitStatus::too_few_rows;
    memory_(Line::scale, 0) = power_of_two(-exponent_of(rows(heaviest_, 0)) / 2);
    find_means(rows);
    memory_(Fact::constant) = intercept ? 0 : static_cast<double>(constant_column());
    const bool centred = intercept || memory_(Fact::constant) > 0;
    memory_(Fact::centred) = centred ? 1 : 0;
    for (Index j = 1; j < memory_.width; ++j) {
      // Halves, since a distance can be twice the largest double.
      const double origin = memory_(Line::origin, j);
      const double reach = memory_(Line::square, j) + (centred ? 0 : std::abs(origin) / 2);
      memory_(Line::scale, j) = normalizer(reach > 0 ? reach : origin);
      if (!centred) memory_(Line::origin, j) = 0;
    }
    return FitStatus::ok;
  }

 private:
  FitStatus check(const SmallRows auto& rows) {
    double count = 0;
    double greatest = 0;
    for (Index j = 1; j < memory_.width; ++j) memory_(Line::epsilon, j) = double_epsilon;
    memory_(Fact::rows) = 0;
    for (Index i = 0; i < rows.count; ++i) {
      const double weight = rows(i, 0);
      bool finite = is_finite(weight);
      for (Index j = 1; j < memory_.width; ++j) finite &= is_finite(rows(i, j));
      if (!finite) return FitStatus::not_finite;
      if (weight < 0) return FitStatus::negative_weight;
      if (weight == 0) continue;
      ++count;
      if (weight > greatest) heaviest_ = i;
      greatest = std::max(greatest, weight);
      for (Index j = 1; j < memory_.width && rows.epsilon > double_epsilon; ++j) {
        if (!is_exact_integer(rows(i, j), rows.epsilon)) memory_(Line::epsilon, j) = rows.epsilon;
      }
    }
    memory_(Fact::rows) = count;
    return FitStatus::ok;
  }

  /// From the heaviest row. Each column's greatest half distance from that goes to the squares.
  void find_means(const SmallRows auto& rows) const {
    const double unit = 1 / rows(heaviest_, 0);
    const double share = 1 / memory_(Fact::rows);  // so that no sum overflows
    for (Index j = 1; j < memory_.width; ++j) {
      memory_(Line::origin, j) = rows(heaviest_, j);
      memory_(Line::square, j) = memory_(Line::noise, j) = 0;
    }
    double total = 0;
    for (Index i = 0; i < rows.count; ++i) {
      const double weight = rounded(rows(i, 0) * unit);
      if (weight == 0) continue;
      total += weight * share;
      const double root = rows.weighted ? std::sqrt(weight) : 1;
      for (Index j = 1; j < memory_.width; ++j) {
        const double half = rounded(rows(i, j) / 2) - rounded(memory_(Line::origin, j) / 2);
        memory_(Line::noise, j) += rounded(weight * share) * half;
        memory_(Line::square, j) = std::max(memory_(Line::square, j), root * std::abs(half));
      }
    }
    for (Index j = 1; j < memory_.width; ++j) {
      const double half = memory_(Line::noise, j) / total;
      memory_(Line::origin, j) = rounded(memory_(Line::origin, j) + half) + half;
    }
  }

  Index constant_column() const {
    for (Index j = 1; j + 1 < memory_.width; ++j) {
      const double mean = memory_(Line::origin, j);
      if (mean != 0 && is_constant(memory_(Line::square, j), mean, memory_(Line::epsilon, j)))
        return j;
    }
    return 0;
  }

  SmallMemory<Index> memory_;
  Index heaviest_ = 0;
};

/// (x − origin) · scale. It is 0 without weight, since the scale may take such a row out of range.
template <class Isa>
LINREG_INLINE Words<Pack<Isa>> shifted_words(const Pack<Isa>& x, const Pack<Isa>& weight,
                                             const Pack<Isa>& origin, const Pack<Isa>& scale) {
  using P = Pack<Isa>;
  return two_sum(where_less(P::zero(), weight, x, origin) * scale, P::zero() - origin * scale);
}

/// The upper triangle of Σ w·z·zᵀ, for z = ([1 X y] − origin) · scale.
template <class Isa, bool Precise, SmallRows Rows, class Width>
class SmallSums {
 public:
  LINREG_INLINE SmallSums(const Rows& rows, const SmallMemory<Width>& memory)
      : rows_(rows), memory_(memory) {}

  LINREG_INLINE void write() const {
    if constexpr (!Precise) memory_(Fact::sum_error) = small_sum_error(rows_.count, Isa::lanes);
    write_total();
    const Index width = memory_.width;
    for_columns(memory_.width, 0, width, [&](Index i) LINREG_INLINE_LAMBDA {
      const Index first = std::max<Index>(i, 1);
      // A few at a time, whose sums hide each other's latency.
      constexpr Index most = Precise ? 2 : 5;
      for_columns(memory_.width, 0, ceil_div(width - first, most),
                  [&](Index run) LINREG_INLINE_LAMBDA {
                    write_up_to<most>(i, first + run * most, width - first - run * most);
                  });
    });
  }

 private:
  using P = Pack<Isa>;
  using N = Numbers<Isa, Precise>;
  using Value = typename N::Value;

  template <bool Full>
  LINREG_INLINE P weights(Index row, Index count) const {
    if (!rows_.weighted) return Full ? P::all(1) : P::all(1).first(count);
    const P given = rows_.template load<Isa, Full>(row, 0, count);
    if constexpr (!Precise) return given;
    const P root = P::all(memory_(Line::scale, 0));
    return rounded(given * root) * root;
  }

  template <bool Full>
  LINREG_INLINE Value shifted(Index row, Index j, Index count, const P& weight) const {
    const P x = rows_.template load<Isa, Full>(row, j, count);
    const P origin = P::all(memory_(Line::origin, j));
    if constexpr (Precise) {
      return shifted_words(x, weight, origin, P::all(memory_(Line::scale, j)));
    } else {
      return x - origin;
    }
  }

  LINREG_INLINE void store(Index i, Index j, const Value& sum) const {
    const DoubleWord total = sum_lanes(sum);
    memory_.high(i, j) = total.high;
    if constexpr (Precise) memory_.low(i, j) = total.low;
  }

  /// Plain sums count the rows too. A negative weight spoils their total.
  LINREG_INLINE void write_total() const {
    if (!Precise && !rows_.weighted) {
      memory_.high(0, 0) = memory_(Fact::rows) = static_cast<double>(rows_.count);
      return;
    }
    Value total = N::of(P::zero());
    P positive = P::zero();
    for_packs<Isa>(rows_.count, [&]<bool Full>(Index row, Index count) LINREG_INLINE_LAMBDA {
      const P weight = weights<Full>(row, count);
      positive = positive + where_less(P::zero(), weight, P::all(1), P::zero());
      total = plus_product(
          total, N::of(P::all(1)),
          N::of(where_less(weight, P::zero(), P::all(square_range * square_range), weight)));
    });
    store(0, 0, total);
    if constexpr (!Precise) memory_(Fact::rows) = sum_lanes(positive);
  }

  template <Index Count>
  LINREG_INLINE void write_up_to(Index i, Index first, Index left) const {
    if constexpr (Count > 1) {
      if (left < Count) return write_up_to<Count - 1>(i, first, left);
    }
    Value sums[Count];
    LINREG_UNROLL
    for (Index k = 0; k < Count; ++k) sums[k] = N::of(P::zero());
    for_packs<Isa>(rows_.count, [&]<bool Full>(Index row, Index count) LINREG_INLINE_LAMBDA {
      const P weight = weights<Full>(row, count);
      const Value own =
          i == 0 ? N::of(weight) : times(N::of(weight), shifted<Full>(row, i, count, weight));
      LINREG_UNROLL
      for (Index k = 0; k < Count; ++k)
        sums[k] = plus_product(sums[k], own, shifted<Full>(row, first + k, count, weight));
    });
    LINREG_UNROLL
    for (Index k = 0; k < Count; ++k) store(i, first + k, sums[k]);
  }

  const Rows& rows_;
  SmallMemory<Width> memory_;
};

template <class Isa, bool Precise, class Rows, class Width>
LINREG_INLINE void write_sums(const Rows& rows, const SmallMemory<Width>& memory) {
  SmallSums<Isa, Precise, Rows, Width>(rows, memory).write();
}

/// `write_sums`, for `dispatch`.
template <class Rows, bool Precise>
struct SumsKernel {
  const Rows& rows;
  SmallMemory<Index> lane;

  template <class Isa>
  LINREG_INLINE void operator()() const {
    write_sums<Isa, Precise>(rows, lane);
  }
};

}  // namespace linreg::detail
