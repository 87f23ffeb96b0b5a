// Hands out the next block of rows a stretch at a time, so that its loads overlap the arithmetic.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "linreg/detail/base/floating_point.hpp"
#include "linreg/detail/base/view.hpp"
#include "linreg/detail/simd/buffer.hpp"

namespace linreg::detail {

/// The memory of a block: `runs` runs of `bytes` bytes, `stride` bytes apart, which the next block
/// continues. Addresses are integers, since a prefetch may point past the end of an array.
struct Footprint {
  std::uintptr_t start = 0;
  Index runs = 0;
  Index bytes = 0;
  Index stride = 0;
};

template <class Element>
Footprint footprint_of(View<Element> x) {
  constexpr Index size = sizeof(Element);
  const auto start = reinterpret_cast<std::uintptr_t>(x.data);
  if (x.row_stride == 1) return {start, x.cols, x.rows * size, x.col_stride * size};
  const bool nearly_dense = x.col_stride == 1 && x.row_stride > 0 && x.row_stride <= 2 * x.cols + 8;
  return nearly_dense ? Footprint{start, 1, x.rows * x.row_stride * size} : Footprint{};
}

LINREG_INLINE void prefetch(const void* place) {
  prefetch(reinterpret_cast<std::uintptr_t>(place));
}

/// A run of memory with one cache line for every eight rows of a block.
struct Stretch {
  std::uintptr_t start;
  std::uintptr_t advance;  ///< from one block to the next
};

/// The stretches that one loop over a block's rows is to fetch.
struct Stretches {
  const Stretch* first = nullptr;
  Index count = 0;

  /// For a loop that takes `Step` rows at a time.
  template <int Step>
  LINREG_INLINE void fetch(Index row) const {
    if (Step < 8 && row % 8 != 0) return;
    for (Index i = 0; i < count; ++i)
      prefetch(first[i].start + static_cast<std::uintptr_t>(row) * sizeof(double));
  }
  /// Splits off up to `most` of them.
  LINREG_INLINE Stretches take(Index most) {
    const Stretches taken{first, std::min(most, count)};
    *this = {first + taken.count, count - taken.count};
    return taken;
  }
};

/// Memory is busy only while requests are in flight, and it queues few. So every loop over a block
/// fetches a share of the next one, in proportion to the time that it takes.
class Prefetcher {
 public:
  /// `footprint` is that of the first block, which has `rows` rows.
  void add(const Footprint& footprint, Index rows) {
    // The line that a run starts in comes with the block before it.
    const std::uintptr_t start = footprint.start + cache_line - 1;
    for (Index run = 0; run < footprint.runs; ++run) {
      for (Index byte = 0; byte < footprint.bytes; byte += rows * Index{sizeof(double)}) {
        stretches_.push_back({start + static_cast<std::uintptr_t>(run * footprint.stride + byte),
                              static_cast<std::uintptr_t>(footprint.bytes)});
      }
    }
  }

  /// Moves on by a block, whose loops are taken to cost what the last one's did.
  void start_block() {
    for (Stretch& stretch : stretches_) stretch.start += stretch.advance;
    left_ = {stretches_.data(), std::ssize(stretches_)};
    block_effort_ = std::exchange(effort_, 0);
    credit_ = 0;
  }

  /// For a loop whose every step takes as long as `effort` multiply-adds.
  Stretches next(Index effort) {
    effort_ += effort;
    Index count = 0;
    for (credit_ += effort * std::ssize(stretches_); credit_ > 0 && count < left_.count; ++count)
      credit_ -= block_effort_;
    return left_.take(count);
  }

 private:
  std::vector<Stretch> stretches_;
  Stretches left_;
  Index effort_ = 0;
  Index block_effort_ = 0;
  Index credit_ = 0;
};

}  // namespace linreg::detail
