// Columns of data with their type erased. They are asked for a block at a time, so the indirection
// costs nothing, and the solvers behind it are compiled once for all scalars and storage orders.
#pragma once

#include <algorithm>
#include <concepts>
#include <limits>
#include <memory>
#include <optional>
#include <span>

#include "linreg/detail/base/view.hpp"
#include "linreg/detail/kernels/panel.hpp"
#include "linreg/detail/simd/prefetch.hpp"
#include "linreg/detail/simd/word_matrix.hpp"

namespace linreg::detail {

/// The rows first, first + step, … and the columns first_col, first_col + 1, …
struct Block {
  Index first = 0;
  Index rows = 0;
  Index first_col = 0;
  Index cols = 0;
  Index step = 1;
};

/// Where stored columns lie. At most one of these has data.
struct StoredViews : View<float>, View<double>, View<long double> {};

class SparsePass;

class Columns {
 public:
  Index rows;
  Index cols;
  const char* name;  ///< as errors should call it
  double epsilon;    ///< the relative spacing of the numbers as the caller stored them

  /// Whether a double cannot hold these numbers, so that `gather` writes low words too.
  bool has_low_words() const { return epsilon < std::numeric_limits<double>::epsilon(); }

  /// Writes the block, rounded to double, to `out`, row after row with `stride` between them.
  virtual void read(const Block& block, double* out, Index stride) const = 0;
  virtual void gather(const Block& block, const Transform& transform, const Panel& panel,
                      Index first_col) const = 0;
  virtual Footprint footprint(const Block& /*block*/) const { return {}; }
  virtual StoredViews stored() const { return {}; }
  /// Null for columns that are computed rather than stored.
  virtual std::unique_ptr<Columns> transposed() const { return nullptr; }
  /// Null unless so few entries are stored that a pass over just those is the cheaper.
  virtual const SparsePass* sparse_pass() const { return nullptr; }
  virtual ~Columns() = default;

 protected:
  Columns(Index row_count, Index col_count, const char* argument, double spacing)
      : rows(row_count), cols(col_count), name(argument), epsilon(spacing) {}
  Columns(const Columns&) = default;
  Columns& operator=(const Columns&) = default;
};

/// `use(view)`, if the columns are stored in a type whose sums are taken in `Real`.
template <std::floating_point Real>
auto with_stored(const Columns& columns, const auto& use) {
  const StoredViews views = columns.stored();
  const View<Real>& own = views;
  std::optional<decltype(use(own))> result;
  if (own.data != nullptr) result = use(own);
  if constexpr (std::same_as<Real, double>) {
    const View<float>& floats = views;
    if (floats.data != nullptr) result = use(floats);
  }
  return result;
}

template <class Element>
class StoredColumns final : public Columns {
 public:
  StoredColumns(View<Element> view, const char* argument)
      : Columns(view.rows, view.cols, argument,
                static_cast<double>(std::numeric_limits<Element>::epsilon())),
        view_(view) {}

  void read(const Block& block, double* out, Index stride) const override {
    const View<Element> x = part(block);
    for (Index i = 0; i < x.rows; ++i) {
      for (Index j = 0; j < x.cols; ++j) out[i * stride + j] = static_cast<double>(x(i, j));
    }
  }
  void gather(const Block& block, const Transform& transform, const Panel& panel,
              Index first_col) const override {
    detail::gather(part(block), transform, panel, first_col);
  }
  Footprint footprint(const Block& block) const override { return footprint_of(part(block)); }
  StoredViews stored() const override {
    StoredViews views;
    static_cast<View<Element>&>(views) = view_;
    return views;
  }
  std::unique_ptr<Columns> transposed() const override {
    return std::make_unique<StoredColumns>(view_.transposed(), name);
  }

 private:
  View<Element> part(const Block& block) const {
    return {view_.data + block.first * view_.row_stride + block.first_col * view_.col_stride,
            block.rows, block.cols, view_.row_stride * block.step, view_.col_stride};
  }

