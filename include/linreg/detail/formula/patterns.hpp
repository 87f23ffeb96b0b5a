// Rows that have the same levels in all categories have the same pattern of non-zeros. This finds
// them, by a radix sort on the levels.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "linreg/detail/formula/model_frame.hpp"

namespace linreg::detail {

class Patterns {
 public:
  /// Half the memory of an Index. Tables with more rows take the dense pass.
  using Row = std::int32_t;

  /// A run's numbers stay in the level 2 cache.
  static constexpr Index longest_run = 1024;

  Patterns(const Specification& specification, const ModelFrame& frame, Execution execution) {
    const std::vector<Digit> digits = digits_of(specification, frame, execution);
    for (const Digit& digit : digits) sort_by(digit);
    const auto differ = [&](Row a, Row b) {
      return std::ranges::any_of(
          digits, [=](const Digit& digit) { return at(digit.values, a) != at(digit.values, b); });
    };
    for (Index k = 1; k < frame.rows(); ++k) {
      if (k - starts_.back() == longest_run || differ(at(order_, k - 1), at(order_, k)))
        starts_.push_back(k);
    }
    starts_.push_back(frame.rows());
  }

  Index runs() const { return std::ssize(starts_) - 1; }
  /// Rows of one pattern, in rising order.
  std::span<const Row> run(Index k) const {
    return {order_.data() + at(starts_, k), order_.data() + at(starts_, k + 1)};
  }

 private:
  /// The levels of some categories as one number.
  struct Digit {
    std::vector<Code> values;
    Index radix = 1;
  };

  static std::vector<Digit> digits_of(const Specification& specification, const ModelFrame& frame,
                                      Execution execution) {
    constexpr Index largest_radix = Index{1} << 16;
    std::vector<Digit> digits;
    for (Index v = 0; v < std::ssize(frame.codes); ++v) {
      const Category* const category = specification.category(v);
      if (category == nullptr) continue;
      const std::vector<Code>& codes = at(frame.codes, v);
      if (digits.empty() || digits.back().radix * category->size() > largest_radix) {
        digits.push_back({codes, category->size()});
        continue;
      }
      Digit& digit = digits.back();
      for_rows(execution, frame.rows(), 1, [&](Index first, Index count) {
        for (Index i = first; i < first + count; ++i)
          at(digit.values, i) += static_cast<Code>(digit.radix) * at(codes, i);
      });
      digit.radix *= category->size();
    }
    return digits;
  }

  /// A stable counting sort.
  void sort_by(const Digit& digit) {
    std::vector<Row> next(static_cast<std::size_t>(digit.radix) + 1);
    for (const Code value : digit.values) ++at(next, value + 1);
    std::partial_sum(next.begin(), next.end(), next.begin());
    std::vector<Row> sorted(digit.values.size());
    for (Row k = 0; k < std::ssize(sorted); ++k) {
      const Row row = order_.empty() ? k : at(order_, k);
      at(sorted, at(next, at(digit.values, row))++) = row;
    }
    order_ = std::move(sorted);
  }

  std::vector<Row> order_;
  std::vector<Index> starts_{0};
};

}  // namespace linreg::detail
