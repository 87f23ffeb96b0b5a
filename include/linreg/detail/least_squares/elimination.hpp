// Symmetric Gaussian elimination, G = L·D·Lᵀ, which yields L⁻¹ as it goes: size³ / 3 multiply-adds.
//
// Let G hold the cross-products of some columns. Then row j of L⁻¹ holds the coefficients c, with
// cⱼ = 1, that leave of column j only its residual on the pivots before it, and Dⱼ is that
// residual's sum of squares. So one elimination tests each column for redundancy, solves for each
// target, and gives the inverse that standard errors come from, with no back substitution.
#pragma once

#include <algorithm>
#include <cmath>

#include "linreg/detail/kernels/subtract_rows.hpp"
#include "linreg/detail/simd/threads.hpp"

namespace linreg::detail {

/// The result of an elimination in either precision.
class Factors {
 public:
  Index size() const { return size_; }
  bool is_pivot(Index j) const { return reciprocals_.at(0, j) != 0; }
  /// Dⱼ. Rounding can leave it slightly negative where it should be zero.
  template <Precision Real = double>
  Real residual_square(Index j) const {
    return rows_.at<Real>(j, j);
  }
  /// 1 / Dⱼ for a pivot, and otherwise 0.
  template <Precision Real = double>
  Real reciprocal(Index j) const {
    return reciprocals_.at<Real>(0, j);
  }
  /// Row j of L⁻¹.
  WordPointer<const double> coefficients(Index j) const { return rows_.row(j) + size_; }
  /// The product of column j with the residual of column k ≤ j.
  template <Precision Real = double>
  Real residual_product(Index k, Index j) const {
    return rows_.at<Real>(k, j);
  }

  /// The most that noise of norm noise[k] in each column k can leave in the residual of column j.
  double noise_in_residual(Index j, const double* noise) const {
    const double* const c = coefficients(j).high;
    double bound = 0;
    for (Index k = 0; k <= j; ++k) bound += std::abs(c[k]) * noise[k];
    return bound;
  }

 protected:
  Factors(Index size, bool double_word)
      : size_(size), rows_(size, 2 * size, double_word), reciprocals_(1, size, double_word) {}

  Index size_;
  WordMatrix rows_;  ///< [D·Lᵀ | L⁻¹], so that what is live in row j is one run, from j to size + j
  WordMatrix reciprocals_;
};

template <Precision Real>
class Elimination : public Factors {
 public:
  /// Eliminates the upper triangle of `gram`. Column j becomes a pivot if it is among those from
  /// `first` to `last` and its residual's norm exceeds Σₖ |cₖ| · noise[k].
  Elimination(const WordMatrix& gram, Index first, Index last, const double* noise,
              Execution execution)
      : Factors(gram.cols(), double_word) {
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
          subtract_rows<Real>(execution.isa, rows_.row(j), multipliers(j, top, j, factors.row(0)),
                              j, size_ + j);
        }
        if (j >= first && j < last && exceeds_noise(j, noise))
          reciprocals_.set(0, j, Real(1) / residual_square<Real>(j));
      }
      if (bottom < size_) update_below(top, bottom, factors, execution);
    }
  }

  /// Replaces b by G⁻¹b on the pivots, and by 0 elsewhere.
  void solve(WordPointer<double> b) const {
    for (Index i = size_ - 1; i >= 0; --i) {
      Real sum = 0;
      for (Index k = 0; k <= i; ++k) sum += coefficients(i).template get<Real>(k) * b.get<Real>(k);
      b.set(i, sum * reciprocal<Real>(i));
    }
    for (Index i = 0; i < size_; ++i) {
      const Real part = b.get<Real>(i);
      for (Index k = 0; k < i; ++k)
        b.set(k, b.get<Real>(k) + coefficients(i).template get<Real>(k) * part);
    }
  }

 private:
  static constexpr bool double_word = std::same_as<Real, DoubleWord>;
  /// Pivots applied together, and the columns of them that fit the level 1 cache.
  static constexpr Index block = double_word ? 32 : 64;
  static constexpr Index strip = 64;

  bool exceeds_noise(Index j, const double* noise) const {
    const double bound = noise_in_residual(j, noise);
    return residual_square(j) > bound * bound;
  }

  RowCombination multipliers(Index j, Index top, Index bottom, WordPointer<double> factors) const {
    for (Index k = top; k < bottom; ++k)
      factors.set(k - top, residual_product<Real>(k, j) * reciprocal<Real>(k));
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
        subtract_rows<Real>(execution.isa, rows_.row(j),
                            {factors.row(j), rows_.row(top), rows_.stride(), bottom - top}, left,
                            right);
      }
    });
  }
};

}  // namespace linreg::detail
