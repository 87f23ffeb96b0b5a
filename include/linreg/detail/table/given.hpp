// The caller's numbers and texts as columns of a table.
#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <vector>

#include "linreg/detail/data/input.hpp"
#include "linreg/detail/table/text_columns.hpp"

namespace linreg::detail {

template <class Range>
concept TextRange = !EigenDense<Range> && std::convertible_to<ValueOf<Range>, std::string_view>;

template <class Values>
concept ColumnValues = DenseData<Values> || TextRange<Values> || Number<ValueOf<Values>>;

template <ColumnValues Values>
GivenColumn given_column(const Values& values, const std::string& name) {
  using enum GivenColumn::Kind;
  if constexpr (TextRange<Values>) {
    return {text, {}, coded_texts(values)};
  } else {
    GivenColumn column{std::same_as<typename Element<Values>::Type, bool> ? truth : number};
    if constexpr (DenseData<Values>) {
      const auto x = read_vector<double>(values, "a column");
      column.numbers.reserve(static_cast<std::size_t>(x.rows));
      for (Index i = 0; i < x.rows; ++i) column.numbers.push_back(x(i));
    } else {
      for (const auto value : values) column.numbers.push_back(static_cast<double>(value));
    }
    for (Index i = 0; i < column.size(); ++i) {
      const double x = at(column.numbers, i);
      if (!is_finite(x) && !is_nan(x)) fail(quoted_cell(name), " is infinite at row ", i);
    }
    return column;
  }
}

}  // namespace linreg::detail
