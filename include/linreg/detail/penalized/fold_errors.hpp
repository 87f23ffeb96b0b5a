// The k-fold error of a lasso path, relative to the variance of y .
//
// Tall data is read once: each fold's moments score the fit that the others' moments give.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "linreg/detail/data/fold_lists.hpp"
#include "linreg/detail/least_squares/solve.hpp"
#include "linreg/detail/moments/accumulator.hpp"
#include "linreg/detail/penalized/tall_lasso.hpp"
#include "linreg/detail/penalized/wide_lasso.hpp"

namespace linreg::detail {

/// Each row's fold, as `k_fold` would deal the rows of positive weight; −1 for the others.
template <Deferred Double>
std::vector<Index> deal_folds(const Vector<Double>& weights, Index folds, std::uint64_t seed) {
  const Index rows = (weights.array() > 0).count();
  check_at_least(folds, 2, "folds");
  check_folds(rows, folds, folds);
  const std::vector<Index> places = shuffled_places(rows, seed);
  std::vector<Index> fold_of;
  auto place = places.begin();
  for (const Double weight : weights)
    fold_of.push_back(weight > 0 ? ((*place++ + 1) * folds - 1) / rows : -1);
  return fold_of;
}

/// Adds each row to its fold's part, in one pass that gathers each fold's rows a chunk at a time.
template <Deferred Double>
void add_by_sorting(const Dataset& data, const std::vector<Index>& fold_of,
                    std::vector<Accumulator>& parts, bool rough, Execution execution) {
  const Index count = std::ssize(parts);
  const Index width = data.width();
  constexpr Index sorted_elements = Index{1} << 22;  // 32 MB
  constexpr Index least_fold_rows = 64;
  const Index chunk =
      std::min(data.rows, std::max(count * least_fold_rows, sorted_elements / width));
  auto sorted = allocate<Matrix<Double>>(width, chunk);  // a column for each row of [weight X y]

  for (Index first = 0; first < data.rows; first += chunk) {
    const Index rows = std::min(chunk, data.rows - first);
    std::vector<Index> ends(static_cast<std::size_t>(count) + 2);
    const auto end_of = [&](Index fold) -> Index& {
      return ends[static_cast<std::size_t>(fold + 1)];
    };
    const auto fold = [&](Index i) { return fold_of[static_cast<std::size_t>(first + i)]; };
    for (Index i = 0; i < rows; ++i) ++end_of(fold(i) + 1);
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<Index> places;
    for (Index i = 0; i < rows; ++i) places.push_back(end_of(fold(i))++);
    for_rows(execution, rows, 2 * width, [&](Index start, Index length) {
      data.middle_rows(first + start, length).for_each_row([&](Index i, const double* row) {
        auto column = sorted.col(places[static_cast<std::size_t>(start + i)]);
        column = Eigen::Map<const Vector<Double>>(row, width);
        if (!is_finite(column.sum())) check_values(data.middle_rows(first + start + i, 1));
      });
    });
    for (Index k = 0; k < count; ++k) {
      const View<Double> part = view_of(std::as_const(sorted))
                                    .transposed()
                                    .middle_rows(end_of(k - 1), end_of(k) - end_of(k - 1));
      const StoredColumns<Double> w(part.middle_cols(0, 1), "weights");
      const StoredColumns<Double> x(part.middle_cols(1, data.predictors), "X");
      const StoredColumns<Double> y(part.middle_cols(width - 1, 1), "y");
      if (part.rows > 0)
        parts[static_cast<std::size_t>(k)].merge(
            measure_for_doubles({x, y, data.weights == nullptr ? nullptr : &w}, rough, execution));
    }
  }
}

/// Likewise in a pass for each fold, with no weight on the others, whose rows a sparse pass skips.
template <Deferred Double>
void add_by_masking(const Dataset& data, const std::vector<Index>& fold_of,
                    std::vector<Accumulator>& parts, Execution execution) {
  const Vector<Double> weights = data.weights == nullptr ? Vector<Double>::Ones(data.rows).eval()
                                                         : values_of<Double>(*data.weights);
  const Eigen::Map<const Eigen::Array<Index, Eigen::Dynamic, 1>> folds(fold_of.data(), data.rows);
  for (Index fold = 0; Accumulator & part : parts) {
    const Vector<Double> own = (folds == fold++).select(weights, 0);
    const StoredColumns<Double> own_column(view_of(own), "weights");
    part.merge(measure({data.x, data.y, &own_column}, execution));
  }
}

/// The moments of all the rows, and of each fold in the same frame.
template <Deferred Double>
struct FoldMoments {
  MomentSums all;
  std::vector<MomentSums> folds;

