// The moments of each fold's rows, from one pass. Each block of rows is sorted by fold within the
// cache, so that the usual tiles can sum each fold's share of it.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "linreg/detail/least_squares/solve.hpp"
#include "linreg/detail/moments/accumulator.hpp"

namespace linreg::detail {

template <Deferred Double>
class FoldSums {
 public:
  FoldSums(Index predictors, Index folds)
      : of_fold(static_cast<std::size_t>(folds), Accumulator({predictors, 1})) {}

  std::vector<Accumulator> of_fold;

  /// A row whose fold is −1 is in none. `rough` is as for `measure_for_doubles`.
  void add(const Dataset& data, const std::vector<Index>& fold_of, bool rough,
           Execution execution) {
    constexpr Index block_elements = 3 * level_2_elements;
    constexpr Index least_fold_rows = 512;  // which cost far more than merging their sums
    constexpr double most_shared_sums =
        1e6;  // beyond which threads share a block, and not copies of the sums
    constexpr Index most_tasks = 8;
    const Index folds = std::ssize(of_fold);
    const Partition blocks{
        data.rows, std::max(std::min(folds, data.rows / least_fold_rows + 1) * least_fold_rows,
                            block_elements / data.width())};
    const double size = static_cast<double>(folds) * std::pow(data.width(), 2);
    const Partition tasks{blocks.parts(),
                          ceil_div(blocks.parts(), size > most_shared_sums ? 1 : most_tasks)};
    const auto add_task = [&](FoldSums& sums, Index task, Execution where) {
      auto sorted = allocate<Matrix<Double>>(blocks.size(0), data.width());
      for (Index b = tasks.first(task); b < tasks.first(task) + tasks.size(task); ++b)
        sums.add_block(data.middle_rows(blocks.first(b), blocks.size(b)),
                       fold_of.data() + blocks.first(b), sorted, rough, where);
    };
    try {
      if (tasks.parts() == 1) return add_task(*this, 0, execution);
      parallel_reduce(
          execution.team(tasks.parts(), work_of_reading(data.rows, data.width())), tasks.parts(),
          [] { return 0; },
          [&](int /*state*/, Index task) {
            FoldSums part(data.predictors, folds);
            add_task(part, task, {1, execution.isa});
            return part;
          },
          [&](const FoldSums& part) {
            for (Index k = 0; k < folds; ++k) at(of_fold, k).merge(at(part.of_fold, k).sums());
          });
    } catch (const RowError&) {
      check_values(data);  // where rows have the caller's numbers
      throw;
    }
  }

 private:
  /// `sorted` is room for the rows of [weight X y].
  void add_block(const Dataset& data, const Index* fold_of, Matrix<Double>& sorted, bool rough,
                 Execution execution) {
    std::vector<Index> ends(of_fold.size() + 2);  // from that of fold −1, once the rows are placed
    for (Index i = 0; i < data.rows; ++i) ++at(ends, fold_of[i] + 2);
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<Index> places(static_cast<std::size_t>(data.rows));
    for (Index i = 0; i < data.rows; ++i) at(places, i) = at(ends, fold_of[i] + 1)++;
    if (data.weights != nullptr)
      scatter(*data.weights, data.block(0, data.rows, 1), places, &sorted(0, 0), sorted.rows());
    scatter(data.x, data.block(0, data.rows, data.predictors), places, &sorted(0, 1),
            sorted.rows());
    scatter(data.y, data.block(0, data.rows, 1), places, &sorted(0, data.width() - 1),
            sorted.rows());

    if (!is_finite(sorted.topRightCorner(ends[0], data.width() - 1).sum())) check_values(data);
    for (Index k = 0; k < std::ssize(of_fold); ++k) {
      const View<Double> part =
          const_view_of(sorted).middle_rows(at(ends, k), at(ends, k + 1) - at(ends, k));
      const StoredColumns<Double> w(part.middle_cols(0, 1), "weights");
      const StoredColumns<Double> x(part.middle_cols(1, data.predictors), "X");
      const StoredColumns<Double> y(part.middle_cols(data.width() - 1, 1), "y");
      if (part.rows > 0)
        at(of_fold, k)
            .merge(measure_for_doubles({x, y, data.weights == nullptr ? nullptr : &w}, rough,
                                       execution));
    }
  }

  /// Writes row i of the block to row `places[i]` of columns that are `stride` apart.
  static void scatter(const Columns& columns, const Block& block, const std::vector<Index>& places,
                      Double* out, Index stride) {
    const auto copy = [&](const auto& x, Index top) {
      for (Index j = 0; j < block.cols; ++j) {
        for (Index i = 0; i < x.rows; ++i) out[j * stride + at(places, top + i)] = x(i, j);
      }
      return true;
    };
    const Partition runs{block.rows, rows_in_cache(block.cols)};
    Matrix<Double> read;
    for (Index run = 0; run < runs.parts(); ++run) {
      const Index top = runs.first(run);
      const Index rows = runs.size(run);
      if (with_stored<Double>(columns, [&](const auto& all) {
            return copy(all.middle_rows(block.first + top, rows), top);
          }))
        continue;
      read.resize(block.cols, rows);
      columns.read({block.first + top, rows, 0, block.cols}, read.data(), block.cols);
      copy(const_view_of(read).transposed(), top);
    }
  }
};

}  // namespace linreg::detail
