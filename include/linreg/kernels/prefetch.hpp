// Hands out the next block of rows a stretch at a time, so that its loads overlap the arithmetic.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "linreg/base/floating_point.hpp"
#include "linreg/kernels/buffer.hpp"
#include "linreg/kernels/view.hpp"

namespace linreg::detail {

/// The memory of a block: `runs` runs of `bytes` bytes, `stride` bytes apart. Addresses are
/// integers, since a prefetch may point past the end of an array.
struct Footprint {
  std::uintptr_t start = 0;
  Index runs = 0;
  Index bytes = 0;
  Index stride = 0;
  Index advance = 0;  ///< from this block to the next
};

template <class Element>
Footprint footprint_of(View<Element> x) {
  constexpr Index size = sizeof(Element);
  const auto start = reinterpret_cast<std::uintptr_t>(x.data);
  if (x.row_stride == 1) return {start, x.cols, x.rows * size, x.col_stride * size, x.rows * size};
  const bool nearly_dense = x.col_stride == 1 && x.row_stride > 0 && x.row_stride <= 2 * x.cols + 8;
  return nearly_dense
             ? Footprint{start, 1, x.rows * x.row_stride * size, 0, x.rows * x.row_stride * size}
             : Footprint{};
}

LINREG_INLINE void prefetch([[maybe_unused]] std::uintptr_t address) {
#if defined(__GNUC__)
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 3);
#endif
}

/// The starts of the stretches that one tile is to fetch.
struct Stretches {
  static constexpr int most = 6;
  std::array<std::uintptr_t, most> start;
  int count = 0;

  LINREG_INLINE void fetch(Index byte) const {
    for (int i = 0; i < count; ++i)
      prefetch(start[static_cast<std::size_t>(i)] + static_cast<std::uintptr_t>(byte));
  }
};

class Prefetcher {
 public:
  void add(const Footprint& footprint) {
    if (footprint.runs > 0) pending_[count_++] = footprint;
  }

  /// Moves on to the next block, and plans to hand it out in stretches of `bytes`, over `calls`
  /// calls of `next`. The first plan holds for all blocks.
  void start_block(Index bytes, Index calls) {
    for (std::size_t i = 0; i < count_; ++i)
      pending_[i].start += static_cast<std::uintptr_t>(pending_[i].advance);
    current_ = 0;
    run_ = offset_ = credit_ = 0;
    if (bytes_ != 0) return;
    bytes_ = bytes;
    calls_ = calls;
    for (std::size_t i = 0; i < count_; ++i)
      total_ += pending_[i].runs * ceil_div(pending_[i].bytes, bytes);
  }

  [[gnu::noinline]] void next(Stretches& out) {
    out.count = 0;
    for (credit_ += total_; credit_ > 0 && current_ < count_ && out.count < Stretches::most;
         credit_ -= calls_) {
      const Footprint& footprint = pending_[current_];
      out.start[static_cast<std::size_t>(out.count++)] =
          footprint.start + static_cast<std::uintptr_t>(run_ * footprint.stride + offset_);
      offset_ += bytes_;
      if (offset_ < footprint.bytes) continue;
      offset_ = 0;
      if (++run_ < footprint.runs) continue;
      run_ = 0;
      ++current_;
    }
  }

 private:
  std::array<Footprint, 3> pending_;
  std::size_t count_ = 0;
  std::size_t current_ = 0;
  Index run_ = 0;
  Index offset_ = 0;
  Index bytes_ = 0;
  Index total_ = 0;
  Index calls_ = 1;
  Index credit_ = 0;
};

}  // namespace linreg::detail
