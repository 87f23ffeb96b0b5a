// `cross_validate` and `backtest` on a table. Rows that the formula cannot use in the whole table
// are not tested.
#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <utility>
#include <vector>

#include "linreg/detail/formula/fitting.hpp"
#include "linreg/detail/inference/held_out.hpp"

namespace linreg::detail {

template <class Rows, std::same_as<CrossValidation> Result>
class TableValidation {
 public:
  TableValidation(const Rows& table, const Formula& formula)
      : table_(table),
        specification_(Binder(formula, Access::state(table)).bind(true, execution_)),
        frame_(read_training_rows(specification_, Access::state(table), {}, true, execution_)),
        y_(frame_.spread(frame_.y)),
        weights_(Vector<Double>::Zero(table.rows())) {
    if (frame_.rows() == 0) fail_on_no_rows(specification_);
    const Vector<Double> kept =
        relative_weights<Double>(TargetColumns(frame_).weights(), frame_.rows());
    for (Index i = 0; i < frame_.rows(); ++i) weights_(frame_.place(i)) = kept(i);
  }

  Result refit(const std::vector<Split>& folds, const auto& fit) const {
    return score_folds(y_, weights_, folds, true, [&](const Always<Split, Result>& split) {
      return predict_anew(split, fit);
    });
  }

  /// `fit` is least squares, for the folds that the moments cannot serve.
  Result backtest(const Origins& origins, const auto& fit) && {
    without_bars(specification_.formula);
    const std::vector<Index> debuts = rows_with_new_levels();
    learn_before(origins[0].origin);
    const LearnedFormula learned(specification_);
    std::optional<SmoothFit<Double>> smooths;
    if (specification_.has_smooths()) smooths = smooth_fit_of<Double>(learned, execution_);

    const auto add_rows = [&](Accumulator& sums, Index first, Index last) {
      const ModelFrame part = frame_.between(first, last);
      if (part.rows() == 0) return;
      ModelMatrix x(learned.layout, part);
      x.find_patterns(specification_, execution_);
      sums.merge(measure(TargetColumns(part).of(x), execution_));
    };
    const auto predict = [&](Index k, MomentSums sums) -> Vector<Double> {
      const Origins::Fold fold = origins[k];
      // What becomes of a level that the training rows lack is for the formula's options to say.
      if (std::ranges::lower_bound(debuts, fold.origin) !=
          std::ranges::lower_bound(debuts, fold.last))
        return predict_anew(origins.split<Always<Split, Result>>(k), fit);
      const Solution solution =
          smooths ? smooths->solve(std::move(sums))
                  : solve_precisely(std::move(sums), {specification_.intercept}, execution_);
      const ModelFrame part = frame_.between(fold.first, fold.last);
      return part.spread(
          ModelMatrix(learned.layout, part).values_of(affine_of<Double>(solution, 0)));
    };
    return score_origins<Result>(origins, learned.layout.columns,
                                 {y_, weights_, origins.count(), true}, add_rows, predict);
  }

 private:
  using Double = Always<double, Result>;

  Vector<Double> predict_anew(const std::same_as<Split> auto& split, const auto& fit) const {
    std::vector<Index> tested = split.test;
    std::erase_if(tested, [&](Index row) { return weights_(row) == 0; });
    const Vector<Double> found =
        fit(table_.take(split.train), specification_.formula).predict(table_.take(tested), table_);
    Vector<Double> all(split.test.size());
    for (Index i = 0, k = 0; i < all.size(); ++i)
      all(i) = weights_(at(split.test, i)) == 0 ? not_a_number : found(k++);
    return all;
  }

  /// In the table, and in rising order.
  std::vector<Index> rows_with_new_levels() const {
    std::vector<Index> rows;
    for (Index v = 0; v < std::ssize(frame_.codes); ++v) {
      if (specification_.category(v) == nullptr) continue;
      std::vector<char> is_known(specification_.category(v)->labels.size());
      for (Index i = 0; i < frame_.rows(); ++i) {
        if (std::exchange(at(is_known, at(at(frame_.codes, v), i)), 1) == 0)
          rows.push_back(frame_.place(i));
      }
    }
    std::ranges::sort(rows);
    return rows;
  }

  void learn_before(Index row) {
    Matrix<Double> numbers = frame_.between(0, row).numbers;
    if (numbers.rows() == 0) fail("the first window has no row that the formula can use");
    learn_numbers(specification_, numbers, execution_);
    fill_gaps(specification_, frame_.numbers);
  }

  const Rows& table_;
  Execution execution_ = default_execution();
  Specification specification_;
  ModelFrame frame_;
  Vector<Double> y_;        ///< for each row of the table
  Vector<Double> weights_;  ///< likewise, and 0 for those that are not in the frame
};

}  // namespace linreg::detail
