// Adding to MomentSums in double words: a row, other sums, or the passage of time.
//
// Before an addition, the scales are changed if the result would leave their range, and the origin
// goes to the heavier party, whose data is then not swamped. Afterwards it follows the mean.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <utility>

#include "linreg/detail/data/with_dataset.hpp"
#include "linreg/detail/kernels/subtract_rows.hpp"
#include "linreg/detail/moments/measure.hpp"

namespace linreg::detail {

/// Stands for the binary exponent of zero.
inline constexpr int no_exponent = -10'000;

inline int exponent_or_none(double x) { return x == 0 ? no_exponent : exponent_of(x); }

/// The exponent of the norm of column j about its origin, in the caller's units.
inline int norm_exponent(const MomentSums& sums, Index j) {
  if (sums.at(j, j) <= 0) return no_exponent;
  return exponent_of(sums.at(j, j)) / 2 - exponent_of(sums.frame().root_scale) -
         exponent_of(sums.frame().scale[j]);
}

/// The exponent of a − b, which may itself overflow.
inline int distance_exponent(double a, double b) {
  return exponent_or_none(rounded(a / 2) - rounded(b / 2));
}

/// Sums that grow, with the room that they need to do so without allocating.
class Accumulator {
 public:
  explicit Accumulator(MomentSums sums)
      : sums_(std::move(sums)), values_(sums_.width()), row_(2, sums_.width(), true) {}

  const MomentSums& sums() const { return sums_; }

  void merge(MomentSums other) {
    if (other.weights_.rows == 0) return;
    if (norm_exponent(other, 0) > norm_exponent(sums_, 0)) std::swap(sums_, other);
    if (other.weights_.rows > 0) {
      const int root = norm_exponent(other, 0);
      make_room([&](Index j) {
        return std::max(norm_exponent(other, j),
                        root + distance_exponent(other.frame_.origin[j], sums_.frame_.origin[j]));
      });
      other.adopt_frame(sums_.frame_);
      sums_.products_.add_upper(other.products_, best_instruction_set());
      follow_mean();
    }
    sums_.weights_ += other.weights_;
    for (Index j = 0; j < sums_.width(); ++j) coarsen(j, other.epsilons_[j]);
    sums_.weighted_ = sums_.weighted_ || other.weighted_;
    sums_.decayed_ = sums_.decayed_ || other.decayed_;
  }

  /// Any number of rows. The weights have no data if there are none. If a row is bad, none is
  /// added.
  template <std::floating_point X, std::floating_point Y, std::floating_point W>
  void add(const View<X>& x, const View<Y>& y, const View<W>& weights) {
    const bool weighted = weights.data != nullptr;
    if (x.rows > 1) {
      const StoredColumns<W> w(weights, "weights");
      merge(measure({StoredColumns<X>(x, "X"), StoredColumns<Y>(y, "y"), weighted ? &w : nullptr},
                    default_execution()));
    } else if (x.rows == 1) {
      check_finite(x, "X");
      check_finite(y, "y");
      const W weight = weighted ? weights(0) : 1;
      check_weight(static_cast<double>(weight), 0);
      if (weight == 0) return;
      row_.set(0, 0, to_double_word(weight));
      for (Index j = 0; j < x.cols; ++j) {
        row_.set(0, 1 + j, to_double_word(x(0, j)));
        coarsen(1 + j, epsilon_of(x(0, j)));
      }
      for (Index k = 0; k < y.cols; ++k) row_.set(0, 1 + x.cols + k, to_double_word(y(0, k)));
      add_held_row();
      sums_.weighted_ = sums_.weighted_ || weighted;
    }
  }

  /// Multiplies every weight by `factor`, in (0, 1].
  void decay(double factor) {
    if (factor == 1 || sums_.weights_.rows == 0) return;
    // Powers of four go into the scale, so that no product underflows.
    const int root = exponent_of(factor) / 2;
    const double rest = scaled(scaled(factor, power_of_two(-root)), power_of_two(-root));
    for (Index i = 0; i < sums_.width(); ++i) {
      for (Index j = i; j < sums_.width(); ++j)
        sums_.products_.set(i, j, sums_.at<DoubleWord>(i, j) * rest);
    }
    // The clamp acts only below a total weight of 1e-540, which any new row swamps.
    constexpr int highest = 900;
    sums_.frame_.root_scale =
        power_of_two(std::min(exponent_of(sums_.frame_.root_scale) - root, highest));
    make_room([](Index) { return no_exponent; });
    sums_.decayed_ = true;
  }

