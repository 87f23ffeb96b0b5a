// The folds that choose a penalty, as weights on the rows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "linreg/core/split.hpp"
#include "linreg/detail/data/fold_lists.hpp"

namespace linreg::detail {

template <Deferred Double = double>
class Folds {
 public:
  /// As `k_fold` would deal the rows of positive weight.
  Folds(Vector<Double> weights, Index count, std::uint64_t seed)
      : weights_(std::move(weights)), count_(count) {
    const Index dealt = rows();
    check_at_least(count, 2, "folds");
    check_folds(dealt, count, count);
    const std::vector<Index> places = shuffled_places(dealt, seed);
    auto place = places.begin();
    for (const Double weight : weights_)
      fold_of_.push_back(weight > 0 ? ((*place++ + 1) * count - 1) / dealt : -1);
    test_weights_ = sum_by_fold();
  }

  /// The caller's own, which must outlive this.
  Folds(Vector<Double> weights, const std::vector<Split>& splits)
      : weights_(std::move(weights)), count_(std::ssize(splits)), splits_(&splits) {
    check_splits(splits, weights_.size());
    test_weights_.resize(count_);
    for (Index k = 0; k < count_; ++k) {
      test_weights_(k) = weights_(at(splits, k).test).sum();
      if (test_weights_(k) == 0 || weights_(at(splits, k).train).sum() == 0)
        fail("fold ", k, " has no weight on its training rows or on its test rows");
    }
    find_partition();
  }

  Index count() const { return count_; }
  const Vector<Double>& weights() const { return weights_; }
  /// Those of positive weight.
  Index rows() const { return (weights_.array() > 0).count(); }
  /// Each row's fold, or −1 if it has no weight. Empty unless each row is tested once, by a fit to
  /// all the other folds.
  const std::vector<Index>& partition() const { return fold_of_; }

  Vector<Double> test(Index k) const {
    return splits_ == nullptr ? masked(k, true) : listed(at(*splits_, k).test);
  }
  Vector<Double> training(Index k) const {
    return splits_ == nullptr ? masked(k, false) : listed(at(*splits_, k).train);
  }

  /// From a column of mean squared errors for each fold: their weighted mean, and beside it its
  /// standard error, as glmnet has it. One fold alone has none.
  Matrix<Double> summarize(const Matrix<Double>& errors) const {
    const Vector<Double> shares = test_weights_ / test_weights_.sum();
    Matrix<Double> result(errors.rows(), count_ > 1 ? 2 : 1);
    result.col(0) = errors * shares;
    if (count_ == 1) return result;
    const Matrix<Double> squares = (errors.colwise() - result.col(0)).cwiseAbs2();
    result.col(1) = (squares * shares / static_cast<Double>(count_ - 1)).cwiseSqrt();
    return result;
  }

 private:
  Vector<Double> masked(Index k, bool inside) const {
    return Vector<Double>::NullaryExpr(weights_.size(), [&](Index i) {
      return (at(fold_of_, i) == k) == inside ? weights_(i) : 0;
    });
  }
  Vector<Double> listed(const std::vector<Index>& rows) const {
    Vector<Double> result = Vector<Double>::Zero(weights_.size());
    for (const Index i : rows) result(i) += weights_(i);
    return result;
  }
  Vector<Double> sum_by_fold() const {
    Vector<Double> sums = Vector<Double>::Zero(count_);
    for (Index i = 0; i < weights_.size(); ++i) {
      if (weights_(i) > 0) sums(at(fold_of_, i)) += weights_(i);
    }
    return sums;
  }

  void find_partition() {
    std::vector<Index> fold_of = partition_of(*splits_, weights_.size());
    if (fold_of.empty()) return;
    for (Index i = 0; i < weights_.size(); ++i) {
      if (weights_(i) == 0) at(fold_of, i) = -1;
    }
    fold_of_ = std::move(fold_of);
  }

  Vector<Double> weights_;
  Index count_;
  const std::vector<Split>* splits_ = nullptr;
  std::vector<Index> fold_of_;
  Vector<Double> test_weights_;
};

}  // namespace linreg::detail
