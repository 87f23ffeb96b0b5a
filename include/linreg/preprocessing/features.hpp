// A recipe of terms that remembers its training rows: centres, scales, knots and levels are learned
// once, on construction, and every later row is transformed by those. The cost of a transform is
// that of writing its result, which is computed in doubles.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <string>
#include <utility>
#include <vector>

#include "linreg/core/names.hpp"
#include "linreg/detail/features/recipe.hpp"
#include "linreg/preprocessing/terms.hpp"

namespace linreg {

class Features {
 public:
  /// Learns from the rows of X. `names` are those of its columns.
  template <DenseData Data>
  Features(const Data& X, std::vector<Term> terms, Names names = {}) {
    const auto x = detail::read_columns(X);

    state_ = detail::learn_recipe<ScalarOf<Data>>(x, std::move(terms), std::move(names));
  }

  /// From terms that have learned already, as `terms()` gives them.
  template <std::same_as<Term> Learned = Term>
  Features(std::vector<Learned> learned, std::vector<std::string> input_names)
      : state_(detail::learned_recipe(std::move(learned), std::move(input_names))) {}

  /// The names of the columns that `transform` makes.
  const std::vector<std::string>& names() const { return state_.names; }
  const std::vector<std::string>& input_names() const { return state_.inputs; }
  const std::vector<Term>& terms() const { return state_.terms; }
  Index columns() const { return state_.columns(); }
  /// The labels of the codes 0, 1, 2, … of input column j, as `Table::codes` takes them. Empty
  /// unless a `one_hot` term was given such labels.
  std::vector<std::string> levels(Integer j) const { return state_.levels(j); }

  /// The features of any rows. Columns of X that no term uses are not read.
  template <DenseData Data>
  Matrix<ScalarOf<Data>> transform(const Data& X) const {
    return state_.transform_view<ScalarOf<Data>>(detail::read_rows(X));
  }

 private:
  detail::Recipe<Term> state_;
};

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
