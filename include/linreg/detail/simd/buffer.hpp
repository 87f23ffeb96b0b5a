// Working storage for the kernels: aligned to a cache line, and inside the object while it is
// small, since on a small problem the allocator would cost more than the arithmetic. Any
// call must fit a stack of 48 KB, so what is small ends at a few KB.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "linreg/detail/base/view.hpp"
#include "linreg/detail/platform/system.hpp"

namespace linreg::detail {

inline constexpr std::size_t cache_line = 64;

/// Blocks of this many doubles stay within the level 1 and the level 2 cache.
inline constexpr Index level_1_elements = 4096;
inline constexpr Index level_2_elements = 32768;

/// Rows for a block that stays in cache, fills a pack, and is not needlessly long.
constexpr Index rows_in_cache(Index cols, Index elements = level_2_elements) {
  return std::clamp<Index>(elements / std::max<Index>(cols, 1), 8, 1024);
}

/// On huge pages if it is large.
template <class Item>
std::unique_ptr<Item[]> uninitialised_array(std::size_t count) {
  auto items = std::make_unique_for_overwrite<Item[]>(count);
  advise_huge_pages(items.get(), count * sizeof(Item));
  return items;
}

/// `size` doubles, uninitialised unless a value is given; the first `Local` need no allocation.
/// What holds one needs a constructor: GCC starts an aggregate by zeroing all of it.
template <std::size_t Local = 16>
class Buffer {
 public:
  Buffer() {}  // which would zero the storage
  explicit Buffer(Index size) { allocate(size); }
  Buffer(Index size, double value) : Buffer(size) { fill(value); }
  Buffer(const Buffer& other) : Buffer(other.size_) { std::copy_n(other.data_, size_, data_); }
  Buffer(Buffer&& other) noexcept { take(other); }
  Buffer& operator=(const Buffer& other) {
    if (this == &other) return *this;
    if (size_ != other.size_) allocate(other.size_);
    std::copy_n(other.data_, size_, data_);
    return *this;
  }
  Buffer& operator=(Buffer&& other) noexcept {
    if (this != &other) take(other);
    return *this;
  }
  ~Buffer() = default;

  Index size() const { return size_; }
  double* data() { return data_; }
  const double* data() const { return data_; }
  double& operator[](Index i) { return data_[i]; }
  double operator[](Index i) const { return data_[i]; }
  void fill(double value) { std::fill_n(data_, size_, value); }

 private:
  static constexpr std::size_t slack = cache_line / sizeof(double);

  LINREG_NOINLINE void allocate(Index size) {
    const auto count = static_cast<std::size_t>(size);
    double* storage = local_.data();
    if (count > Local) {
      heap_ = uninitialised_array<double>(count + slack);
      storage = heap_.get();
    }
    size_ = size;
    data_ = align_up(storage, cache_line);
  }
  LINREG_NOINLINE void take(Buffer& other) noexcept {
    size_ = other.size_;
    if (static_cast<std::size_t>(size_) > Local) {
      heap_ = std::move(other.heap_);
      data_ = other.data_;
      other.size_ = 0;
    } else {
      data_ = align_up(local_.data(), cache_line);
      std::copy_n(other.data_, size_, data_);
    }
  }

  Index size_ = 0;
  double* data_ = nullptr;
  std::unique_ptr<double[]> heap_;
  std::array<double, Local + slack> local_;
};

}  // namespace linreg::detail
