// A recipe of terms that remembers its training rows: centres, scales, knots and levels are learned
// once, on construction, and every later row is transformed by those. The cost of a transform is
// that of writing its result, which is computed in doubles.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "linreg/core/names.hpp"
#include "linreg/detail/features/products.hpp"
#include "linreg/preprocessing/terms.hpp"

namespace linreg {

class Features {
 public:
  /// Learns from the rows of X. `names` are those of its columns.
  template <DenseData Data>
  Features(const Data& X, std::vector<Term> terms, Names names = {}) : terms_(std::move(terms)) {
    const auto x = detail::read_columns(X);
    detail::check_not_empty(x.rows, x.cols, "X");
    inputs_ = detail::names_for(x.cols, std::move(names));
    const detail::StoredColumns<ScalarOf<Data>> stored(x, "X");
    learn({stored, inputs_, 0, x.rows});
    name_columns();
  }

  /// From terms that have learned already, as `terms()` gives them.
  template <detail::Deferred Double = double>
  Features(std::vector<Term> learned, std::vector<std::string> input_names)
      : terms_(std::move(learned)), inputs_(std::move(input_names)) {
    name_columns<Double>();
  }

  /// The names of the columns that `transform` makes.
  const std::vector<std::string>& names() const { return names_; }
  const std::vector<std::string>& input_names() const { return inputs_; }
  const std::vector<Term>& terms() const { return terms_; }
  Index columns() const { return std::ssize(names_); }
  /// The labels of the codes 0, 1, 2, … of input column j, as `Table::codes` takes them. Empty
  /// unless a `one_hot` term was given such labels.
  template <detail::Deferred Double = double>
  std::vector<std::string> levels(Integer j) const {
    detail::check_input(j, inputs_);
    for (const Term& term : terms_) {
      for (const detail::Basis& factor : term.factors) {
        const auto* const one_hot = std::get_if<detail::Always<detail::OneHot, Double>>(&factor);
        if (one_hot != nullptr && one_hot->column == j && one_hot->has_codes())
          return one_hot->labels;
      }
    }
    return {};
  }

  /// The features of any rows. Columns of X that no term uses are not read.
  template <DenseData Data>
  Matrix<ScalarOf<Data>> transform(const Data& X) const {
    return transform_view<ScalarOf<Data>>(detail::read_rows(X));
  }

 private:
  template <detail::Deferred Double = double>
  void learn(const detail::InputRows& rows) {
    for (Term& term : terms_) {
      for (detail::Basis& factor : term.factors) {
        std::visit(
            [&](auto& basis) {
              basis.check(inputs_);
              basis.learn(rows);
            },
            factor);
      }
    }
  }

  template <detail::Deferred Double = double>
  void name_columns() {
    for (const Term& term : terms_) {
      if (term.factors.empty()) detail::fail("a term is empty");
      const detail::Product<Double> product(term.factors);
      if (static_cast<double>(columns()) + product.width() > detail::most_features)
        detail::fail("the terms make more than the limit of ", detail::most_features, " features");
      const auto width = static_cast<Index>(product.width());
      for (Index k = 0; k < width; ++k) names_.push_back(product.name(k, inputs_));
    }
    if (names_.empty()) detail::fail("the terms make no features");
  }

  template <class Scalar, detail::Deferred Double = double>
  Matrix<Scalar> transform_view(const detail::View<Scalar>& x) const {
    detail::check_columns(x.cols, "X", std::ssize(inputs_));
    detail::check_result_size(static_cast<double>(x.rows), static_cast<double>(columns()),
                              "the features");
    const detail::StoredColumns<Scalar> stored(x, "X");
    auto result = detail::allocate<Matrix<Scalar>>(x.rows, columns());
    const Index block = std::clamp<Index>(65536 / columns(), 8, 1024);
    detail::for_rows(detail::default_execution(), x.rows, 2 * columns(),
                     [&](Index start, Index count) {
                       for (Index first = start; first < start + count; first += block) {
                         const detail::InputRows rows{stored, inputs_, first,
                                                      std::min(block, start + count - first)};
                         Index column = 0;
                         for (const Term& term : terms_) {
                           const detail::Product<Double> product(term.factors);
                           if (product.width() == 0) continue;
                           const Matrix<Double> values = product.evaluate(rows);
                           auto out = result.block(first, column, rows.count, values.cols());
                           out = values.template cast<Scalar>();
                           if (!detail::is_finite(out.sum()))
                             check_overflow<Scalar>(out, first, column);
                           column += values.cols();
                         }
                       }
                     });
    return result;
  }

  template <class Scalar>
  void check_overflow(const Matrix<Scalar>& block, Index first, Index column) const {
    for (Index k = 0; k < block.size(); ++k) {
      if (detail::is_finite(block(k))) continue;
      detail::fail("the feature ", names_[static_cast<std::size_t>(column + k / block.rows())],
                   " overflows at row ", first + k % block.rows());
    }
  }

  std::vector<Term> terms_;
  std::vector<std::string> inputs_;
  std::vector<std::string> names_;
};

}  // namespace linreg