  View<Element> view_;
};

/// Stands for y where there is none.
inline StoredColumns<double> no_columns() { return {{nullptr, 0, 0, 0, 0}, ""}; }

/// Some consecutive columns of others.
class ColumnRange final : public Columns {
 public:
  ColumnRange(const Columns& all, Index first, Index count)
      : Columns(all.rows, count, all.name, all.epsilon), all_(all), first_(first) {}

  void read(const Block& block, double* out, Index stride) const override {
    all_.read(moved(block), out, stride);
  }
  void gather(const Block& block, const Transform& transform, const Panel& panel,
              Index first_col) const override {
    all_.gather(moved(block), transform, panel, first_col);
  }
  Footprint footprint(const Block& block) const override { return all_.footprint(moved(block)); }

 private:
  Block moved(const Block& block) const {
    return {block.first, block.rows, first_ + block.first_col, block.cols, block.step};
  }

  const Columns& all_;
  Index first_;
};

/// Any choice among other columns.
class SelectedColumns final : public Columns {
 public:
  SelectedColumns(const Columns& all, std::span<const Index> chosen)
      : Columns(all.rows, std::ssize(chosen), all.name, all.epsilon),
        all_(all),
        chosen_(chosen.data()) {}

  void read(const Block& block, double* out, Index stride) const override {
    for (Index j = 0; j < block.cols; ++j) all_.read(column(block, j), out + j, stride);
  }
  void gather(const Block& block, const Transform& transform, const Panel& panel,
              Index first_col) const override {
    for (Index j = 0; j < block.cols; ++j)
      all_.gather(column(block, j), {transform.origin + j, transform.root}, panel, first_col + j);
  }

 private:
  Block column(const Block& block, Index j) const {
    return {block.first, block.rows, chosen_[block.first_col + j], 1, block.step};
  }

  const Columns& all_;
  const Index* chosen_;
};

/// Some columns, and then others.
class JoinedColumns final : public Columns {
 public:
  JoinedColumns(const Columns& left, const Columns& right)
      : Columns(left.rows, left.cols + right.cols, left.name, left.epsilon),
        left_(left),
        right_(right) {}

  void read(const Block& block, double* out, Index stride) const override {
    for_parts(block, [&](const Columns& own, const Block& part, Index j) {
      own.read(part, out + j, stride);
    });
  }
  void gather(const Block& block, const Transform& transform, const Panel& panel,
              Index first_col) const override {
    for_parts(block, [&](const Columns& own, const Block& part, Index j) {
      own.gather(part, {transform.origin + j, transform.root}, panel, first_col + j);
    });
  }

 private:
  /// `visit(columns, part, j)`, where the part starts at the block's column j.
  void for_parts(const Block& block, const auto& visit) const {
    const Index in_left = std::clamp<Index>(left_.cols - block.first_col, 0, block.cols);
    if (in_left > 0)
      visit(left_, Block{block.first, block.rows, block.first_col, in_left, block.step}, 0);
    if (in_left == block.cols) return;
    const Index first = block.first_col + in_left - left_.cols;
    visit(right_, Block{block.first, block.rows, first, block.cols - in_left, block.step}, in_left);
  }

  const Columns& left_;
  const Columns& right_;
};

/// Columns of double words that the library itself has computed.
class WordColumns final : public Columns {
 public:
  /// Each row of `lines`, from its element `first` on, is one column.
  WordColumns(const WordMatrix& lines, Index first)
      : Columns(lines.cols() - first, lines.rows(), "an intermediate result", double_word_epsilon),
        high_({lines.row(0).high + first, rows, cols, 1, lines.stride()}, name),
        low_({lines.row(0).low + first, rows, cols, 1, lines.stride()}, name) {}

  void read(const Block& block, double* out, Index stride) const override {
    high_.read(block, out, stride);
  }
  void gather(const Block& block, const Transform& transform, const Panel& panel,
              Index first_col) const override {
    high_.gather(block, transform, panel, first_col);
    if (panel.low == nullptr) return;
    low_.gather(block, transform, {panel.form, panel.isa, panel.stride, panel.low}, first_col);
  }

 private:
  StoredColumns<double> high_;
  StoredColumns<double> low_;
};

}  // namespace linreg::detail
