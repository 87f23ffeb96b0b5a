// Blocks of rows times a small matrix T: q = √w · [1, x − centre] · T.
//
// With a model's inverse root as T, the columns of q are orthonormal, so leverages are plain sums
// of squares, and sums of their products lose nothing to the conditioning of X.
#pragma once

#include <algorithm>
#include <concepts>
#include <vector>

#include "linreg/detail/kernels/affine.hpp"
#include "linreg/detail/kernels/cross_products.hpp"
#include "linreg/detail/kernels/subtract_rows.hpp"

namespace linreg::detail {

/// A row this near to leverage 1 is fitted exactly whatever its y, so its residual says nothing.
inline constexpr double full_leverage_margin = 1e-8;

/// What all blocks share.
struct Projection {
  static constexpr Index block = 256;

  const Dataset& data;
  const Matrix<double>& map;  ///< T, in its first 1 + predictors rows
  Vector<double> slopes;
  Execution execution;
  Frame frame;
  Plan plan;

  /// Takes its centre from `function`, and measures y from its level.
  template <std::floating_point Real>
  Projection(const Dataset& dataset, const Affine<Real>& function, const Matrix<double>& T,
             Execution where)
      : data(dataset),
        map(T),
        slopes(function.slopes().template cast<double>()),
        execution(where),
        frame(data.width()),
        plan{.width = data.width(),
             .double_word = false,
             .isa = where.isa,
             .form = Form::inner,
             .block = block} {
    for (Index j = 0; j < data.predictors; ++j)
      frame.origin[1 + j] = static_cast<double>(function.centre()(j));
    if (data.y.cols > 0) frame.origin[data.width() - 1] = static_cast<double>(function.at_centre);
  }
};

/// One thread's block.
template <Deferred Double = double>
class ProjectedRows {
 public:
  using Strip = Eigen::Map<Eigen::ArrayX<Double>, Eigen::Aligned64>;

  explicit ProjectedRows(const Projection& shared)
      : shared_(shared),
        packer_(shared.data, shared.frame, shared.plan, {1, shared.execution.isa}),
        strips_(shared.map.cols() + 2, std::min(Projection::block, shared.data.rows), false) {
    for (Index k = 0; k < shared.map.cols(); ++k) {
      Index length = 1 + shared.data.predictors;
      while (length > 0 && shared.map(length - 1, k) == 0) --length;
      lengths_.push_back(length);
    }
  }

  /// Calls `visit(first)` after loading each block of `count` rows from `start`.
  void for_blocks(Index start, Index count, const auto& visit) {
    packer_.expect_rows(start, count);
    for (Index first = start; first < start + count; first += Projection::block) {
      load(first, std::min(Projection::block, start + count - first));
      visit(first);
    }
  }

  Index rows() const { return rows_; }
  Index size() const { return std::ssize(lengths_); }
  Strip q(Index k) { return {strips_.row(k).high, rows_}; }
  /// out = Σₖ factors[k] · q(k), for whole packs.
  void combine(const double* factors, double* out) const {
    combine_rows(shared_.execution.isa, out, {{factors}, strips_.row(0), strips_.stride(), size()},
                 rows_);
  }
  Strip root_weight() { return {packer_.panel().high, rows_}; }
  /// √w · (y − level).
  Strip y() {
    return {packer_.panel().high + (1 + shared_.data.predictors) * packer_.panel().stride, rows_};
  }
  /// √w · (y − fitted).
  Strip residual() { return q(size()); }
  /// ‖q‖² for each row.
  Strip leverage() { return leverage(size()); }
  /// Likewise of the first `count` coordinates.
  Strip leverage(Index count) {
    dispatch(shared_.execution.isa,
             [first = strips_.row(0).high, stride = strips_.stride(), count,
              out = strips_.row(size() + 1).high, rows = rows_]<class Isa>() LINREG_INLINE_LAMBDA {
               for (Index i = 0; i < rows; i += Isa::lanes) {
                 Pack<Isa> sum = Pack<Isa>::zero();
                 for (Index k = 0; k < count; ++k)
                   sum = multiply_add(Pack<Isa>::load(first + k * stride + i),
                                      Pack<Isa>::load(first + k * stride + i), sum);
                 sum.store(out + i);
               }
             });
    return q(size() + 1);
  }

 private:
  void load(Index first, Index rows) {
    rows_ = rows;
    packer_.weigh(first, rows);
    packer_.pack(first, rows, Arithmetic::plain);
    const Panel panel = packer_.panel();
    const InstructionSet isa = shared_.execution.isa;
    for (Index k = 0; k < size(); ++k) {
      const Stretches own = packer_.ahead().next(2 * effort_of_gathering);
      for (Index row = 0; row < rows && own.count > 0; row += widest_pack)
        own.fetch<widest_pack>(row);
      combine_rows(
          isa, strips_.row(k).high,
          {{&shared_.map(0, k)}, {panel.high}, panel.stride, lengths_[static_cast<std::size_t>(k)]},
          rows);
    }
    combine_rows(
        isa, strips_.row(size()).high,
        {{shared_.slopes.data()}, {panel.high + panel.stride}, panel.stride, shared_.slopes.size()},
        rows);
    if (shared_.data.y.cols > 0) residual() = y() - residual();
    // Even a slope of zero passes on a NaN or an infinity.
    if (!is_finite(residual().sum() + root_weight().sum())) check_values(shared_.data);
  }

  const Projection& shared_;
  Packer packer_;
  WordMatrix strips_;
  std::vector<Index> lengths_;  ///< of each column of T, less its trailing zeros
  Index rows_ = 0;
};

/// `for_rows` for projected rows: the task is `task(rows, first, count)`, and calls
/// `rows.for_blocks(first, count, visit)`.
template <Deferred Double = double>
auto for_projected(const Projection& projection, const auto& task) {
  const Index cost = projection.data.width() * (2 + projection.map.cols() / widest_pack);
  return for_rows(projection.execution, projection.data.rows, cost, [&](Index first, Index count) {
    ProjectedRows<Double> rows(projection);
    return task(rows, first, count);
  });
}

}  // namespace linreg::detail
