// One problem of a batch, as runs of doubles that packs can be loaded from.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstdint>

#include "linreg/detail/data/chosen_rows.hpp"

namespace linreg::detail {

/// Past these, `fit`'s own kernels are the quicker.
inline constexpr Index widest_small = 18;
inline constexpr Index most_small_rows = 1024;

/// Which of the data makes one problem.
struct ProblemRows {
  Index first;
  Index count;
  const Index* listed;  ///< if not null, the rows are listed[first], …
  Index target = 0;
};

/// Columns of [weight X y] that are unbroken runs of doubles.
struct StagedRows {
  std::array<const double*, widest_small> columns;
  Index count;
  bool weighted;
  double epsilon;

  LINREG_INLINE double operator()(Index i, Index j) const {
    return j == 0 && !weighted ? 1 : at(columns, j)[i];
  }
  template <class Isa, bool Full>
  LINREG_INLINE Pack<Isa> load(Index i, Index j, Index left) const {
    return load_run<Isa, Full>(at(columns, j) + i, left);
  }
};

/// Reads a problem in place where it can, and else through a copy in cache.
class Stage {
 public:
  Stage(const Dataset& data, bool skip_missing)
      : x_(data.x.stored()),
        y_(data.y.stored()),
        weights_(data.weights == nullptr ? StoredViews{} : data.weights->stored()),
        width_(data.predictors + 2),
        weighted_(data.weights != nullptr),
        skip_missing_(skip_missing),
        room_(width_ * stride),
        rows_{{}, 0, weighted_, data.x.epsilon} {}

  const StagedRows& read(const ProblemRows& problem) {
    const bool same_rows = problem.first == held_.first && problem.count == held_.count;
    held_ = problem;
    rows_.count = problem.count;
    if (!same_rows || !shared_is_whole_) {
      rows_.weighted = weighted_;
      stage(weights_, 0, 0, 1);
      stage(x_, 0, 1, width_ - 2);
      shared_is_whole_ = !skip_missing_ || !has_gaps(weighted_ ? 0 : 1, width_ - 1);
      given_weights_ = weighted_ ? rows_.columns[0] : unit_weights.data();
      if (given_weights_ == copy_of(0) && skip_missing_) shared_is_whole_ = false;
    }
    stage(y_, problem.target, width_ - 1, 1);
    for (Index j = shared_is_whole_ ? width_ - 1 : 0; j < width_ && skip_missing_; ++j)
      fill_gaps(j);
    return rows_;
  }

 private:
  static constexpr Index stride = most_small_rows + widest_pack;
  static constexpr std::array<double, most_small_rows> unit_weights = [] {
    std::array<double, most_small_rows> ones{};
    ones.fill(1);
    return ones;
  }();

  double* copy_of(Index j) { return room_.data() + j * stride; }

  /// The next problems follow in memory, and their first use, for the origin, would wait for them.
  LINREG_INLINE void fetch_ahead(const double* column, const double* end) const {
    const Index from = std::max<Index>(2 * held_.count, 64);
    for (Index i = from; i < std::min(from + held_.count, end - column); i += widest_pack)
      prefetch(column + i);
  }

  void stage(const StoredViews& views, Index from, Index to, Index count) {
    visit_stored(views, [&]<class Element>(const View<Element>& view) {
      for (Index j = 0; j < count; ++j) {
        if constexpr (std::same_as<Element, double>) {
          at(rows_.columns, to + j) = &view(held_.listed == nullptr ? held_.first : 0, from + j);
          if (held_.listed == nullptr && view.row_stride == 1) {
            fetch_ahead(at(rows_.columns, to + j),
                        view.data + view.rows + (view.cols - 1) * view.col_stride);
            continue;
          }
        }
        double* const copy = copy_of(to + j);
        for (Index i = 0; i < held_.count; ++i)
          copy[i] = static_cast<double>(view(
              held_.listed == nullptr ? held_.first + i : held_.listed[held_.first + i], from + j));
        at(rows_.columns, to + j) = copy;
      }
    });
  }

  bool has_gaps(Index first, Index last) const {
    return std::any_of(
        rows_.columns.begin() + first, rows_.columns.begin() + last, [this](const double* column) {
          return std::any_of(column, column + rows_.count, [](double x) { return is_nan(x); });
        });
  }

  /// A gap loses its weight, and takes the value before it, which keeps the origin near.
  void fill_gaps(Index j) {
    const double* const from = j == 0 ? given_weights_ : at(rows_.columns, j);
    const double* const weights = shared_is_whole_ || j == 0 ? given_weights_ : copy_of(0);
    const double* const present =
        std::find_if(from, from + rows_.count, [](double x) { return !is_nan(x); });
    auto last = std::bit_cast<std::uint64_t>(present == from + rows_.count ? 0 : *present);
    double* const values = copy_of(j);
    double* const kept = copy_of(0);
    for (Index i = 0; i < rows_.count; ++i) {
      // With no branch, since gaps come in no order.
      const std::uint64_t gap = is_nan(from[i]) ? ~std::uint64_t{0} : 0;
      const std::uint64_t weight = std::bit_cast<std::uint64_t>(weights[i]) & ~gap;
      last = (last & gap) | (std::bit_cast<std::uint64_t>(from[i]) & ~gap);
      values[i] = std::bit_cast<double>(last);
      kept[i] = std::bit_cast<double>(weight);
    }
    at(rows_.columns, j) = values;
    rows_.columns[0] = kept;
    rows_.weighted = true;
  }

  StoredViews x_;
  StoredViews y_;
  StoredViews weights_;
  Index width_;
  bool weighted_;
  bool skip_missing_;
  Buffer<> room_;
  StagedRows rows_;
  ProblemRows held_{-1, 0, nullptr};
  bool shared_is_whole_ =
      false;  ///< whether X and the weights can serve the next target as they are
  const double* given_weights_ = nullptr;
};

}  // namespace linreg::detail
