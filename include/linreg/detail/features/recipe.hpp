// The terms of `Features`, with what they have learned, applied a block of rows at a time.
#pragma once

#include <algorithm>
#include <concepts>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "linreg/detail/base/names.hpp"
#include "linreg/detail/features/products.hpp"

namespace linreg::detail {

template <std::same_as<Term> Terms>
struct Recipe {
  std::vector<Terms> terms;
  InputNames inputs;
  std::vector<std::string> names = {};  ///< of the columns that it makes

  Index columns() const { return std::ssize(names); }

  std::vector<std::string> levels(Index j) const {
    check_input(j, inputs);
    for (const Terms& term : terms) {
      for (const Basis& factor : Access::state(term)) {
        const auto* const one_hot = std::get_if<Always<OneHot, Terms>>(&factor);
        if (one_hot != nullptr && one_hot->column == j && one_hot->has_codes())
          return one_hot->labels;
      }
    }
    return {};
  }

  void learn(const InputRows& rows) {
    for (Terms& term : terms) {
      for (Basis& factor : Access::state(term)) {
        std::visit(
            [&](auto& basis) {
              basis.check(inputs);
              basis.learn(rows);
            },
            factor);
      }
    }
  }

  /// For terms that are taken as they are.
  void check_learned() const {
    for (const Terms& term : terms) {
      for (const Basis& factor : Access::state(term)) {
        std::visit(
            [&](const auto& basis) {
              basis.check(inputs);
              if (!basis.has_learned()) fail("a term has not learned from any rows");
            },
            factor);
      }
    }
  }

  template <Deferred Double = double>
  void name_columns() {
    for (const Terms& term : terms) {
      if (Access::state(term).empty()) fail("a term is empty");
      const Product<Always<double, Terms>> product(Access::state(term));
      if (static_cast<double>(columns()) + product.width() > most_features)
        fail("the terms make more than the limit of ", most_features, " features");
      const auto width = static_cast<Index>(product.width());
      for (Index k = 0; k < width; ++k) names.push_back(product.name(k, inputs));
    }
    if (names.empty()) fail("the terms make no features");
  }

  template <std::floating_point Scalar>
  Matrix<Scalar> transform_view(const View<Scalar>& x) const {
    check_columns(x.cols, "X", std::ssize(inputs));
    check_result_size(static_cast<double>(x.rows), static_cast<double>(columns()), "the features");
    const StoredColumns<Scalar> stored(x, "X");
    auto result = allocate<Matrix<Scalar>>(x.rows, columns());
    const Index block = rows_in_cache(columns());
    for_rows(default_execution(), x.rows, 2 * columns(), [&](Index start, Index count) {
      for (Index first = start; first < start + count; first += block) {
        const InputRows rows{stored, inputs, first, std::min(block, start + count - first)};
        Index column = 0;
        for (const Terms& term : terms) {
          const Product<Always<double, Terms>> product(Access::state(term));
          if (product.width() == 0) continue;
          const Matrix<Always<double, Terms>> values = product.evaluate(rows);
          auto out = result.block(first, column, rows.count, values.cols());
          out = values.template cast<Scalar>();
          if (!is_finite(out.sum())) check_overflow<Scalar>(out, first, column);
          column += values.cols();
        }
      }
    });
    return result;
  }

  template <std::floating_point Scalar>
  void check_overflow(const Matrix<Scalar>& block, Index first, Index column) const {
    for (Index k = 0; k < block.size(); ++k) {
      if (is_finite(block(k))) continue;
      throw RowError(concat("the feature ", at(names, column + k / block.rows()), " overflows at "),
                     first + k % block.rows(), "");
    }
  }
};

template <std::floating_point Scalar, std::same_as<Term> Terms>
Recipe<Terms> learn_recipe(const View<Scalar>& x, std::vector<Terms> terms, InputNames names) {
  check_not_empty(x.rows, x.cols, "X");
  Recipe<Terms> recipe{std::move(terms), names_for(x.cols, std::move(names))};
  recipe.learn({StoredColumns<Scalar>(x, "X"), recipe.inputs, 0, x.rows});
  recipe.name_columns();
  return recipe;
}

template <std::same_as<Term> Terms>
Recipe<Terms> learned_recipe(std::vector<Terms> terms, InputNames names) {
  Recipe<Terms> recipe{std::move(terms), std::move(names)};
  recipe.check_learned();
  recipe.name_columns();
  return recipe;
}

}  // namespace linreg::detail
