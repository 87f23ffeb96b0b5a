// Symmetric Gaussian elimination, G = L·D·Lᵀ, which yields L⁻¹ as it goes: size³ / 3 multiply-adds.
//
// Let G hold the cross-products of some columns. Then row j of L⁻¹ holds the coefficients c, with
// cⱼ = 1, that leave of column j only its residual on the pivots before it, and Dⱼ is that
// residual's sum of squares. So one elimination tests each column for redundancy, solves for each
// target, and gives the inverse that standard errors come from, with no back substitution.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>

#include "linreg/detail/kernels/subtract_rows.hpp"
#include "linreg/detail/simd/threads.hpp"

namespace linreg::detail {

/// The result of an elimination in either precision.
class Eliminated {
 public:
  Index size() const { return size_; }
  bool is_pivot(Index j) const { return reciprocals_.at(0, j) != 0; }
  /// Dⱼ. Rounding can leave it slightly negative where it should be zero.
  template <Precision Value = double>
  Value residual_square(Index j) const {
    return rows_.at<Value>(j, j);
  }
  /// 1 / Dⱼ for a pivot, and otherwise 0.
  template <Precision Value = double>
  Value reciprocal(Index j) const {
    return reciprocals_.at<Value>(0, j);
  }
  /// Row j of L⁻¹.
  WordPointer<const double> coefficients(Index j) const { return rows_.row(j) + size_; }
  /// The product of column j with the residual of column k ≤ j.
  template <Precision Value = double>
  Value residual_product(Index k, Index j) const {
    return rows_.at<Value>(k, j);
  }

  /// Replaces the first `count` elements of b by G⁻¹b on the pivots, and by 0 elsewhere, where
  /// G is cut to its first `count` rows and columns.
  template <Precision Value>
  void solve(WordPointer<double> b, Index count) const {
    for (Index i = count - 1; i >= 0; --i) {
      const WordPointer<const double> c = coefficients(i);
      Value sum = 0;
      for (Index k = 0; k <= i; ++k) sum += c.get<Value>(k) * b.get<Value>(k);
      b.set(i, sum * reciprocal<Value>(i));
    }
    for (Index i = 0; i < count; ++i) {
      const WordPointer<const double> c = coefficients(i);
      const Value part = b.get<Value>(i);
      for (Index k = 0; k < i; ++k) b.set(k, b.get<Value>(k) + c.get<Value>(k) * part);
    }
  }

  /// Writes the first `count` elements of the diagonal of G⁻¹, likewise.
  void inverse_diagonal(double* diagonal, Index count) const {
    for (Index i = 0; i < count; ++i) {
      const double* const c = coefficients(i).high;
      const double weight = reciprocal(i);
      diagonal[i] = 0;
      for (Index j = 0; j <= i; ++j) diagonal[j] += c[j] * weight * c[j];
    }
  }

  /// The most that noise of norm noise[k] in each column k can leave in the residual of column j.
  double noise_in_residual(Index j, const double* noise) const {
    const double* const c = coefficients(j).high;
    double bound = 0;
    for (Index k = 0; k <= j; ++k) bound += std::abs(c[k]) * noise[k];
    return bound;
  }

 protected:
  Eliminated(Index size, bool double_word)
      : size_(size), rows_(size, 2 * size, double_word), reciprocals_(1, size, double_word) {}

  Index size_;
  WordMatrix rows_;  ///< [D·Lᵀ | L⁻¹], so that what is live in row j is one run, from j to size + j
  WordMatrix reciprocals_;
};

template <Precision Value>
class Elimination : public Eliminated {
 public:
  /// Eliminates the upper triangle of `gram`. Column j becomes a pivot if it is among those from
  /// `first` to `last` and its residual's norm exceeds Σₖ |cₖ| · noise[k].
  Elimination(const WordMatrix& gram, Index first, Index last, const double* noise,
              Execution execution)
      : Eliminated(gram.cols(), double_word) {
    for (Index i = 0; i < size_; ++i) {
      const WordPointer<double> row = rows_.row(i);
      std::copy(gram.row(i).high + i, gram.row(i).high + size_, row.high + i);
      if (double_word) std::copy(gram.row(i).low + i, gram.row(i).low + size_, row.low + i);
      row.high[size_ + i] = 1;
    }
    WordMatrix factors(size_ > block ? size_ : 1, std::min(size_, block), double_word);
    for (Index top = 0; top < size_; top += block) {
      const Index bottom = std::min(top + block, size_);
      for (Index j = top; j < bottom; ++j) {
        if (j > top) {
          subtract_rows<Value>(execution.isa, rows_.row(j), multipliers(j, top, j, factors.row(0)),
                               j, size_ + j);
        }
        if (j >= first && j < last && exceeds_noise(j, noise))
          reciprocals_.set(0, j, Value(1) / residual_square<Value>(j));
      }
      if (bottom < size_) update_below(top, bottom, factors, execution);
    }
  }

 private:
  static constexpr bool double_word = std::same_as<Value, DoubleWord>;
  /// Pivots applied together, and the columns of them that fit the level 1 cache.
  static constexpr Index block = double_word ? 32 : 64;
  static constexpr Index strip = 64;

  bool exceeds_noise(Index j, const double* noise) const {
    const double bound = noise_in_residual(j, noise);
    return residual_square(j) > bound * bound;
  }

  RowCombination multipliers(Index j, Index top, Index bottom, WordPointer<double> factors) const {
    for (Index k = top; k < bottom; ++k)
      factors.set(k - top, residual_product<Value>(k, j) * reciprocal<Value>(k));
    return {factors, rows_.row(top), rows_.stride(), bottom - top};
  }

  void update_below(Index top, Index bottom, WordMatrix& factors, Execution execution) {
    for (Index j = bottom; j < size_; ++j) multipliers(j, top, bottom, factors.row(j));
    const Partition strips{size_, strip};
    const auto work = static_cast<double>(size_ * (size_ - bottom) * block * (double_word ? 6 : 1));
    parallel_for(execution.team(strips.parts(), work), strips.parts(), [&](Index part) {
      const Index left = bottom + strips.first(part);
      const Index right = left + strips.size(part);
      for (Index j = bottom; j < std::min(right, size_); ++j) {
        const WordPointer<double> next = rows_.row(std::min(j + 2, size_ - 1));
        for (Index k = left; k < right; k += widest_pack) next.fetch(k);
        subtract_rows<Value>(execution.isa, rows_.row(j),
                             {factors.row(j), rows_.row(top), rows_.stride(), bottom - top}, left,
                             right);
      }
    });
  }
};

}  // namespace linreg::detail
