// The stored entries of a sparse matrix, row by row, with each row's in the order of their columns.
#pragma once

#include <algorithm>
#include <concepts>
#include <numeric>
#include <span>
#include <vector>

#include "linreg/detail/data/checks.hpp"

namespace linreg::detail {

template <std::floating_point Element>
class SparseRows {
 public:
  struct Entry {
    Index col;
    Element value;
  };

  /// `for_each(visit)` calls `visit(row, column, value)` on each entry, in any order.
  SparseRows(Index rows, Index cols, const auto& for_each)
      : cols_(cols), starts_(static_cast<std::size_t>(rows) + 2) {
    Index* const next = starts_.data() + 1;
    for_each([&](Index i, Index, Element) { ++next[i + 1]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    entries_.resize(static_cast<std::size_t>(starts_.back()));
    starts_.pop_back();
    Entry* const entries = entries_.data();
    for_each([&](Index i, Index j, Element value) { entries[next[i]++] = {j, value}; });
    for (Index i = 0; i < rows; ++i) put_in_order({entries + next[i - 1], entries + next[i]}, i);
  }

  Index rows() const { return std::ssize(starts_) - 1; }
  Index cols() const { return cols_; }
  Index size() const { return std::ssize(entries_); }
  std::span<const Entry> row(Index i) const {
    const Index* const start = starts_.data() + i;
    return {entries_.data() + start[0], entries_.data() + start[1]};
  }

  /// Calls `visit(i, j, value)` on the entries of a block, numbered from its corner.
  void for_each_in(const Block& block, const auto& visit) const {
    for (Index i = 0; i < block.rows; ++i) {
      const std::span<const Entry> line = row(block.first + i * block.step);
      auto entry = std::ranges::lower_bound(line, block.first_col, {}, &Entry::col);
      for (; entry != line.end() && entry->col < block.first_col + block.cols; ++entry)
        visit(i, entry->col - block.first_col, entry->value);
    }
  }

  template <std::floating_point Value = Element>
  SparseRows<Value> transposed() const {
    return {cols(), rows(), [this](const auto& visit) {
              for_each_in({0, rows(), 0, cols()}, [&](Index i, Index j, Element value) {
                visit(j, i, static_cast<Value>(value));
              });
            }};
  }

 private:
  /// Arrays that another library filled need not be in order.
  static void put_in_order(std::span<Entry> line, Index i) {
    if (!std::ranges::is_sorted(line, {}, &Entry::col)) std::ranges::sort(line, {}, &Entry::col);
    const auto twice = std::ranges::adjacent_find(line, {}, &Entry::col);
    if (twice != line.end()) fail("X stores row ", i, ", column ", twice->col, " twice");
  }

  Index cols_;
  std::vector<Index> starts_;
  std::vector<Entry> entries_;
};

}  // namespace linreg::detail
