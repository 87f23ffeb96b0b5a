// A formula's columns at the rows of a frame, as Columns. They are computed on demand, never
// stored.
#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "linreg/detail/formula/pattern_products.hpp"
#include "linreg/detail/kernels/affine.hpp"

namespace linreg::detail {

class ModelMatrix final : public Columns, SparsePass {
 public:
  ModelMatrix(const Layout& layout, const ModelFrame& frame)
      : Columns(frame.rows(), layout.columns, "the formula's matrix", double_epsilon),
        layout_(layout),
        frame_(frame) {}

  /// Offers the pass by patterns from now on, if that is the cheaper.
  void find_patterns(const Specification& specification, Execution execution) {
    constexpr double work_of_filling = 40;  // for each element of a dense block
    const auto width = static_cast<double>(cols + 2);
    const double dense_work = static_cast<double>(rows) * width * (width + work_of_filling);
    const bool has_levels = std::ranges::any_of(
        layout_.terms, [](const auto& term) { return !term.indicators.empty(); });
    if (!has_levels || static_cast<double>(rows) > std::numeric_limits<Patterns::Row>::max())
      return;
    if (work_by_patterns(layout_, rows, 1) > dense_work) return;
    patterns_.emplace(specification, frame_, execution);
    if (work_by_patterns(layout_, rows, patterns_->runs()) > dense_work) patterns_.reset();
  }

  /// Calls `visit(i, j, value)` on all of a block that may be other than zero.
  void for_each_in(const Block& block, const auto& visit) const {
    for_terms(block, [&](const TermColumns& term, Index top, const View<double>& carriers,
                         const Index* cells) {
      for (Index k = 0; k < carriers.cols; ++k) {
        for (Index i = 0; i < carriers.rows; ++i) {
          const Index j = term.first + cells[i] + k - block.first_col;
          if (cells[i] >= 0 && j >= 0 && j < block.cols) visit(top + i, j, carriers(i, k));
        }
      }
    });
  }

  /// The values of a function of these columns. One that overflows is not finite.
  Vector<double> values_of(const Affine<double>& function) const {
    // Only columns without levels are taken about their centres, so that the others' zeros are
    // free.
    double level = function.at_centre;
    for (const TermColumns& term : layout_.terms) {
      if (!term.indicators.empty())
        level -= function.slopes()
                     .segment(term.first, term.width)
                     .dot(function.centre().segment(term.first, term.width));
    }
    auto result = allocate<Vector<double>>(rows, 1);
    const Index cost = 4 * (std::ssize(layout_.terms) + layout_.carriers());
    for_rows(default_execution(), rows, cost, [&](Index first, Index count) {
      result.segment(first, count).fill(level);
      for_terms({first, count, 0, cols}, [&](const TermColumns& term, Index top,
                                             const View<double>& carriers, const Index* cells) {
        double* const out = result.data() + first + top;
        for (Index k = 0; k < carriers.cols; ++k) {
          const double* const slopes = function.slopes().data() + term.first + k;
          const double centre = term.indicators.empty() ? function.centre()(term.first + k) : 0;
          for (Index i = 0; i < carriers.rows; ++i) {
            if (cells[i] >= 0) out[i] += (carriers(i, k) - centre) * slopes[cells[i]];
          }
        }
      });
    });
    return result;
  }

  Matrix<double> dense() const {
    check_result_size(static_cast<double>(rows), static_cast<double>(cols), name);
    Matrix<double> result = Matrix<double>::Zero(rows, cols);
    for_each_in({0, rows, 0, cols}, [&](Index i, Index j, double value) { result(i, j) = value; });
    return result;
  }

  /// As an Eigen sparse matrix by rows.
  template <class Sparse>
  Sparse sparse() const {
    Eigen::VectorX<Index> sizes = Eigen::VectorX<Index>::Zero(rows);
    for_each_in({0, rows, 0, cols}, [&](Index i, Index, double) { ++sizes(i); });
    Sparse result(rows, cols);
    result.reserve(sizes);
    for_each_in({0, rows, 0, cols},
                [&](Index i, Index j, double value) { result.insert(i, j) = value; });
    result.makeCompressed();
    return result;
  }

