// The moments of [X y], held as the cross-products of z = √w · ([1 X y] − origin) · scale.
//
// The origin is a double near each mean, and the first row of the products holds the rest of the
// mean, so centring cancels almost nothing and a mean is good to three words. Scales are powers of
// two that keep squares in range.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "linreg/detail/kernels/cross_products.hpp"

namespace linreg::detail {

struct MomentSums {
  MomentSums() = default;
  /// Of no rows, in double words.
  MomentSums(Index predictor_count, Index target_count)
      : predictors(predictor_count),
        frame(1 + predictors + target_count),
        products(1 + predictors + target_count, 1 + predictors + target_count, true),
        epsilon(width(), 0.0) {}
  /// Of `data`, from one pass.
  MomentSums(const Dataset& data, Frame&& chosen, bool double_word, Execution execution)
      : predictors(data.predictors),
        frame(std::move(chosen)),
        products(cross_products(data, frame, double_word, execution, &weights)),
        epsilon(data.width(), data.x.epsilon),
        weighted(data.weights != nullptr) {}

  Index predictors = 0;
  Frame frame;
  WeightTally weights;
  WordMatrix products;  ///< the upper triangle
  Buffer<> epsilon;     ///< of the numbers in each column; only those of X matter
  bool weighted = false;
  bool decayed = false;
  double drift = 0;  ///< the error that taking rows out again has left, as a share of each norm

  Index width() const { return products.cols(); }
  Index targets() const { return width() - 1 - predictors; }

  template <Precision Real = double>
  Real at(Index i, Index j) const {
    return products.at<Real>(std::min(i, j), std::max(i, j));
  }
  double coarsest_epsilon() const {
    return *std::max_element(epsilon.data() + 1, epsilon.data() + 1 + predictors);
  }
  double total_weight() const { return at(0, 0) / frame.root_scale / frame.root_scale; }
  /// The mean of column j less its origin, in scaled units.
  template <Precision Real = double>
  Real offset(Index j) const {
    return products.at<Real>(0, j) / products.at<Real>(0, 0);
  }
  /// The mean of column j, in the caller's units.
  double mean(Index j) const { return frame.origin[j] + offset(j) / frame.scale[j]; }
  /// A centred cross-product, in scaled units.
  template <Precision Real = double>
  Real centred(Index i, Index j) const {
    return at<Real>(i, j) - products.at<Real>(0, i) * offset<Real>(j);
  }

  /// Re-expresses the same data about another origin.
  template <Precision Real>
  void move_origin(const double* origin) {
    const auto step = [&](Index j) {
      const DoubleWord exact =
          two_sum(scaled(frame.origin[j], frame.scale[j]), -scaled(origin[j], frame.scale[j]));
      return static_cast<Real>(exact);
    };
    // zᵢzⱼ gains dᵢ·zⱼ + dⱼ·(zᵢ + dᵢ), so row i needs the new first moment of i and the old ones
    // after it.
    const WordPointer<double> first = products.row(0);
    for (Index i = 1; i < width(); ++i) {
      const Real own = step(i);
      const Real moved = first.get<Real>(i) + own * first.get<Real>(0);
      const WordPointer<double> row = products.row(i);
      for (Index j = i; j < width(); ++j) {
        row.set(j, row.get<Real>(j) + (own * first.get<Real>(j) + step(j) * moved));
      }
      first.set(i, moved);
    }
    std::copy_n(origin, width(), frame.origin.data());
  }

  template <Precision Real>
  void move_origin_to_zero() {
    move_origin<Real>(Buffer<>(width(), 0.0).data());
  }
};

/// Sums of squares may be this many times what they would be about the mean. It costs four bits.
inline constexpr double most_inflation = 16;

/// Squares are kept within this factor of 1, which leaves room for their products and low words.
inline constexpr double square_range = 1e100;

inline bool in_square_range(double square) {
  return is_finite(square) && square < square_range && square > 1 / square_range;
}

}  // namespace linreg::detail
