// A counting sort. Each bucket keeps its items in the order that they came, whatever the threads.
#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "linreg/detail/simd/buffer.hpp"
#include "linreg/detail/simd/threads.hpp"

namespace linreg::detail {

template <class Item>
class Buckets {
 public:
  Buckets() = default;

  /// `for_each(part, put)` calls `put(bucket, item)` on each item of a part. It is called twice for
  /// each part, by a team of threads.
  Buckets(Index buckets, Index parts, int team, const auto& for_each)
      : starts_(static_cast<std::size_t>(buckets) + 1) {
    // For each part and bucket, the count of its items, and then where the next one goes.
    const Index stride = buckets + Index{cache_line / sizeof(Index)};
    std::vector<Index> next(static_cast<std::size_t>(parts * stride));
    parallel_for(team, parts, [&](Index part) {
      Index* const counts = &at(next, part * stride);
      for_each(part, [counts](Index bucket, const Item&) { ++counts[bucket]; });
    });
    Index total = 0;
    for (Index bucket = 0; bucket < buckets; ++bucket) {
      for (Index part = 0; part < parts; ++part)
        total += std::exchange(at(next, part * stride + bucket), total);
      at(starts_, bucket + 1) = total;
    }
    items_ = uninitialised_array<Item>(static_cast<std::size_t>(total));
    parallel_for(team, parts, [&](Index part) {
      Index* const places = &at(next, part * stride);
      Item* const items = items_.get();
      for_each(part, [=](Index bucket, const Item& item) { items[places[bucket]++] = item; });
    });
  }

  Index buckets() const { return std::ssize(starts_) - 1; }
  Index items_before(Index bucket) const { return at(starts_, bucket); }
  std::span<Item> operator[](Index bucket) const {
    return {items_.get() + items_before(bucket), items_.get() + items_before(bucket + 1)};
  }

 private:
  std::vector<Index> starts_;
  std::unique_ptr<Item[]> items_;
};

}  // namespace linreg::detail
