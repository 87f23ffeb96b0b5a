// Features and the model that was fitted on them, as one model of the raw rows.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <initializer_list>
#include <ostream>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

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
  bool converged() const { return model_.converged(); }
  Index iterations() const { return model_.iterations(); }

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
  template <SparseData Sparse>
  auto predict(const Sparse& X) const {
    return predict(Matrix<std::remove_const_t<typename Sparse::Scalar>>(X));
  }
  auto predict(std::initializer_list<double> row) const { return predict(detail::row_of(row)); }
  auto predict(Number auto x) const { return predict({static_cast<double>(x)}); }

 private:
  Features features_;
  Model model_;
};

/// The model's table of coefficients, with the features' names.
template <ModelOfColumns Model>
std::string to_string(const Pipeline<Model>& pipeline) {
  return to_string(pipeline.model(), pipeline.features().names());
}

template <ModelOfColumns Model>
std::ostream& operator<<(std::ostream& out, const Pipeline<Model>& pipeline) {
  return out << to_string(pipeline);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
