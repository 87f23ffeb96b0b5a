// The columns of a term: all products of one column from each of its bases, the last one fastest.
#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "linreg/detail/features/basis.hpp"

namespace linreg::detail {

template <Deferred Double = double>
class Product {
 public:
  explicit Product(const std::vector<Basis>& factors) : factors_(factors) {}

  /// A double, since it may be far over the limit.
  Double width() const {
    double width = 1;
    for (const Basis& factor : factors_) width *= static_cast<double>(width_of(factor));
    return width;
  }

  /// Those of the factors' own columns that make column k.
  std::vector<std::string> names(Index k, const InputNames& inputs) const {
    std::vector<std::string> parts(factors_.size());
    for (std::size_t place = factors_.size(); place-- > 0;) {
      const auto& factor = factors_[place];
      const Index own = k % width_of(factor);
      k /= width_of(factor);
      parts[place] = std::visit([&](const auto& basis) { return basis.name(own, inputs); }, factor);
    }
    return parts;
  }
  std::string name(Index k, const InputNames& inputs) const {
    std::string name;
    for (const std::string& part : names(k, inputs)) name += concat(name.empty() ? "" : ":", part);
    return name;
  }

  Matrix<Double> evaluate(const InputRows& rows) const {
    Matrix<Double> values = evaluate(factors_[0], rows);
    for (auto factor = factors_.begin() + 1; factor != factors_.end(); ++factor) {
      const Matrix<Double> own = evaluate(*factor, rows);
      Matrix<Double> crossed(rows.count, values.cols() * own.cols());
      for (Index k = 0; k < values.cols(); ++k)
        crossed.middleCols(k * own.cols(), own.cols()) = values.col(k).asDiagonal() * own;
      values = std::move(crossed);
    }
    return values;
  }

 private:
  static Index width_of(const Basis& factor) {
    return std::visit([](const auto& basis) { return basis.width(); }, factor);
  }
  static Matrix<Double> evaluate(const Basis& factor, const InputRows& rows) {
    Matrix<Double> values(rows.count, width_of(factor));
    std::visit([&](const auto& basis) { basis.evaluate(rows, view_of(values)); }, factor);
    return values;
  }

  const std::vector<Basis>& factors_;
};

}  // namespace linreg::detail
