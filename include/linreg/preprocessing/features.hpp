// A recipe of terms that remembers its training rows: centres, scales, knots and levels are learned
// once, on construction, and every later row is transformed by those. The cost of a transform is
// that of writing its result, which is computed in doubles.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "linreg/core/names.hpp"
#include "linreg/preprocessing/factor.hpp"

namespace linreg {

class Features {
 public:
  /// Learns from the rows of X. `names` are those of its columns.
  template <DenseData Data>
  Features(const Data& X, std::vector<Term> terms, Names names = {}) : terms_(std::move(terms)) {
    const auto x = detail::read_columns(X);
    detail::check_not_empty(x.rows, x.cols, "X");
    inputs_ = detail::names_for(x.cols, std::move(names));
    for (Term& term : terms_) {
      for (detail::Factor& factor : term.factors) {
        detail::check_factor(factor, x.cols);
        if (factor.kind == detail::Factor::Kind::polynomial) factor.numbers.clear();
        detail::learn<ScalarOf<Data>>(factor, x, inputs_);
      }
    }
    expand();
  }

  /// From terms that have learned already, as `terms()` gives them.
  Features(std::vector<Term> learned, std::vector<std::string> input_names)
      : terms_(std::move(learned)), inputs_(std::move(input_names)) {
    expand();
  }

  /// The names of the columns that `transform` makes.
  const std::vector<std::string>& names() const { return names_; }
  const std::vector<std::string>& input_names() const { return inputs_; }
  const std::vector<Term>& terms() const { return terms_; }
  Index columns() const { return std::ssize(names_); }

  /// The features of any rows. Columns of X that no term uses are not read.
  template <DenseData Data>
  Matrix<ScalarOf<Data>> transform(const Data& X) const {
    return transform_view<ScalarOf<Data>>(detail::read_rows(X));
  }

 private:
  using Product = std::vector<detail::Expansion<double>>;

  static double width_of(const Product& product) {
    double width = 1;
    for (const auto& factor : product) width *= static_cast<double>(factor.width());
    return width;
  }

  void expand() {
    double total = 0;
    for (const Term& term : terms_) {
      Product& product = products_.emplace_back();
      for (const detail::Factor& factor : term.factors) product.emplace_back(factor, inputs_);
      if (product.empty()) detail::fail("a term is empty");
      total += width_of(product);
      if (total > detail::most_polynomial_terms)
        detail::fail("the terms make more than the limit of ", detail::most_polynomial_terms,
                     " features");
      for (Index k = 0; k < static_cast<Index>(width_of(product)); ++k) {
        std::string name;
        Index rest = k;
        for (auto factor = product.rbegin(); factor != product.rend(); rest /= factor++->width()) {
          name =
              detail::concat(factor->name(rest % factor->width()), name.empty() ? "" : ":", name);
        }
        names_.push_back(std::move(name));
      }
    }
    if (total == 0) detail::fail("the terms make no features");
  }

  template <class Scalar, class Real = double>
  Matrix<Scalar> transform_view(const detail::View<Scalar>& x) const {
    detail::check_columns(x.cols, "X", std::ssize(inputs_));
    detail::check_result_size(static_cast<double>(x.rows), static_cast<double>(columns()),
                              "the features");
    auto result = detail::allocate<Matrix<Scalar>>(x.rows, columns());
    const Index block = std::clamp<Index>(65536 / columns(), 8, 1024);
    detail::for_rows(detail::default_execution(), x.rows, 2 * columns(),
                     [&](Index start, Index count) {
                       for (Index first = start; first < start + count; first += block) {
                         const Index rows = std::min(block, start + count - first);
                         Index column = 0;
                         for (const Product& product : products_) {
                           if (width_of(product) == 0) continue;
                           const Matrix<Real> values = evaluate<Real>(product, x, first, rows);
                           auto out = result.block(first, column, rows, values.cols());
                           out = values.template cast<Scalar>();
                           if (!detail::is_finite(out.sum()))
                             check_overflow<Scalar>(out, first, column);
                           column += values.cols();
                         }
                       }
                     });
    return result;
  }

  template <class Real, class Scalar>
  static Matrix<Real> evaluate(const std::vector<detail::Expansion<Real>>& product,
                               const detail::View<Scalar>& x, Index first, Index rows) {
    Matrix<Real> values;
    for (const auto& factor : product) {
      Matrix<Real> input(rows, std::ssize(factor.columns()));
      for (Index k = 0; k < input.cols(); ++k) {
        const Index j = factor.columns()[static_cast<std::size_t>(k)];
        for (Index i = 0; i < rows; ++i) {
          input(i, k) = static_cast<double>(x(first + i, j));
          if (!detail::is_finite(input(i, k)))
            detail::fail_on_value(input(i, k), "X", first + i, j);
        }
      }
      Matrix<Real> own(rows, factor.width());
      factor.evaluate(detail::view_of(std::as_const(input)), first, detail::view_of(own));
      if (values.size() == 0) {
        values = std::move(own);
        continue;
      }
      Matrix<Real> crossed(rows, values.cols() * own.cols());
      for (Index k = 0; k < values.cols(); ++k)
        crossed.middleCols(k * own.cols(), own.cols()) = values.col(k).asDiagonal() * own;
      values = std::move(crossed);
    }
    return values;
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
  std::vector<Product> products_;
};

}  // namespace linreg
