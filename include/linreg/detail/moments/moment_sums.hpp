// The moments of [X y], held as the cross-products of z = √w · ([1 X y] − origin) · scale.
//
// The origin is a double near each mean, and the first row of the products holds the rest of the
// mean, so centring cancels almost nothing and a mean is good to three words. Scales are powers of
// two that keep squares in range.
#pragma once

#include <algorithm>
#include <concepts>
#include <utility>
#include <vector>

#include "linreg/detail/data/rounding.hpp"
#include "linreg/detail/kernels/cross_products.hpp"
#include "linreg/detail/kernels/subtract_rows.hpp"

namespace linreg::detail {

/// Sums of squares may be this many times what they would be about the mean. It costs four bits.
inline constexpr double most_inflation = 16;
/// The same for plain sums that are used with no error bound, where it costs two of fewer bits.
inline constexpr double most_rough_inflation = 4;

/// The products are always those of some data in the frame: every change here updates both.
class MomentSums {
 public:
  MomentSums() = default;
  /// Of no rows, in double words.
  MomentSums(Index predictors, Index targets)
      : predictors_(predictors),
        frame_(1 + predictors + targets),
        products_(1 + predictors + targets, 1 + predictors + targets, true),
        epsilons_(width(), 0.0) {}
  /// Of `data`, from one pass. Plain sums are only a first try, and take floats to be rounded.
  MomentSums(const Dataset& data, Frame&& frame, bool double_word, Execution execution)
      : predictors_(data.predictors),
        frame_(std::move(frame)),
        products_(cross_products(data, frame_, double_word, execution, &weights_)),
        epsilons_(width(), data.x.epsilon),
        weighted_(data.weights != nullptr) {}

  Index predictors() const { return predictors_; }
  Index targets() const { return width() - 1 - predictors_; }
  /// Columns are numbered as in [1 X y].
  Index width() const { return products_.cols(); }
  const Frame& frame() const { return frame_; }
  /// The upper triangle.
  const WordMatrix& products() const { return products_; }
  const WeightTally& weights() const { return weights_; }
  bool weighted() const { return weighted_; }
  bool decayed() const { return decayed_; }
  /// Of the numbers in a column of X. Those of y are taken as exact.
  double epsilon(Index j) const { return j <= predictors_ ? epsilons_[j] : 0; }
  double coarsest_epsilon() const {
    return predictors_ == 0
               ? 0
               : *std::max_element(epsilons_.data() + 1, epsilons_.data() + 1 + predictors_);
  }

  template <Precision Value = double>
  Value at(Index i, Index j) const {
    return products_.at<Value>(std::min(i, j), std::max(i, j));
  }
  double total_weight() const { return at(0, 0) / frame_.root_scale / frame_.root_scale; }

  /// The mean of column j less its origin, in scaled units.
  template <Precision Value = double>
  Value offset(Index j) const {
    return products_.at<Value>(0, j) / products_.at<Value>(0, 0);
  }
  /// A centred cross-product, in scaled units.
  template <Precision Value = double>
  Value centred(Index i, Index j) const {
    return at<Value>(i, j) - products_.at<Value>(0, i) * offset<Value>(j);
  }

  /// In the caller's units.
  double mean(Index j) const { return frame_.origin[j] + offset(j) / frame_.scale[j]; }
  double covariance(Index i, Index j) const {
    return centred<DoubleWord>(i, j).high / at(0, 0) / frame_.scale[i] / frame_.scale[j];
  }

  void set_epsilon(Index j, double epsilon) { epsilons_[j] = epsilon; }
  void set_epsilons(Buffer<>&& epsilons) { epsilons_ = std::move(epsilons); }

  /// Re-expresses the same data about another origin.
  template <Precision Value>
  void move_origin(const double* origin) {
    const auto step = [&](Index j) {
      const DoubleWord exact =
          two_sum(scaled(frame_.origin[j], frame_.scale[j]), -scaled(origin[j], frame_.scale[j]));
      return static_cast<Value>(exact);
    };
    // zᵢzⱼ gains dᵢ·zⱼ + dⱼ·(zᵢ + dᵢ), so row i needs the new first moment of i and the old ones
    // after it.
    const WordPointer<double> first = products_.row(0);
    for (Index i = 1; i < width(); ++i) {
      const Value own = step(i);
      const Value moved = first.get<Value>(i) + own * first.get<Value>(0);
      const WordPointer<double> row = products_.row(i);
      for (Index j = i; j < width(); ++j) {
        row.set(j, row.get<Value>(j) + (own * first.get<Value>(j) + step(j) * moved));
      }
      first.set(i, moved);
    }
    std::copy_n(origin, width(), frame_.origin.data());
  }

  template <Precision Value>
  void move_origin_to_zero() {
    move_origin<Value>(Buffer<>(width(), 0.0).data());
  }

  /// Re-expresses the same data with the scales `root_scale` and `scale(j)`.
  void rescale(double root_scale, const std::invocable<Index> auto& scale) {
    const int root_change = exponent_of(root_scale) - exponent_of(frame_.root_scale);
    frame_.root_scale = root_scale;
    for (Index j = 0; j < width(); ++j) {
      const double wanted = j == 0 ? 1 : scale(j);
      const int change = root_change + exponent_of(wanted) - exponent_of(frame_.scale[j]);
      frame_.scale[j] = wanted;
      if (change != 0) multiply_column(j, change);
    }
  }
  void adopt_frame(const Frame& frame) {
    rescale(frame.root_scale, [&](Index j) { return frame.scale[j]; });
    move_origin<DoubleWord>(frame.origin.data());
  }