  void read(const Block& block, double* out, Index stride) const override {
    read_entries(block, out, stride, [&](const auto& visit) { for_each_in(block, visit); });
  }
  void gather(const Block& block, const Transform& transform, const Panel& panel,
              Index first_col) const override {
    const Index end = block.first_col + block.cols;
    Index done = block.first_col;
    const auto part_to = [&](Index next, const auto& gather_part) {
      const Index skipped = done - block.first_col;
      if (next > done) {
        gather_part(Block{block.first, block.rows, done, next - done, block.step},
                    Transform{transform.origin + skipped, transform.root}, first_col + skipped);
      }
      done = next;
    };
    const auto by_entries = [&](const Block& part, const Transform& own, Index col) {
      gather_entries<double>(part, own, panel, col,
                             [&](const auto& visit) { for_each_in(part, visit); });
    };
    // A wide term without levels is dense, and goes to the panel as it is.
    for (const TermColumns& term : layout_.terms) {
      if (!term.indicators.empty() || term.width < widest_pack || term.first < done ||
          term.first + term.width > end)
        continue;
      part_to(term.first, by_entries);
      part_to(term.first + term.width, [&](const Block& part, const Transform& own, Index col) {
        const Matrix<double> carriers =
            Product<>(layout_.group_of(term).bases)
                .evaluate({inputs_at(part), layout_.inputs, 0, part.rows});
        detail::gather(const_view_of(carriers), own, panel, col);
      });
    }
    part_to(end, by_entries);
  }
  std::unique_ptr<Columns> transposed() const override {
    return std::make_unique<SparseColumns<double>>(by_columns(), name);
  }
  const SparsePass* sparse_pass() const override { return patterns_ ? this : nullptr; }

 private:
  StoredColumns<double> inputs_at(const Block& block) const {
    View<double> numbers = const_view_of(frame_.numbers).middle_rows(block.first, block.rows);
    numbers.row_stride = block.step;
    return {numbers, "the formula's numbers"};
  }

  /// Calls `visit(term, top, carriers, cells)` for each term that has columns in the block, and
  /// each run of rows from its row `top`. `cells` holds each row's `TermColumns::cell`.
  void for_terms(const Block& block, const auto& visit) const {
    const auto begin = std::ranges::partition_point(layout_.terms, [&](const TermColumns& term) {
      return term.first + term.width <= block.first_col;
    });
    constexpr Index run = most_panel_rows;
    std::vector<Index> cells(static_cast<std::size_t>(std::min(run, block.rows)));
    const StoredColumns<double> inputs = inputs_at(block);
    for (Index top = 0; top < block.rows; top += run) {
      const Index count = std::min(run, block.rows - top);
      Matrix<double> carriers;
      Index group_at_hand = 0;
      for (auto term = begin;
           term != layout_.terms.end() && term->first < block.first_col + block.cols; ++term) {
        if (term->width == 0) continue;
        if (term->group != 0 && term->group != group_at_hand) {
          carriers = Product<>(layout_.group_of(*term).bases)
                         .evaluate({inputs, layout_.inputs, top, count});
          group_at_hand = term->group;
        }
        find_cells(*term, {block.first + top * block.step, count, 0, 0, block.step}, cells.data());
        visit(
            *term, top,
            term->group == 0 ? View<double>{unit_roots.data(), count, 1} : const_view_of(carriers),
            cells.data());
      }
    }
  }

  /// As `TermColumns::cell`, a category at a time. A row in no cell gets some negative number.
  void find_cells(const TermColumns& term, const Block& block, Index* cells) const {
    std::fill_n(cells, block.rows, 0);
    for (const Indicator& indicator : term.indicators) {
      const Code* const codes = at(frame_.codes, indicator.variable).data() + block.first;
      for (Index i = 0; i < block.rows; ++i) {
        const Index place = codes[i * block.step] - indicator.first_level;
        cells[i] += place < 0 ? -term.width : place * indicator.stride;
      }
    }
  }

  WordMatrix cross_products(const Dataset& data, const Frame& frame, Execution execution,
                            WeightTally& tally) const override {
    return PatternProducts(layout_, frame_, data, frame).sum(*patterns_, execution, tally);
  }
  /// All are doubles.
  void raise_epsilons(const Dataset& /*data*/, double* /*epsilons*/) const override {}
  SparseRows<double> by_columns() const override {
    return {cols, rows, [this](const auto& visit) {
              for_each_in({0, rows, 0, cols}, [&](Index i, Index j, double value) {
                if (!is_finite(value)) fail_on_value(value, name, i, j);
                visit(j, i, value);
              });
            }};
  }

  const Layout& layout_;
  const ModelFrame& frame_;
  std::optional<Patterns> patterns_;
};

/// The left side and the weights of a frame of training rows.
class TargetColumns {
 public:
  explicit TargetColumns(const ModelFrame& frame)
      : y_(const_view_of(frame.y), "the left side"),
        weights_(const_view_of(frame.weights), "weights") {}

  const Columns* weights() const { return weights_.rows > 0 ? &weights_ : nullptr; }
  Dataset of(const Columns& x) const { return {x, y_, weights()}; }

 private:
  StoredColumns<double> y_;
  StoredColumns<double> weights_;
};

}  // namespace linreg::detail
