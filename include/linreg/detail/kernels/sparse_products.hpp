// The sums of cross_products.hpp for a sparse X, at the cost of the pairs of entries that share a
// row (Gustavson's method). Each row of the result is one task, so threads cannot change a bit.
//
// A column whose origin is not zero has an entry in every row. Only a column with few zeros gets
// such an origin.
#pragma once

#include <algorithm>
#include <concepts>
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

  void add(DoubleWord term) {
    const DoubleWord first = two_sum(high, term.high);
    const DoubleWord second = two_sum(middle, first.low);
    const DoubleWord third = two_sum(second.high, term.low);
    *this = {first.high, third.high, low + (second.low + third.low)};
  }
  DoubleWord value() const { return DoubleWord(two_sum(high, middle)) + low; }
};

/// The entries of Z = √w · ([1 X y] − origin) · scale that may be other than zero.
class ShiftedRows {
 public:
  /// `x` is all of `data.x`.
  template <std::floating_point Element>
  ShiftedRows(const SparseRows<Element>& x, const Dataset& data, const Frame& frame,
              InstructionSet isa)
      : frame_(frame), width_(data.width()) {
    for (Index j = 1; j <= x.cols(); ++j) {
      if (frame.origin[j] != 0) shifted_.push_back(j);
    }
    const Index in_every_row = 2 + std::ssize(shifted_) + data.y.cols;
    entries_.reserve(static_cast<std::size_t>(x.size() + x.rows() * in_every_row));
    const Partition blocks{x.rows(), most_panel_rows};
    Buffer<> y(most_panel_rows * data.y.cols);
    Buffer<> storage(2 * most_panel_rows);
    const WordPointer<double> roots{storage.data(), storage.data() + most_panel_rows};
    for (Index block = 0; block < blocks.parts(); ++block) {
      const Index first = blocks.first(block);
      const Index count = blocks.size(block);
      storage.fill(0);
      std::fill_n(roots.high, count, 1.0);
      if (data.weights != nullptr) data.weights->read({first, count, 0, 1}, roots.high, 1);
      tally_ += take_roots(isa, roots, round_up(count, widest_pack), frame.root_scale, {});
      data.y.read({first, count, 0, data.y.cols}, y.data(), data.y.cols);
      for (Index i = 0; i < count; ++i) {
        const DoubleWord root = roots.get<DoubleWord>(i);
        entries_.push_back({0, root});
        if (root.high != 0) append_predictors(x.row(first + i), root);
        for (Index k = 0; k < data.y.cols; ++k)
          append(1 + x.cols() + k, y[i * data.y.cols + k], root);
        entries_.push_back({width_, 0});
      }
    }
  }

  const WeightTally& tally() const { return tally_; }

  /// The upper triangle of ZᵀZ.
  WordMatrix cross_products(Execution execution) const {
    const std::vector<std::vector<const Entry*>> columns = by_column();
    WordMatrix products(width_, width_, true);
    const double least_work = work_per_pair * static_cast<double>(entries_.size());
    parallel_for(execution.team(width_, least_work), width_, [&](Index j) {
      const std::vector<const Entry*>& column = columns[static_cast<std::size_t>(j)];
      std::vector<LongSum> storage(static_cast<std::size_t>(width_));
      LongSum* const sums = storage.data();
      for (std::size_t k = 0; k < column.size(); ++k) {
        constexpr std::size_t rows_ahead = 8;
        prefetch(column[std::min(k + rows_ahead, column.size() - 1)]);
        for (const Entry* other = column[k]; other->col < width_; ++other)
          sums[other->col].add(column[k]->value * other->value);
      }
      for (Index k = j; k < width_; ++k) products.set(j, k, sums[k].value());
    });
    return products;
  }

 private:
  /// A row ends with one whose column is `width_`.
  struct Entry {
    Index col;
    DoubleWord value;
  };

  void append(Index j, double value, DoubleWord root) {
    const DoubleWord shifted = two_sum(value, -frame_.origin[j]);
    entries_.push_back({j, shifted * scaled(root, frame_.scale[j])});
  }

  /// Merges a row's stored entries with the zeros of the shifted columns.
  void append_predictors(const auto& stored, DoubleWord root) {
    auto gap = shifted_.begin();
    for (const auto& entry : stored) {
      const Index j = 1 + entry.col;
      for (; gap != shifted_.end() && *gap <= j; ++gap) {
        if (*gap < j) append(*gap, 0, root);
      }
      append(j, static_cast<double>(entry.value), root);
    }
    for (; gap != shifted_.end(); ++gap) append(*gap, 0, root);
  }

  std::vector<std::vector<const Entry*>> by_column() const {
    std::vector<std::vector<const Entry*>> columns(static_cast<std::size_t>(width_));
    for (const Entry& entry : entries_) {
      if (entry.col < width_) columns[static_cast<std::size_t>(entry.col)].push_back(&entry);
    }
    return columns;
  }

  const Frame& frame_;
  Index width_;
  std::vector<Index> shifted_;  ///< the columns of X whose origin is not zero
  std::vector<Entry> entries_;
  WeightTally tally_;
};

}  // namespace linreg::detail