 private:
  void coarsen(Index j, double epsilon) {
    sums_.epsilons_[j] = std::max(sums_.epsilons_[j], epsilon);
  }

  /// Rescales, if need be, to hold also columns whose norms have the exponents `incoming(j)`.
  void make_room(const std::invocable<Index> auto& incoming) {
    constexpr int slack = 60;          // scales stay as they are while norms are this near to 1
    constexpr int finest_share = 200;  // no variation this far below a column's origin can matter
    constexpr double faded = 1e-250;   // a square whose low word would be subnormal
    const Frame& frame = sums_.frame_;
    const auto adjusted = [](double scale, int exponent) {
      const bool fits =
          exponent < no_exponent / 2 || std::abs(exponent + exponent_of(scale)) <= slack;
      return fits ? scale : power_of_two(-exponent);
    };
    const int root = std::max(norm_exponent(sums_, 0), incoming(0));
    for (Index j = 1; j < sums_.width(); ++j) {
      const int floor = root + exponent_or_none(frame.origin[j]) - finest_share;
      const int varying = std::max(norm_exponent(sums_, j), incoming(j));
      const int norm = varying < no_exponent / 2 ? floor + finest_share : std::max(varying, floor);
      values_[j] = adjusted(frame.scale[j], norm - root);
    }
    sums_.rescale(adjusted(frame.root_scale, root), [&](Index j) { return values_[j]; });
    // Forgotten past the smallest scale: better nothing than a few bits.
    for (Index j = 1; j < sums_.width(); ++j) {
      if (sums_.at(j, j) > 0 && sums_.at(j, j) < faded) sums_.clear_column(j);
    }
  }

  void follow_mean() {
    bool moved = false;
    for (Index j = 0; j < sums_.width(); ++j) {
      const bool far = j > 0 && sums_.at(j, j) > most_inflation / 2 * sums_.centred(j, j);
      values_[j] = far ? sums_.mean(j) : sums_.frame_.origin[j];
      moved = moved || values_[j] != sums_.frame_.origin[j];
    }
    if (moved) sums_.move_origin<DoubleWord>(values_.data());
  }

  void add_held_row() {
    const WordPointer<double> z = row_.row(0);
    const DoubleWord weight = z.get<DoubleWord>(0);
    const int root = exponent_of(weight.high) / 2;
    const int own_root = norm_exponent(sums_, 0);
    Frame& frame = sums_.frame_;
    z.set(0, DoubleWord(0));
    if (sums_.weights_.rows == 0) std::copy_n(z.high, sums_.width(), frame.origin.data());
    make_room([&](Index j) {
      return j == 0 ? root
                    : std::min(root, own_root) + distance_exponent(z.high[j], frame.origin[j]);
    });
    if (root > own_root) sums_.move_origin<DoubleWord>(z.high);

    z.set(0, DoubleWord(1));
    for (Index j = 1; j < sums_.width(); ++j) {
      const DoubleWord x = scaled(z.get<DoubleWord>(j), frame.scale[j]);
      z.set(j, DoubleWord(two_sum(x.high, -scaled(frame.origin[j], frame.scale[j]))) + x.low);
    }
    const DoubleWord negated = scaled(scaled(weight, -frame.root_scale), frame.root_scale);
    const WordPointer<double> factors = row_.row(1);
    for (Index i = 0; i < sums_.width(); ++i) factors.set(i, z.get<DoubleWord>(i) * negated);
    for (Index i = 0; i < sums_.width(); ++i) {
      subtract_rows<DoubleWord>(best_instruction_set(), sums_.products_.row(i),
                                {factors + i, z, 0, 1}, i, sums_.width());
    }
    follow_mean();
    sums_.weights_ += {1, weight.high == 1 ? 0 : std::log(weight.high)};
  }

  MomentSums sums_;
  Buffer<> values_;  ///< a number for each column
  WordMatrix row_;   ///< the row to add, as [weight X y], and a scratch row
};

inline MomentSums empty_sums(Index columns, Index targets) {
  check_at_least(columns, 1, "columns");
  check_at_least(targets, 1, "targets");
  check_dense_width(std::max(columns, targets));
  return {columns, targets};
}

/// A vector may be one row or one column, whichever has the right width.
template <DenseData Data>
View<ScalarOf<Data>> with_columns(const View<ScalarOf<Data>>& x, Index cols, const char* name) {
  if (VectorData<Data> && x.cols != cols && x.rows == cols) return x.transposed();
  check_columns(x.cols, name, cols);
  return x;
}

/// Those of a `Moments`.
const MomentSums& sums_of(const auto& moments) { return Access::state(moments).sums(); }

}  // namespace linreg::detail
