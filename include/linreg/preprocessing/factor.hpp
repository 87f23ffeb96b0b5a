// One factor of a term: what it learns, what its columns are called, and their values (internal).
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include "linreg/core/column_spread.hpp"
#include "linreg/preprocessing/polynomial_features.hpp"
#include "linreg/preprocessing/spline.hpp"
#include "linreg/preprocessing/terms.hpp"

namespace linreg::detail {

inline constexpr Index most_spline_columns = 1000;

/// Checks what the caller chose.
inline void check_factor(const Factor& factor, Index inputs) {
  using Kind = Factor::Kind;
  if (factor.columns.empty() || (factor.columns.size() > 1 && factor.kind != Kind::polynomial))
    fail("a term has ", factor.columns.size(), " input columns");
  for (const Index j : factor.columns) {
    if (j < 0 || j >= inputs) fail("a term asks for column ", j, ", but X has ", inputs);
  }
  if (factor.kind == Kind::hinge) {
    if (factor.numbers.size() != 1 || !is_finite(factor.numbers[0]))
      fail("a hinge needs a finite knot");
    return;
  }
  check_at_least(factor.order, 1, "a term's degree, columns or harmonics");
  const Index most = factor.kind == Kind::spline ? most_spline_columns : most_polynomial_terms;
  if (factor.order > most)
    fail("a term's degree, columns or harmonics, ", factor.order, ", are over the limit of ", most);
  if (factor.kind == Kind::fourier)
    check_positive(factor.numbers.size() == 1 ? factor.numbers[0] : 0, "the period");
}

template <class Scalar, class Real = double>
void learn(Factor& factor, const View<Scalar>& x, const std::vector<std::string>& names) {
  using Kind = Factor::Kind;
  std::vector<Real> sds;
  for (const Index j : factor.columns) {
    for (Index i = 0; i < x.rows; ++i) {
      if (!is_finite(x(i, j))) fail_on_value(static_cast<double>(x(i, j)), "X", i, j);
    }
    if (factor.kind != Kind::polynomial) continue;
    const auto spread = column_spread(x.middle_cols(j, 1), "X", default_execution());
    factor.numbers.push_back(static_cast<double>(spread.mean(0)));
    sds.push_back(spread.sd(0) == 0 ? 1 : static_cast<double>(spread.sd(0)));
  }
  factor.numbers.insert(factor.numbers.end(), sds.begin(), sds.end());
  if (factor.kind != Kind::spline && factor.kind != Kind::one_hot) return;

  const Index j = factor.columns[0];
  std::vector<Real> values;
  for (Index i = 0; i < x.rows; ++i) values.push_back(static_cast<double>(x(i, j)));
  if (factor.kind == Kind::spline) {
    factor.numbers =
        quantile_knots(std::move(values), factor.order + 1, names[static_cast<std::size_t>(j)]);
    return;
  }
  std::sort(values.begin(), values.end());
  factor.numbers.assign(values.begin(), std::unique(values.begin(), values.end()));
}

/// A learned factor, ready to evaluate.
template <class Real>
class Expansion {
 public:
  using Kind = Factor::Kind;

  Expansion(const Factor& factor, const std::vector<std::string>& inputs) : factor_(factor) {
    check_factor(factor, std::ssize(inputs));
    check_learned();
    for (const Index j : factor.columns) inputs_.push_back(inputs[static_cast<std::size_t>(j)]);
    if (factor.kind == Kind::polynomial)
      monomials_ = monomials(std::ssize(factor.columns), factor.order);
    if (factor.kind == Kind::spline) splines_ = NaturalSplines(factor.numbers);
  }

  const std::vector<Index>& columns() const { return factor_.columns; }

  Index width() const {
    switch (factor_.kind) {
      case Kind::polynomial:
        return std::ssize(monomials_);
      case Kind::spline:
        return factor_.order;
      case Kind::fourier:
        return 2 * factor_.order;
      case Kind::one_hot:
        return std::ssize(factor_.numbers) - 1;
      default:
        return 1;
    }
  }

  std::string name(Index k) const {
    const std::string& x = inputs_[0];
    const double number = factor_.numbers.empty() ? 0 : factor_.numbers[0];
    switch (factor_.kind) {
      case Kind::polynomial:
        return monomial_name(k);
      case Kind::spline:
        return concat("spline(", x, " at ",
                      number_text(factor_.numbers[static_cast<std::size_t>(k + 1)], 6), ")");
      case Kind::hinge:
        return concat("hinge(", x, factor_.order > 0 ? " above " : " below ", number, ")");
      case Kind::fourier:
        return concat(k % 2 == 0 ? "sin" : "cos", k / 2 + 1, "(", x, "/", number, ")");
      case Kind::one_hot:
        return concat(x, "=", label(factor_.numbers[static_cast<std::size_t>(k + 1)]));
      default:
        return x;
    }
  }

