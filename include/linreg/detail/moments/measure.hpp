// From data to MomentSums. A frame is guessed from a few rows, and then checked on the result, so
// that only odd data (an outlier among those rows, squares out of range) pays for another pass.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "linreg/detail/data/checks.hpp"
#include "linreg/detail/data/rounding.hpp"
#include "linreg/detail/moments/moment_sums.hpp"

namespace linreg::detail {

/// An origin from rows at even distances. Nothing if their magnitudes call for scaling.
inline std::optional<Frame> guess_frame(const Dataset& data, bool double_word) {
  const Index width = data.width();
  // A few rows do where a poor origin would only cost a short second pass.
  constexpr Index short_pass = 4096;
  constexpr Index many_rows = 32;
  const Index count = std::min(data.rows, double_word || data.rows > short_pass ? many_rows : 4);
  Buffer<256> rows(count * width);
  data.sample(count).read(0, count, rows.data());

  double total = 0;
  Index heaviest = 0;
  for (Index i = 0; i < count * width; i += width) {
    total += rows[i];
    if (rows[i] > rows[heaviest]) heaviest = i;
  }
  std::optional<Frame> frame(width);
  if (total == 0) return frame;
  const double share = 1 / total;
  for (Index j = 1; j < width; ++j) {
    // Starting from one of the values makes the mean of a constant column that very constant.
    const double anchor = rows[heaviest + j];
    double sum = 0;
    for (Index i = 0; i < count * width; i += width) sum += rows[i] * (rows[i + j] - anchor);
    const double mean = anchor + sum * share;
    double deviation = 0;
    for (Index i = 0; i < count * width; i += width)
      deviation += rows[i] * std::abs(rows[i + j] - mean);
    deviation *= share;

    const double size = std::abs(mean) + deviation;
    if (magnitude_bits(size) != 0 && !in_square_range(size * size)) {
      frame.reset();
      break;
    }
    // Double words are fastest where the shift is exact, and no shift at all always is.
    constexpr double near_zero = 3;  // deviations, which keeps within `most_inflation`
    if (double_word && std::abs(mean) < near_zero * deviation) continue;
    // A rare dummy's sampled mean can be many times its true one, and half its deviation.
    constexpr double rare = 0.6;
    if (count == many_rows && std::abs(mean) < rare * deviation) continue;
    // An origin with few bits keeps the sums of short numbers, such as counts, exact.
    constexpr double keeps_four_bits = 0x1p48;
    const double coarse = deviation * keeps_four_bits;
    frame->origin[j] = rounded(mean + coarse) - coarse;
  }
  return frame;
}

/// Sets the scales so that the largest |z| of each column is about 1. Reads all the data, slowly.
inline void fit_scales(const Dataset& data, Frame& frame) {
  check_values(data);
  constexpr double none = -4000;
  Buffer<> largest(data.width(), none);
  data.for_each_row([&](Index, const double* row) {
    if (row[0] == 0) return;
    const int root = exponent_of(row[0]) / 2;
    largest[0] = std::max<double>(largest[0], root);
    for (Index j = 1; j < data.width(); ++j) {
      if (!is_finite(row[j] - frame.origin[j])) frame.origin[j] = 0;
      const double distance = row[j] - frame.origin[j];
      if (distance != 0) largest[j] = std::max<double>(largest[j], root + exponent_of(distance));
    }
  });
  frame.root_scale = largest[0] == none ? 1 : power_of_two(-static_cast<int>(largest[0]));
  for (Index j = 1; j < data.width(); ++j) {
    frame.scale[j] = largest[j] == none ? normalizer(frame.origin[j])
                                        : power_of_two(static_cast<int>(largest[0] - largest[j]));
  }
}

/// Whether the input was finite, and no square overflowed or vanished.
inline bool is_in_range(const MomentSums& sums) {
  if (!in_square_range(sums.at(0, 0))) return false;
  for (Index j = 1; j < sums.width(); ++j) {
    if (in_square_range(sums.at(j, j))) continue;
    // A constant column has only zeros; one whose squares vanished still has other products.
    for (Index k = 0; k < sums.width(); ++k) {
      if (magnitude_bits(sums.at(j, k)) != 0) return false;
    }
  }
  return true;
}

/// The sums in plain doubles, unless the data is out of their range.
inline std::optional<MomentSums> measure_plain(const Dataset& data, Execution execution) {
  std::optional<Frame> frame = guess_frame(data, false);
  std::optional<MomentSums> sums;
  if (frame && !is_in_range(sums.emplace(data, std::move(*frame), false, execution))) sums.reset();
  return sums;
}

/// Plain sums in the form of double words, if every origin proves to be near its mean. Centred,
/// they are then nearly as good as doubles can be.
inline std::optional<MomentSums> measure_roughly(const Dataset& data, Execution execution) {
  std::optional<MomentSums> sums = measure_plain(data, execution);
  if (!sums) return sums;
  for (Index j = 1; j < sums->width(); ++j) {
    if (sums->at(j, j) > most_rough_inflation * sums->centred(j, j)) return std::nullopt;
  }
  sums->widen();
  sums->set_epsilons(column_epsilons(data));
  return sums;
}

/// The sums to about 30 digits. Throws if a value is not finite or a weight is negative.
inline MomentSums measure(const Dataset& data, Execution execution) {
  check_dense_width(data.predictors);
  std::optional<Frame> guess = guess_frame(data, true);
  Frame frame = guess ? std::move(*guess) : Frame(data.width());
  bool fitted = !guess;
  if (fitted) fit_scales(data, frame);

  // Each move gains 32 digits on the origin, so a few suffice unless the means cannot be stored.
  constexpr int most_moves = 3;
  for (int moves = 0;;) {
    MomentSums sums(data, Frame(frame), true, execution);
    if (!fitted && !is_in_range(sums)) {
      fit_scales(data, frame);
      fitted = true;
      continue;
    }
    bool moved = false;
    for (Index j = 1; j < sums.width() && sums.weights().rows > 0; ++j) {
      if (sums.at(j, j) <= most_inflation * sums.centred(j, j)) continue;
      const double mean =
          leading(scaled(sums.offset<DoubleWord>(j), 1 / frame.scale[j]) + frame.origin[j]);
      moved = moved || mean != frame.origin[j];
      frame.origin[j] = mean;
    }
    if (!moved || ++moves > most_moves) {
      sums.set_epsilons(column_epsilons(data));
      return sums;
    }
    if (fitted) fit_scales(data, frame);
  }
}

}  // namespace linreg::detail
