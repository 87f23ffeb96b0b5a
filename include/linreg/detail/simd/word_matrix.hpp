// A matrix of doubles or of double words, by rows, padded so that kernels never need a mask.
// High and low words lie in separate planes; the high plane alone is the matrix in doubles.
#pragma once

#include <algorithm>
#include <concepts>

#include "linreg/detail/math/double_word.hpp"
#include "linreg/detail/simd/buffer.hpp"
#include "linreg/detail/simd/dispatch.hpp"
#include "linreg/detail/simd/pack.hpp"
#include "linreg/detail/simd/prefetch.hpp"

namespace linreg::detail {

/// Where an array of doubles or of double words starts. `low` is unused for doubles.
template <class Double>
struct WordPointer {
  Double* high = nullptr;
  Double* low = nullptr;

  LINREG_INLINE WordPointer operator+(Index offset) const {
    return {high + offset, low == nullptr ? low : low + offset};
  }
  operator WordPointer<const double>() const { return {high, low}; }

  template <Precision Value>
  LINREG_INLINE Value get(Index i) const {
    if constexpr (std::same_as<Value, double>) {
      return high[i];
    } else {
      return {high[i], low[i]};
    }
  }
  /// Asks for the cache lines of element i.
  LINREG_INLINE void fetch(Index i) const {
    prefetch(high + i);
    if (low != nullptr) prefetch(low + i);
  }
  LINREG_INLINE void set(Index i, double x) const { high[i] = x; }
  LINREG_INLINE void set(Index i, DoubleWord x) const {
    high[i] = x.high;
    low[i] = x.low;
  }
};

template <class Isa>
LINREG_INLINE Words<Pack<Isa>> load_words(const double* high, const double* low) {
  return {Pack<Isa>::load(high), Pack<Isa>::load(low)};
}

template <class Isa>
LINREG_INLINE void store_words(const Words<Pack<Isa>>& x, double* high, double* low) {
  x.high.store(high);
  x.low.store(low);
}

class WordMatrix {
 public:
  WordMatrix() {}  // which would zero the storage
  /// All zeros.
  LINREG_NOINLINE WordMatrix(Index rows, Index cols, bool double_word)
      : rows_(rows),
        cols_(cols),
        stride_(stride_for(cols)),
        plane_(rows * stride_),
        words_(double_word ? 2 * plane_ : plane_, 0.0) {}

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  Index stride() const { return stride_; }
  bool double_word() const { return words_.size() > plane_; }

  WordPointer<double> row(Index i) { return row_in(words_.data(), i); }
  WordPointer<const double> row(Index i) const { return row_in(words_.data(), i); }

  template <Precision Value = double>
  Value at(Index i, Index j) const {
    const double* const high = words_.data() + i * stride_ + j;
    if constexpr (std::same_as<Value, double>) {
      return *high;
    } else {
      return {*high, high[plane_]};
    }
  }
  void set(Index i, Index j, double x) { words_[i * stride_ + j] = x; }
  void set(Index i, Index j, DoubleWord x) { row(i).set(j, x); }

  /// The same numbers, in double words.
  WordMatrix widened() const {
    WordMatrix result(rows_, cols_, true);
    std::copy_n(words_.data(), plane_, result.words_.data());
    return result;
  }

  /// Adds the upper triangle of `other`. This matrix must hold double words.
  void add_upper(const WordMatrix& other, InstructionSet isa) {
    dispatch(isa, [this, &other]<class Isa>() LINREG_INLINE_LAMBDA {
      using P = Pack<Isa>;
      for (Index i = 0; i < cols_; ++i) {
        const WordPointer<double> to = row(i);
        const WordPointer<const double> from = other.row(i);
        for (Index j = i - i % P::lanes; j < cols_; j += P::lanes) {
          const Words<P> term{P::load(from.high + j), from.low ? P::load(from.low + j) : P::zero()};
          store_words(add(load_words<Isa>(to.high + j, to.low + j), term), to.high + j, to.low + j);
        }
      }
    });
  }

 private:
  /// An odd number of cache lines, beyond the smallest sizes, spreads a column over all cache sets.
  static Index stride_for(Index cols) {
    const Index lines = ceil_div(cols, widest_pack);
    return widest_pack * (lines <= 2 ? lines : lines | 1);
  }
  template <class Double>
  WordPointer<Double> row_in(Double* words, Index i) const {
    Double* const high = words + i * stride_;
    return {high, double_word() ? high + plane_ : nullptr};
  }

  Index rows_ = 0;
  Index cols_ = 0;
  Index stride_ = 0;
  Index plane_ = 0;
  Buffer<128> words_;
};

}  // namespace linreg::detail
