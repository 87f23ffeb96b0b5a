// The stored entries of a sparse matrix, row by row, with each row's in the order of their columns.
#pragma once

#include <algorithm>
#include <concepts>
#include <functional>
#include <span>

#include "linreg/detail/data/buckets.hpp"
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
      : cols_(cols), rows_(rows, 1, 1, [&](Index /*part*/, const auto& put) {
          for_each([&](Index i, Index j, Element value) { put(i, Entry{j, value}); });
        }) {
    for (Index i = 0; i < rows; ++i) put_in_order(rows_[i], i);
  }

  Index rows() const { return rows_.buckets(); }
  Index cols() const { return cols_; }
  Index entries_before(Index i) const { return rows_.items_before(i); }
  Index size() const { return entries_before(rows()); }
  std::span<const Entry> row(Index i) const { return rows_[i]; }

  /// Calls `visit(i, j, value)` on the entries of a block, numbered from its corner.
  void for_each_in(const Block& block, const auto& visit) const {
    for (Index i = 0; i < block.rows; ++i) {
      const std::span<const Entry> line = row(block.first + i * block.step);
      auto entry = block.first_col == 0
                       ? line.begin()
                       : std::ranges::lower_bound(line, block.first_col, {}, &Entry::col);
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
    if (std::ranges::adjacent_find(line, std::ranges::greater_equal{}, &Entry::col) == line.end())
      return;
    std::ranges::sort(line, {}, &Entry::col);
    const auto twice = std::ranges::adjacent_find(line, {}, &Entry::col);
    if (twice != line.end()) fail("X stores row ", i, ", column ", twice->col, " twice");
  }

  Index cols_;
  Buckets<Entry> rows_;
};

}  // namespace linreg::detail
