// A sparse X as Columns. Blocks are made dense on demand, so every solver can read it, and where
// few entries are stored it offers the pass that touches only those.
#pragma once

#include <algorithm>
#include <concepts>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "linreg/detail/data/checks.hpp"
#include "linreg/detail/data/rounding.hpp"
#include "linreg/detail/kernels/sparse_products.hpp"

namespace linreg::detail {

/// `Columns::read` for a block whose entries `for_each(visit)` gives, as `visit(i, j, value)`.
void read_entries(const Block& block, double* out, Index stride, const auto& for_each) {
  for (Index i = 0; i < block.rows; ++i) std::fill_n(out + i * stride, block.cols, 0.0);
  for_each([&](Index i, Index j, auto value) { out[i * stride + j] = static_cast<double>(value); });
}

/// Likewise `Columns::gather`.
template <std::floating_point Element>
void gather_entries(const Block& block, const Transform& transform, const Panel& panel,
                    Index first_col, const auto& for_each) {
  // The order that the panel has, which spares it a transposition.
  const Index row_stride = panel.form == Form::inner ? 1 : block.cols;
  const Index col_stride = panel.form == Form::inner ? block.rows : 1;
  std::vector<Element> dense(static_cast<std::size_t>(block.rows * block.cols));
  Element* const values = dense.data();
  for_each(
      [&](Index i, Index j, Element value) { values[i * row_stride + j * col_stride] = value; });
  gather(View<Element>{values, block.rows, block.cols, row_stride, col_stride}, transform, panel,
         first_col);
}

template <std::floating_point Element>
class SparseColumns final : public Columns, SparsePass {
 public:
  SparseColumns(SparseRows<Element> entries, const char* argument)
      : Columns(entries.rows(), entries.cols(), argument,
                static_cast<double>(std::numeric_limits<Element>::epsilon())),
        entries_(std::move(entries)),
        has_few_entries_(is_cheaper_sparse(entries_)) {}

  void read(const Block& block, double* out, Index stride) const override {
    read_entries(block, out, stride,
                 [&](const auto& visit) { entries_.for_each_in(block, visit); });
  }
  void gather(const Block& block, const Transform& transform, const Panel& panel,
              Index first_col) const override {
    gather_entries<Element>(block, transform, panel, first_col,
                            [&](const auto& visit) { entries_.for_each_in(block, visit); });
  }
  std::unique_ptr<Columns> transposed() const override {
    return std::make_unique<SparseColumns>(entries_.transposed(), name);
  }
  const SparsePass* sparse_pass() const override { return has_few_entries_ ? this : nullptr; }

 private:
  WordMatrix cross_products(const Dataset& data, const Frame& frame, Execution execution,
                            WeightTally& tally) const override {
    const ShiftedRows<Element> z(entries_, data, frame, execution);
    tally += z.tally();
    return z.cross_products();
  }

  void raise_epsilons(const Dataset& data, double* epsilons) const override {
    Buffer<> weights(rows, 1.0);
    if (data.weights != nullptr) data.weights->read({0, rows, 0, 1}, weights.data(), 1);
    entries_.for_each_in({0, rows, 0, cols}, [&](Index i, Index j, Element value) {
      if (weights[i] != 0) epsilons[j] = std::max(epsilons[j], epsilon_of(value));
    });
  }

  SparseRows<double> by_columns() const override { return entries_.template transposed<double>(); }

  SparseRows<Element> entries_;
  bool has_few_entries_;
};

}  // namespace linreg::detail