  /// Makes column j constant, at its origin.
  void clear_column(Index j) {
    constexpr int vanishing_exponent = -2000;
    multiply_column(j, vanishing_exponent);
  }

  /// Gives plain sums low words, so that all that works on double words can take them.
  void widen() { products_ = products_.widened(); }

  /// Adds a row that has only column j, with this square in scaled units.
  void add_ridge(Index j, double square) {
    products_.set(j, j, at<DoubleWord>(j, j) + square);
    ridges_.resize(static_cast<std::size_t>(width()));
    ridges_.data()[j] += square;
  }
  /// What `add_ridge` added. The frame must not have changed since.
  double ridge(Index j) const { return ridges_.empty() ? 0 : ridges_.data()[j]; }

  /// Takes slope · (column j − its origin) out of the last target, and clears the column.
  void fix_slope(Index j, double slope) {
    const Index y = width() - 1;
    const double share = slope / frame_.scale[j] * frame_.scale[y];
    const DoubleWord before = at<DoubleWord>(j, y);
    for (Index k = 0; k < y; ++k)
      products_.set(k, y, at<DoubleWord>(k, y) - at<DoubleWord>(k, j) * share);
    products_.set(y, y, at<DoubleWord>(y, y) - (before + at<DoubleWord>(j, y)) * share);
    clear_column(j);
  }

  /// The same rows with other columns of X: those at `sources`, where −1 stands for zeros.
  MomentSums with_predictors(const std::vector<Index>& sources) const {
    MomentSums result(std::ssize(sources), targets());
    const auto source = [&](Index j) {
      if (j == 0 || j > result.predictors_)
        return j == 0 ? 0 : j - result.predictors_ + predictors_;
      return sources.data()[j - 1] < 0 ? -1 : 1 + sources.data()[j - 1];
    };
    for (Index i = 0; i < result.width(); ++i) {
      if (source(i) < 0) continue;
      result.frame_.origin[i] = frame_.origin[source(i)];
      result.frame_.scale[i] = frame_.scale[source(i)];
      result.epsilons_[i] = epsilons_[source(i)];
      for (Index j = i; j < result.width(); ++j) {
        if (source(j) >= 0) result.products_.set(i, j, at<DoubleWord>(source(i), source(j)));
      }
    }
    result.frame_.root_scale = frame_.root_scale;
    result.weights_ = weights_;
    result.weighted_ = weighted_;
    result.decayed_ = decayed_;
    return result;
  }

  /// Replaces the columns of X from `first` on by their product with a square `map`. They must have
  /// one scale, and origins of zero.
  void recombine(Index first, const View<double>& map, InstructionSet isa) {
    const Index count = map.cols;
    const auto times_map = [&](Index length, const auto& element) {
      WordMatrix rows(count, length, true);
      for (Index k = 0; k < count; ++k) {
        for (Index j = 0; j < length; ++j) rows.set(k, j, element(k, j));
      }
      WordMatrix result(count, length, true);
      WordMatrix factors(1, count, true);
      for (Index i = 0; i < count; ++i) {
        for (Index k = 0; k < count; ++k) factors.set(0, k, -map(k, i));
        subtract_rows<DoubleWord>(isa, result.row(i),
                                  {factors.row(0), rows.row(0), rows.stride(), count}, 0, length);
      }
      return result;
    };
    const WordMatrix band =
        times_map(width(), [&](Index k, Index j) { return at<DoubleWord>(first + k, j); });
    const WordMatrix corner =
        times_map(count, [&](Index k, Index j) { return band.at<DoubleWord>(j, first + k); });
    for (Index k = 0; k < count; ++k) {
      for (Index j = 0; j < width(); ++j) {
        const bool inside = j >= first && j < first + count;
        products_.set(std::min(first + k, j), std::max(first + k, j),
                      inside ? corner.at<DoubleWord>(k, j - first) : band.at<DoubleWord>(k, j));
      }
    }
  }

  /// These less some of their own rows, whose sums are in the same frame.
  MomentSums without(const MomentSums& part) const {
    constexpr double cancelled = 1e-27;  // a thousand times the error of the sums
    MomentSums rest = *this;
    for (Index i = 0; i < width(); ++i) {
      for (Index j = i; j < width(); ++j)
        rest.products_.set(i, j, at<DoubleWord>(i, j) - part.at<DoubleWord>(i, j));
    }
    rest.weights_ += {-part.weights_.rows, -part.weights_.log_sum};
    // A column that varied only in those rows is left with their rounding error.
    for (Index j = 1; j < width(); ++j) {
      if (rest.centred<DoubleWord>(j, j).high > cancelled * at(j, j)) continue;
      rest.frame_.origin[j] = rest.mean(j);
      rest.clear_column(j);
    }
    return rest;
  }

 private:
  friend class Accumulator;  // which adds rows
  friend struct FlatSums;    // which sends and stores all of this

  void multiply_column(Index j, int exponent) {
    // Two steps reach across the whole range of a double.
    for (const double factor :
         {power_of_two(exponent / 2), power_of_two(exponent - exponent / 2)}) {
      for (Index k = 0; k < width(); ++k) {
        const DoubleWord product = scaled(at<DoubleWord>(j, k), factor);
        products_.set(std::min(j, k), std::max(j, k), k == j ? scaled(product, factor) : product);
      }
    }
  }

  Index predictors_ = 0;
  Frame frame_;
  WeightTally weights_;
  WordMatrix products_;
  Buffer<> epsilons_;
  std::vector<double> ridges_;
  bool weighted_ = false;
  bool decayed_ = false;
};

}  // namespace linreg::detail
