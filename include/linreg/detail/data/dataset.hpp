// The data of a regression: X, y and the weights as Columns, and which of their rows are in use.
#pragma once

#include <algorithm>
#include <concepts>

#include "linreg/detail/data/columns.hpp"
#include "linreg/detail/simd/threads.hpp"

namespace linreg::detail {

/// Its columns are numbered as in [1 X y].
struct Dataset {
  const Columns& x;
  const Columns& y;
  const Columns* weights = nullptr;
  Index rows = x.rows;
  Index predictors = x.cols;  ///< fewer than x has, to use only its leading columns
  Index step = 1;             ///< more than 1, to use only every step-th row
  Index start = 0;            ///< the first row in use

  Index width() const { return 1 + predictors + y.cols; }
  bool has_low_words() const {
    return x.has_low_words() || y.has_low_words() ||
           (weights != nullptr && weights->has_low_words());
  }
  /// That of x, if it can serve: it takes all of x, and no low words.
  const SparsePass* sparse_pass() const {
    return rows == x.rows && predictors == x.cols && !has_low_words() ? x.sparse_pass() : nullptr;
  }
  Block block(Index first, Index count, Index cols) const {
    return {start + first * step, count, 0, cols, step};
  }
  Dataset middle_rows(Index first, Index count) const {
    return {x, y, weights, count, predictors, step, start + first * step};
  }
  /// `count` ≤ rows rows at even distances.
  Dataset sample(Index count) const {
    const Index distance = rows / count;
    return {x, y, weights, count, predictors, step * distance, start + step * (distance / 2)};
  }

  /// Writes rows of [weight X y] to `out`, one after another.
  void read(Index first, Index count, double* out) const {
    if (weights != nullptr) {
      weights->read(block(first, count, 1), out, width());
    } else {
      for (Index i = 0; i < count; ++i) out[i * width()] = 1;
    }
    x.read(block(first, count, predictors), out + 1, width());
    y.read(block(first, count, y.cols), out + 1 + predictors, width());
  }

  /// Calls `visit(i, row)` on each row of [weight X y]. For checks and rescues, not hot loops.
  void for_each_row(const auto& visit) const {
    const Index chunk = rows_in_cache(width(), level_1_elements);
    Buffer<> values(chunk * width());
    for (Index first = 0; first < rows; first += chunk) {
      const Index count = std::min(chunk, rows - first);
      read(first, count, values.data());
      for (Index i = 0; i < count; ++i) visit(first + i, values.data() + i * width());
    }
  }

  /// For the blocks that follow this one.
  Prefetcher prefetcher(Index first, Index count) const {
    Prefetcher result;
    result.add(x.footprint(block(first, count, predictors)), count);
    result.add(y.footprint(block(first, count, y.cols)), count);
    if (weights != nullptr) result.add(weights->footprint(block(first, count, 1)), count);
    return result;
  }
};

template <std::floating_point Element>
class SparseRows;
struct Frame;
struct WeightTally;

/// What a sparse X does by itself. Behind this interface it is compiled only for those who have
/// one.
class SparsePass {
 public:
  /// As `detail::cross_products` in double words.
  virtual WordMatrix cross_products(const Dataset& data, const Frame& frame, Execution execution,
                                    WeightTally& tally) const = 0;
  /// Raises each column's ε to that of its entries in the rows that have weight.
  virtual void raise_epsilons(const Dataset& data, double* epsilons) const = 0;
  /// Xᵀ.
  virtual SparseRows<double> by_columns() const = 0;
  virtual ~SparsePass() = default;
};

}  // namespace linreg::detail
