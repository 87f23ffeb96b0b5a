// The held-out error of any way of fitting, by refitting on each fold.
#pragma once

#include <cmath>
#include <concepts>
#include <vector>

#include "linreg/analysis/folds.hpp"
#include "linreg/analysis/metrics.hpp"
#include "linreg/detail/data/with_dataset.hpp"

namespace linreg {

struct CrossValidation {
  Vector<double> fold_rmse;
  double rmse = 0;             ///< over the test rows of all folds
  Vector<double> predictions;  ///< for each row, from the last fold that tested it; else NaN
};

namespace detail {

inline void check_split(const Split& split, Index rows) {
  if (split.train.empty() || split.test.empty())
    fail("a fold has no training rows or no test rows");
  for (const std::vector<Index>* part : {&split.train, &split.test}) {
    for (const Index row : *part) {
      if (row < 0 || row >= rows) fail("a fold asks for row ", row, ", but X has ", rows, " rows");
    }
  }
}

template <class Scalar>
CrossValidation cross_validate(const View<Scalar>& x, const View<Scalar>& y,
                               const View<Scalar>& weights, const std::vector<Split>& folds,
                               const auto& fit_rows) {
  const StoredColumns<Scalar> x_columns(x, "X");
  const StoredColumns<Scalar> y_columns(y, "y");
  const StoredColumns<Scalar> w_columns(weights, "weights");
  const Dataset data{x_columns, y_columns, weights.data == nullptr ? nullptr : &w_columns};
  check_shapes(data);
  check_values(data);  // here, where rows still have the caller's numbers
  if (folds.empty()) fail("there are no folds");
  const Vector<double> w = relative_weights(data.weights, x.rows);

  CrossValidation result{Vector<double>(folds.size()), 0,
                         Vector<double>::Constant(x.rows, not_a_number)};
  double total_weight = 0;
  Index fold = 0;
  for (const Split& split : folds) {
    check_split(split, x.rows);
    const Vector<double> predicted =
        fit_rows(split.train)
            .predict(take_rows<Matrix<Scalar>>(x, split.test, default_execution()))
            .template cast<double>();
    check_same_rows(predicted.size(), "the prediction", std::ssize(split.test), "the fold");
    Vector<double> errors(predicted.size());
    double weight = 0;
    Index i = 0;
    for (const Index row : split.test) {
      result.predictions(row) = predicted(i);
      errors(i++) = std::sqrt(w(row)) * (result.predictions(row) - static_cast<double>(y(row)));
      weight += w(row);
    }
    const double norm = errors.stableNorm();
    result.fold_rmse(fold++) = weight > 0 ? norm / std::sqrt(weight) : not_a_number;
    result.rmse = std::hypot(result.rmse, norm);
    total_weight += weight;
  }
  result.rmse /= std::sqrt(total_weight);
  return result;
}

}  // namespace detail

/// `fit(X, y)` gets each fold's training rows as a matrix and a vector, and returns anything that
/// has `predict(X)`. Learn scalers and features inside it, so that test rows cannot leak in.
template <DenseData XData, DenseData YData,
          std::invocable<Matrix<ScalarOf<XData, YData>>, Vector<ScalarOf<XData, YData>>> Fit>
CrossValidation cross_validate(const XData& X, const YData& y, const std::vector<Split>& folds,
                               const Fit& fit) {
  using Scalar = ScalarOf<XData, YData>;
  const auto x = detail::read_columns<Scalar>(X);
  const auto targets = detail::read_vector<Scalar>(y, "y");
  return detail::cross_validate<Scalar>(x, targets, {}, folds, [&](const std::vector<Index>& rows) {
    return fit(detail::take_rows<Matrix<Scalar>>(x, rows, detail::default_execution()),
               detail::take_rows<Vector<Scalar>>(targets, rows, detail::default_execution()));
  });
}

/// Likewise with `fit(X, y, weights)`, and with weighted errors.
template <DenseData XData, DenseData YData, DenseData WData, class Fit>
CrossValidation cross_validate(const XData& X, const YData& y, const WData& weights,
                               const std::vector<Split>& folds, const Fit& fit) {
  using Scalar = ScalarOf<XData, YData>;
  const auto x = detail::read_columns<Scalar>(X);
  const auto targets = detail::read_vector<Scalar>(y, "y");
  const auto w = detail::read_vector<Scalar>(weights, "weights");
  return detail::cross_validate<Scalar>(x, targets, w, folds, [&](const std::vector<Index>& rows) {
    return fit(detail::take_rows<Matrix<Scalar>>(x, rows, detail::default_execution()),
               detail::take_rows<Vector<Scalar>>(targets, rows, detail::default_execution()),
               detail::take_rows<Vector<Scalar>>(w, rows, detail::default_execution()));
  });
}

}  // namespace linreg