  /// `x` holds the factor's own columns for rows from `first` on. Both lie by columns.
  void evaluate(View<Real> x, Index first, Strided<Real> out) const {
    const std::vector<double>& numbers = factor_.numbers;
    switch (factor_.kind) {
      case Kind::column:
        std::copy_n(x.data, x.rows, out.data);
        break;
      case Kind::spline:
        splines_.evaluate(x.data, out);
        break;
      case Kind::fourier:
        harmonics(x, out);
        break;
      case Kind::one_hot:
        indicators(x, first, out);
        break;
      case Kind::hinge:
        for (Index i = 0; i < x.rows; ++i)
          out(i) = std::max(factor_.order > 0 ? x(i) - numbers[0] : numbers[0] - x(i), 0.0);
        break;
      case Kind::polynomial:
        map_columns<Map::z_score>(best_instruction_set(), x, out.middle_cols(0, x.cols),
                                  numbers.data(), numbers.data() + x.cols);
        multiply_columns(best_instruction_set(), monomials_, x.cols, out);
    }
  }

 private:
  /// What was learned may also come from a file.
  void check_learned() const {
    const std::vector<double>& numbers = factor_.numbers;
    const bool rising =
        !numbers.empty() &&
        std::adjacent_find(numbers.begin(), numbers.end(), std::greater_equal<>()) == numbers.end();
    const auto count = std::ssize(factor_.columns);
    bool valid = std::all_of(numbers.begin(), numbers.end(), [](double x) { return is_finite(x); });
    if (factor_.kind == Kind::spline)
      valid = valid && rising && std::ssize(numbers) == factor_.order + 1;
    if (factor_.kind == Kind::one_hot) valid = valid && rising;
    if (factor_.kind == Kind::polynomial) {
      valid = valid && std::ssize(numbers) == 2 * count &&
              *std::min_element(numbers.begin() + count, numbers.end()) > 0;
    }
    if (!valid) fail("a term's knots, levels or scales do not fit it");
  }

  std::string label(double level) const {
    const bool is_code = level >= 0 && level < static_cast<double>(factor_.labels.size()) &&
                         level == std::floor(level);
    return is_code ? factor_.labels[static_cast<std::size_t>(level)] : number_text(level);
  }

  std::string monomial_name(Index k) const {
    std::string text;
    while (k >= 0) {
      const Index column = monomials_[static_cast<std::size_t>(k)].column;
      Index power = 0;
      for (; k >= 0 && monomials_[static_cast<std::size_t>(k)].column == column; ++power)
        k = monomials_[static_cast<std::size_t>(k)].earlier;
      text = concat("z(", inputs_[static_cast<std::size_t>(column)], ")",
                    power > 1 ? concat("^", power) : "", text.empty() ? "" : "*", text);
    }
    return text;
  }

  void harmonics(View<Real> x, Strided<Real> out) const {
    const double period = factor_.numbers[0];
    for (Index i = 0; i < x.rows; ++i) {
      // Whole periods go first, and exactly, so that a timestamp keeps its phase.
      const DoubleWord whole = two_product(std::floor(x(i) / period + 0.5), period);
      const double angle = 2 * std::numbers::pi * (rounded(x(i) - whole.high) - whole.low) / period;
      out(i, 0) = std::sin(angle);
      out(i, 1) = std::cos(angle);
    }
    for (Index j = 2; j < out.cols; j += 2) {
      for (Index i = 0; i < x.rows; ++i) {
        out(i, j) = out(i, j - 2) * out(i, 1) + out(i, j - 1) * out(i, 0);
        out(i, j + 1) = out(i, j - 1) * out(i, 1) - out(i, j - 2) * out(i, 0);
      }
    }
  }

  void indicators(View<Real> x, Index first, Strided<Real> out) const {
    const std::vector<double>& levels = factor_.numbers;
    for (Index j = 0; j < out.cols; ++j) std::fill_n(&out(0, j), out.rows, 0.0);
    for (Index i = 0; i < x.rows; ++i) {
      std::size_t level = 0;  // a search without branches, since categories come in no order
      for (std::size_t span = levels.size(); span > 1; span -= span / 2)
        level += levels[level + span / 2] <= x(i) ? span / 2 : 0;
      if (levels[level] != x(i)) {
        fail("row ", first + i, " has ", inputs_[0], " = ", label(x(i)),
             ", a category that the training rows did not have");
      }
      if (level > 0) out(i, static_cast<Index>(level) - 1) = 1;
    }
  }

  Factor factor_;
  std::vector<std::string> inputs_;
  std::vector<Monomial> monomials_;
  NaturalSplines splines_;
};

}  // namespace linreg::detail
