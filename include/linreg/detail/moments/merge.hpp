// Adding to MomentSums in double words: a row, other sums, or the passage of time.
//
// Before an addition, the scales are changed if the result would leave their range, and the origin
// goes to the heavier party, whose data is then not swamped. Afterwards it follows the mean.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "linreg/detail/kernels/subtract_rows.hpp"
#include "linreg/detail/moments/moment_sums.hpp"

namespace linreg::detail {

/// Stands for the binary exponent of zero.
inline constexpr int no_exponent = -10'000;

/// Multiplying by two to this power leaves zero.
inline constexpr int vanishing_exponent = -2000;

inline int exponent_or_none(double x) { return x == 0 ? no_exponent : exponent_of(x); }

/// The exponent of the norm of column j about its origin, in the caller's units.
inline int norm_exponent(const MomentSums& sums, Index j) {
  if (sums.at(j, j) <= 0) return no_exponent;
  return exponent_of(sums.at(j, j)) / 2 - exponent_of(sums.frame.root_scale) -
         exponent_of(sums.frame.scale[j]);
}

/// The exponent of a − b, which may itself overflow.
inline int distance_exponent(double a, double b) {
  return exponent_or_none(rounded(a / 2) - rounded(b / 2));
}

inline void multiply_column(MomentSums& sums, Index j, int exponent) {
  // Two steps reach across the whole range of a double.
  for (const double factor : {power_of_two(exponent / 2), power_of_two(exponent - exponent / 2)}) {
    for (Index k = 0; k < sums.width(); ++k) {
      const DoubleWord product = scaled(sums.at<DoubleWord>(j, k), factor);
      sums.products.set(std::min(j, k), std::max(j, k), k == j ? scaled(product, factor) : product);
    }
  }
}

/// Gives the sums the scales `root_scale` and `scale(j)`.
void rescale(MomentSums& sums, double root_scale, const auto& scale) {
  Frame& frame = sums.frame;
  const int root_change = exponent_of(root_scale) - exponent_of(frame.root_scale);
  frame.root_scale = root_scale;
  for (Index j = 0; j < sums.width(); ++j) {
    const double wanted = j == 0 ? 1 : scale(j);
    const int change = root_change + exponent_of(wanted) - exponent_of(frame.scale[j]);
    frame.scale[j] = wanted;
    if (change != 0) multiply_column(sums, j, change);
  }
}

/// Rescales, if need be, to hold also columns whose norms have the exponents `incoming(j)`.
void make_room(MomentSums& sums, Buffer<>& scales, const auto& incoming) {
  constexpr int slack = 60;          // scales stay as they are while norms are this near to 1
  constexpr int finest_share = 200;  // no variation this far below a column's origin can matter
  const Frame& frame = sums.frame;
  const auto adjusted = [](double scale, int exponent) {
    const bool fits =
        exponent < no_exponent / 2 || std::abs(exponent + exponent_of(scale)) <= slack;
    return fits ? scale : power_of_two(-exponent);
  };
  const int root = std::max(norm_exponent(sums, 0), incoming(0));
  for (Index j = 1; j < sums.width(); ++j) {
    const int floor = root + exponent_or_none(frame.origin[j]) - finest_share;
    const int varying = std::max(norm_exponent(sums, j), incoming(j));
    const int norm = varying < no_exponent / 2 ? floor + finest_share : std::max(varying, floor);
    scales[j] = adjusted(frame.scale[j], norm - root);
  }
  rescale(sums, adjusted(frame.root_scale, root), [&](Index j) { return scales[j]; });
  // Forgotten past the smallest scale: better nothing than the few bits of a subnormal.
  for (Index j = 1; j < sums.width(); ++j) {
    if (sums.at(j, j) > 0 && sums.at(j, j) < 1e-250) multiply_column(sums, j, vanishing_exponent);
  }
}

inline void follow_mean(MomentSums& sums, Buffer<>& origin) {
  bool moved = false;
  for (Index j = 0; j < sums.width(); ++j) {
    const bool far = j > 0 && sums.at(j, j) > most_inflation / 2 * sums.centred(j, j);
    origin[j] = far ? sums.mean(j) : sums.frame.origin[j];
    moved = moved || origin[j] != sums.frame.origin[j];
  }
  if (moved) sums.move_origin<DoubleWord>(origin.data());
}

/// Room for the additions below, so that they need not allocate.
struct MergeSpace {
  explicit MergeSpace(Index width) : values(width), row(2, width, true) {}
  Buffer<> values;
  WordMatrix row;  ///< the row to add, as [weight X y], and a scratch row
};

/// Re-expresses `other` in the frame of `sums`.
inline void adopt_frame(MomentSums& other, const MomentSums& sums) {
  rescale(other, sums.frame.root_scale, [&](Index j) { return sums.frame.scale[j]; });
  other.move_origin<DoubleWord>(sums.frame.origin.data());
}

/// `sums` less a part of its own rows, which is in the same frame.
inline MomentSums without(MomentSums sums, const MomentSums& part) {
  Buffer<> squares(sums.width());
  for (Index i = 0; i < sums.width(); ++i) {
    squares[i] = sums.at(i, i);
    for (Index j = i; j < sums.width(); ++j)
      sums.products.set(i, j, sums.at<DoubleWord>(i, j) - part.at<DoubleWord>(i, j));
  }
  sums.weights += {-part.weights.rows, -part.weights.log_sum};
  // A column that varied only in those rows is left with their rounding error.
  for (Index j = 1; j < sums.width(); ++j) {
    if (sums.centred<DoubleWord>(j, j).high > 1e-27 * squares[j]) continue;
    sums.frame.origin[j] = sums.mean(j);
    multiply_column(sums, j, vanishing_exponent);
  }
  return sums;
}

inline void merge(MomentSums& sums, MomentSums other, MergeSpace& space) {
  if (other.weights.rows == 0) return;
  if (norm_exponent(other, 0) > norm_exponent(sums, 0)) std::swap(sums, other);
  if (other.weights.rows > 0) {
    const int root = norm_exponent(other, 0);
    make_room(sums, space.values, [&](Index j) {
      return std::max(norm_exponent(other, j),
                      root + distance_exponent(other.frame.origin[j], sums.frame.origin[j]));
    });
    adopt_frame(other, sums);
    sums.products.add_upper(other.products, best_instruction_set());
    follow_mean(sums, space.values);
  }
  sums.weights += other.weights;
  for (Index j = 0; j < sums.width(); ++j)
    sums.epsilon[j] = std::max(sums.epsilon[j], other.epsilon[j]);
  sums.weighted = sums.weighted || other.weighted;
  sums.decayed = sums.decayed || other.decayed;
}

/// Adds `space.row`, which must be finite with a positive weight, or with `sign` −1 takes it out.
inline void add_row(MomentSums& sums, MergeSpace& space, double sign = 1) {
  const WordPointer<double> z = space.row.row(0);
  const DoubleWord weight = z.get<DoubleWord>(0);
  const int root = exponent_of(weight.high) / 2;
  const int own_root = norm_exponent(sums, 0);
  Frame& frame = sums.frame;
  z.set(0, DoubleWord(0));
  if (sums.weights.rows == 0) std::copy_n(z.high, sums.width(), frame.origin.data());
  make_room(sums, space.values, [&](Index j) {
    return j == 0 ? root : std::min(root, own_root) + distance_exponent(z.high[j], frame.origin[j]);
  });
  if (sign > 0 && root > own_root) sums.move_origin<DoubleWord>(z.high);

  z.set(0, DoubleWord(1));
  for (Index j = 1; j < sums.width(); ++j) {
    const DoubleWord x = scaled(z.get<DoubleWord>(j), frame.scale[j]);
    z.set(j, DoubleWord(two_sum(x.high, -scaled(frame.origin[j], frame.scale[j]))) + x.low);
  }
  const DoubleWord negated = scaled(scaled(weight, -sign * frame.root_scale), frame.root_scale);
  const WordPointer<double> factors = space.row.row(1);
  for (Index i = 0; i < sums.width(); ++i) factors.set(i, z.get<DoubleWord>(i) * negated);
  for (Index i = 0; i < sums.width(); ++i) {
    subtract_rows<DoubleWord>(best_instruction_set(), sums.products.row(i), {factors + i, z, 0, 1},
                              i, sums.width());
  }
  follow_mean(sums, space.values);
  sums.weights += {sign, weight.high == 1 ? 0 : sign * std::log(weight.high)};
}

/// Multiplies every weight by `factor`, in (0, 1].
inline void decay(MomentSums& sums, double factor, MergeSpace& space) {
  if (factor == 1 || sums.weights.rows == 0) return;
  // Powers of four go into the scale, so that no product underflows.
  const int root = exponent_of(factor) / 2;
  const double rest = scaled(scaled(factor, power_of_two(-root)), power_of_two(-root));
  for (Index i = 0; i < sums.width(); ++i) {
    for (Index j = i; j < sums.width(); ++j)
      sums.products.set(i, j, sums.at<DoubleWord>(i, j) * rest);
  }
  // The clamp acts only below a total weight of 1e-540, which any new row swamps.
  constexpr int highest = 900;
  sums.frame.root_scale =
      power_of_two(std::min(exponent_of(sums.frame.root_scale) - root, highest));
  make_room(sums, space.values, [](Index) { return no_exponent; });
  sums.decayed = true;
}

}  // namespace linreg::detail
