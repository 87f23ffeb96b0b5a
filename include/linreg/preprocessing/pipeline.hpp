// Features and the model that was fitted on them, as one model of the raw rows.
#pragma once

#include <concepts>
#include <initializer_list>
#include <utility>

#include "linreg/preprocessing/features.hpp"

namespace linreg {

/// A model that is linear in a fixed number of columns.
template <class Model>
concept ModelOfColumns = requires(const Model& model) {
  { model.columns() } -> std::same_as<Index>;
  model.predict(Matrix<double>());
};

template <ModelOfColumns Model>
class Pipeline {
 public:
  Pipeline(Features features, Model model)
      : features_(std::move(features)), model_(std::move(model)) {
    if (model_.columns() != features_.columns()) {
      detail::fail("the model has ", model_.columns(), " columns, but the features make ",
                   features_.columns());
    }
  }

  const Features& features() const { return features_; }
  const Model& model() const { return model_; }

  /// The labels of input column j's codes; see `Features::levels`.
  std::vector<std::string> levels(Integer j) const { return features_.levels(j); }

  /// Predictions from raw rows; from one row, such as `X.row(i)`, one prediction.
  template <DenseData Data>
  auto predict(const Data& X) const {
    if constexpr (RowData<Data>) {
      return model_.predict(features_.transform(X).row(0));
    } else {
      return model_.predict(features_.transform(X));
    }
  }
  auto predict(std::initializer_list<double> row) const { return predict(detail::row_of(row)); }

 private:
  Features features_;
  Model model_;
};

}  // namespace linreg
