// Rows of [weight X y] from stored data, as rolling windows want them. A skipped row is all zeros.
#pragma once

#include <algorithm>

#include "linreg/detail/data/chosen_rows.hpp"

namespace linreg::detail {

class RowReader {
 public:
  RowReader(const Dataset& data, bool skip_missing)
      : width(data.width()),
        weighted(data.weights != nullptr || skip_missing),
        epsilon(data.x.epsilon),
        x_(data.x.stored()),
        y_(data.y.stored()),
        weights_(data.weights == nullptr ? StoredViews{} : data.weights->stored()),
        skip_missing_(skip_missing) {}

  const Index width;
  const bool weighted;
  const double epsilon;

  /// Writes the row's numbers `stride` apart.
  LINREG_INLINE void read(Index i, double* out, Index stride) const {
    *out = 1;
    copy(weights_, i, out, stride);
    copy(x_, i, out + stride, stride);
    copy(y_, i, out + (width - 1) * stride, stride);
    if (!skip_missing_) return;
    bool missing = false;
    for (Index j = 0; j < width; ++j) missing |= is_nan(out[j * stride]);
    for (Index j = 0; j < width && missing; ++j) out[j * stride] = 0;
  }

 private:
  LINREG_INLINE static void copy(const StoredViews& views, Index i, double* out, Index stride) {
    // The lanes read more columns at once than the hardware can follow.
    const auto from = [=]<class Element>(const View<Element>& view) LINREG_INLINE_LAMBDA {
      const Index ahead = std::min(i + 3 * widest_pack, view.rows - 1);
      for (Index j = 0; j < view.cols; ++j) {
        out[j * stride] = static_cast<double>(view(i, j));
        prefetch(&view(ahead, j));
      }
    };
    const View<double>& doubles = views;
    const View<float>& floats = views;
    if (doubles.data != nullptr) return from(doubles);
    if (floats.data != nullptr) from(floats);
  }

  StoredViews x_;
  StoredViews y_;
  StoredViews weights_;
  bool skip_missing_;
};

/// Some rows in cache, by columns, as `SmallRows`.
struct RowBlock {
  const double* values;
  Index stride;
  Index count;
  bool weighted;
  double epsilon;

  LINREG_INLINE double operator()(Index i, Index j) const { return values[i + j * stride]; }
  template <class Isa, bool Full>
  LINREG_INLINE Pack<Isa> load(Index i, Index j, Index left) const {
    return load_run<Isa, Full>(values + i + j * stride, left);
  }
};

/// Any number of rows as `SmallRows`, through one block that follows the reading.
class BufferedRows {
 public:
  BufferedRows(const RowReader& reader, Index first, Index rows)
      : count(rows),
        weighted(reader.weighted),
        epsilon(reader.epsilon),
        reader_(reader),
        first_(first),
        stride_(std::min(rows, most_rows) | 1),
        values_(stride_ * reader.width) {}

  const Index count;
  const bool weighted;
  const double epsilon;

  LINREG_INLINE double operator()(Index i, Index j) const {
    if (i / most_rows != held_) hold(i / most_rows);
    return values_[i % most_rows + j * stride_];
  }
  void for_blocks(const auto& visit) const {
    for (Index block = 0; block * most_rows < count; ++block) {
      if (block != held_) hold(block);
      visit(RowBlock{values_.data(), stride_, rows_in(block), weighted, epsilon});
    }
  }

 private:
  static constexpr Index most_rows = 512;

  Index rows_in(Index block) const { return std::min(most_rows, count - block * most_rows); }
  LINREG_NOINLINE void hold(Index block) const {
    held_ = block;
    for (Index i = 0; i < rows_in(block); ++i)
      reader_.read(first_ + block * most_rows + i, &values_[i], stride_);
  }

  const RowReader& reader_;
  Index first_;
  Index stride_;
  mutable Buffer<> values_;
  mutable Index held_ = -1;
};

}  // namespace linreg::detail