  FoldMoments(const Dataset& data, const std::vector<Index>& fold_of, Index count, bool rough,
              Execution execution)
      : all(data.predictors, 1) {
    check_dense_width(data.predictors);
    check_result_size(static_cast<double>(count * data.width()),
                      static_cast<double>(2 * data.width()), "the folds' moments");
    std::vector<Accumulator> parts(static_cast<std::size_t>(count), Accumulator(all));
    if (data.sparse_pass() != nullptr) {
      add_by_masking<Double>(data, fold_of, parts, execution);
    } else {
      add_by_sorting<Double>(data, fold_of, parts, rough, execution);
    }
    Accumulator total(all);
    for (const Accumulator& part : parts) total.merge(part.sums());
    all = total.sums();
    all.set_epsilons(column_epsilons(data));
    for (const Accumulator& part : parts) folds.emplace_back(part.sums()).adopt_frame(all.frame());
  }

  Vector<Double> errors(const Vector<Double>& penalties, const LassoShape& shape, bool intercept,
                        Double y_sd, Execution execution) const {
    const Index width = all.width();
    const Frame& frame = all.frame();
    Matrix<Double> squares = Matrix<Double>::Zero(penalties.size(), std::ssize(folds));
    constexpr double work_per_product = 100;  // solving, as well as scoring
    parallel_for(
        execution.team(squares.cols(),
                       work_per_product * static_cast<double>(squares.size() * width * width)),
        y_sd > 0 ? squares.cols() : 0, [&](Index k) {
          const MomentSums& fold = folds[static_cast<std::size_t>(k)];
          TallLasso<Double> solver(Correlations<Double>(all.without(fold), intercept), shape);
          const Matrix<Double> products = Matrix<Double>::NullaryExpr(
              width, width, [&](Index i, Index j) { return fold.at(i, j); });
          Vector<Double> residual(width);  // as a combination of the frame's columns
          for (Index l = 0; l < penalties.size(); ++l) {
            const Affine<Double> function = solver.units().function_of(solver.solve(penalties(l)));
            residual(0) = function.at_centre - frame.origin[width - 1];
            for (Index j = 1; j < width - 1; ++j) {
              residual(0) +=
                  function.slopes()(j - 1) * (frame.origin[j] - function.centre()(j - 1));
              residual(j) = function.slopes()(j - 1) / frame.scale[j];
            }
            residual(width - 1) = -1 / frame.scale[width - 1];
            residual /= y_sd;
            const Vector<Double> image = products * residual;
            squares(l, k) = std::max<Double>(residual.dot(image), 0);
          }
        });
    return squares.rowwise().sum() / all.at(0, 0);
  }
};

/// For wide data: refits with each fold's weights at zero.
template <Deferred Double>
Vector<Double> errors_by_refitting(const Dataset& data, const Vector<Double>& weights,
                                   const std::vector<Index>& fold_of, Index folds,
                                   const Vector<Double>& penalties, const LassoShape& shape,
                                   bool intercept, Double y_sd, Execution execution) {
  // Each fold at work holds a copy of X, so they share the threads only while that is small.
  constexpr Index most_copied = Index{1} << 23;
  const Index size = data.rows * data.predictors;
  const int team =
      size <= most_copied ? execution.team(folds, static_cast<double>(penalties.size() * size)) : 1;
  if (team > 1) execution.threads = 1;
  Matrix<Double> errors = Matrix<Double>::Zero(penalties.size(), folds);
  parallel_for(team, y_sd > 0 ? folds : 0, [&](Index fold) {
    Vector<Double> training = weights;
    Matrix<Double> held(data.width(), std::count(fold_of.begin(), fold_of.end(), fold));
    for (Index i = 0, k = 0; i < data.rows; ++i) {
      if (fold_of[static_cast<std::size_t>(i)] != fold) continue;
      data.read(i, 1, &held(0, k));
      held(0, k++) = std::exchange(training(i), 0);
    }
    const StandardRows<Double> rows(data, training, intercept, execution);
    WideLasso solver(rows, shape, execution);
    held.bottomRows(data.width() - 1).colwise() -= solver.units().centre;
    const Matrix<Double> held_x = held.middleRows(1, data.predictors).transpose();
    for (Index l = 0; l < penalties.size(); ++l) {
      const Affine<Double> function = solver.units().function_of(solver.solve(penalties(l)));
      RowVector<Double> residual = held.row(data.width() - 1).array() -
                                   (function.at_centre - solver.units().centre(data.predictors));
      subtract_sparse_product(execution.isa, view_of(held_x), function.slopes().data(),
                              residual.data());
      errors(l, fold) = (residual / y_sd).cwiseAbs2().dot(held.row(0));
    }
  });
  return errors.rowwise().sum() / weights.sum();
}

}  // namespace linreg::detail
