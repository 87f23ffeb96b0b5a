// The sums of cross_products.hpp for a sparse X, at the cost of the pairs of entries that share a
// row (Gustavson's method). Each row of the result is one task, so threads cannot change a bit.
//
// A column whose origin is not zero has an entry in every row. Only a column with few zeros gets
// such an origin.
#pragma once

#include <algorithm>
#include <concepts>
#include <memory>
#include <span>
#include <vector>

#include "linreg/detail/data/sparse_rows.hpp"
#include "linreg/detail/kernels/packer.hpp"

namespace linreg::detail {

/// What a pair of entries costs, in the multiply-adds of the dense pass.
inline constexpr double work_per_pair = 100;

template <std::floating_point Element>
bool is_cheaper_sparse(const SparseRows<Element>& x) {
  const auto pairs_among = [](Index entries) {
    const auto with_one_and_y = static_cast<double>(entries + 2);
    return with_one_and_y * (with_one_and_y + 1) / 2;
  };
  double pairs = 0;
  for (Index i = 0; i < x.rows(); ++i) pairs += pairs_among(std::ssize(x.row(i)));
  return work_per_pair * pairs < static_cast<double>(x.rows()) * pairs_among(x.cols());
}

/// A sum of double words that is good to a double word however many terms it has.
struct LongSum {
  double high = 0;
  double middle = 0;
  double low = 0;

  void add(const Words<double>& term) {
    const DoubleWord first = two_sum(high, term.high);
    const DoubleWord second = two_sum(middle, first.low);
    const DoubleWord third = two_sum(second.high, term.low);
    *this = {first.high, third.high, low + (second.low + third.low)};
  }
  DoubleWord value() const { return DoubleWord(two_sum(high, middle)) + low; }
};

/// The entries of Z = √w · ([1 X y] − origin) · scale that may be other than zero.
template <std::floating_point Element>
class ShiftedRows {
 public:
  /// `x` is all of `data.x`.
  ShiftedRows(const SparseRows<Element>& x, const Dataset& data, const Frame& frame,
              Execution execution)
      : x_(x), data_(data), frame_(frame), execution_(execution), width_(data.width()) {
    for (Index j = 1; j <= x.cols(); ++j) {
      if (frame.origin[j] != 0) shifted_.push_back(j);
    }
    const Index room = start_of(x.rows());
    entries_ = uninitialised_array<Entry>(static_cast<std::size_t>(room));
    constexpr Index cost_of_entry = 8;  // in numbers read
    tally_ = for_rows(execution, x.rows(), cost_of_entry * room / x.rows(),
                      [this](Index first, Index count) { return write_rows(first, count); });
  }

  const WeightTally& tally() const { return tally_; }

  /// The upper triangle of ZᵀZ.
  WordMatrix cross_products() const {
    const int team =
        execution_.team(width_, work_per_pair * static_cast<double>(start_of(x_.rows())));
    const Buckets<const Entry*> columns = by_column(team);
    WordMatrix products(width_, width_, true);
    parallel_for(team, width_, [&](Index j) {
      std::vector<LongSum> sums(static_cast<std::size_t>(width_));
      add_products(columns[j], sums.data());
      for (Index k = j; k < width_; ++k) products.set(j, k, at(sums, k).value());
    });
    return products;
  }

 private:
  /// A row ends with one whose column is `width_`.
  struct Entry {
    Index col;
    Words<double> value;
  };

  /// A row has room for its stored entries, the 1, the shifted columns, y and its end.
  Index start_of(Index i) const {
    return x_.entries_before(i) + i * (2 + std::ssize(shifted_) + data_.y.cols);
  }

  WeightTally write_rows(Index start, Index rows) {
    const Index targets = data_.y.cols;
    Buffer<> y(most_panel_rows * targets);
    Buffer<> storage(2 * most_panel_rows);
    const WordPointer<double> roots{storage.data(), storage.data() + most_panel_rows};
    WeightTally tally;
    for (Index first = start; first < start + rows; first += most_panel_rows) {
      const Index count = std::min(most_panel_rows, start + rows - first);
      storage.fill(0);
      std::fill_n(roots.high, count, 1.0);
      if (data_.weights != nullptr) data_.weights->read({first, count, 0, 1}, roots.high, 1);
      tally +=
          take_roots(execution_.isa, roots, round_up(count, widest_pack), frame_.root_scale, {});
      data_.y.read({first, count, 0, targets}, y.data(), targets);
      for (Index i = 0; i < count; ++i)
        write_row(first + i, roots.get<DoubleWord>(i), y.data() + i * targets);
    }
    return tally;
  }

  void write_row(Index i, DoubleWord root, const double* y) {
    Entry* next = entries_.get() + start_of(i);
    const auto append = [&](Index j, double value) {
      *next++ = {j, multiply(two_sum(value, -frame_.origin[j]), scaled(root, frame_.scale[j]))};
    };
    *next++ = {0, root};
    if (root.high != 0) for_predictors(i, append);
    for (Index k = 0; k < data_.y.cols; ++k) append(1 + x_.cols() + k, y[k]);
    *next = {width_, {}};
  }

  /// Merges a row's stored entries with the zeros of the shifted columns.
  void for_predictors(Index i, const auto& visit) const {
    auto gap = shifted_.begin();
    for (const auto& entry : x_.row(i)) {
      const Index j = 1 + entry.col;
      for (; gap != shifted_.end() && *gap <= j; ++gap) {
        if (*gap < j) visit(*gap, 0);
      }
      visit(j, static_cast<double>(entry.value));
    }
    for (; gap != shifted_.end(); ++gap) visit(*gap, 0);
  }

  Buckets<const Entry*> by_column(int team) const {
    const Partition runs{x_.rows(), ceil_div(x_.rows(), team)};
    return {width_, runs.parts(), team, [&](Index run, const auto& put) {
              for (Index i = runs.first(run); i < runs.first(run) + runs.size(run); ++i) {
                for (const Entry* entry = entries_.get() + start_of(i); entry->col < width_;
                     ++entry)
                  put(entry->col, entry);
              }
            }};
  }

  /// Those of each entry of a column with the rest of its row.
  void add_products(std::span<const Entry*> column, LongSum* sums) const {
    constexpr std::size_t rows_ahead = 8;

    for (std::size_t k = 0; k < column.size(); ++k) {
      prefetch(column[std::min(k + rows_ahead, column.size() - 1)]);
      const Words<double> own = column[k]->value;
      for (const Entry* other = column[k]; other->col < width_; ++other)
        sums[other->col].add(loose_product(own, other->value));
    }
  }

  const SparseRows<Element>& x_;
  const Dataset& data_;
  const Frame& frame_;
  Execution execution_;
  Index width_;
  std::vector<Index> shifted_;  ///< the columns of X whose origin is not zero
  std::unique_ptr<Entry[]> entries_;
  WeightTally tally_;
};

}  // namespace linreg::detail
