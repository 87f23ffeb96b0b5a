// Checks of input that name the argument and the place. Sizes are checked up front. Values are
// searched only after a result has come out wrong, so that good input pays nothing.
#pragma once

#include <concepts>

#include "linreg/detail/base/fail.hpp"
#include "linreg/detail/base/floating_point.hpp"
#include "linreg/detail/data/dataset.hpp"

namespace linreg::detail {

inline void check_not_empty(Index rows, Index cols, const char* name) {
  if (rows == 0 || cols == 0) fail(name, " is empty: ", rows, " x ", cols);
}

inline void check_same_rows(Index rows, const char* name, Index other_rows, const char* other) {
  if (rows != other_rows) fail(name, " has ", rows, " rows, but ", other, " has ", other_rows);
}

inline void check_columns(Index cols, const char* name, Index expected) {
  if (cols == expected) return;
  if (cols != 1)
    fail(name, " has ", cols, " columns, but ", expected, expected == 1 ? " is" : " are",
         " expected");
  fail(name, " has 1 column, but ", expected,
       " are expected; a vector is a column, so give one row as {a, b} or as an Eigen row vector");
}

[[noreturn]] inline void fail_on_value(double value, const char* name, Index row, Index col) {
  const char* const what = is_nan(value) ? "NaN" : "infinite (or beyond the range of double)";
  throw RowError(concat(name, " is ", what, " at "), row, concat(", column ", col));
}

template <std::floating_point Scalar>
LINREG_NOINLINE void check_finite(View<Scalar> x, const char* name) {
  for (Index i = 0; i < x.rows; ++i) {
    for (Index j = 0; j < x.cols; ++j) {
      if (!is_finite(x(i, j))) fail_on_value(static_cast<double>(x(i, j)), name, i, j);
    }
  }
}

/// Whether a norm vouches that each of its terms is finite as a `Scalar`.
template <std::floating_point Scalar>
bool fits_in(std::floating_point auto norm) {
  constexpr double safely_float = 3e38;  // below the largest, whatever the norm's rounding
  return is_finite(norm) && (!std::same_as<Scalar, float> || norm < safely_float);
}

/// For a result that `fits_in` could not vouch for: blames the input, or else an overflow.
template <std::floating_point Scalar, class Result>
LINREG_NOINLINE void check_result(View<Scalar> input, const char* name, Strided<Result> result,
                                  const char* what) {
  check_finite(input, name);
  for (Index i = 0; i < result.rows; ++i) {
    for (Index j = 0; j < result.cols; ++j) {
      if (!is_finite(result(i, j)))
        throw RowError(concat(what, " overflows at "), i,
                       concat(", column ", j, "; rescale ", name));
    }
  }
}

inline void check_parameters(Index rows, Index cols, Index parameters, const char* name) {
  check_not_empty(rows, cols, "A");
  if (cols != parameters)
    fail("A has ", cols, " columns, but ", name, " has ", parameters, " elements");
}

inline void check_weight(double weight, Index row) {
  if (!is_finite(weight)) fail_on_value(weight, "weights", row, 0);
  if (weight < 0) throw RowError("weights must not be negative, but ", row, concat(" is ", weight));
}

inline void check_shapes(const Dataset& data) {
  check_not_empty(data.x.rows, data.x.cols, data.x.name);
  check_same_rows(data.x.rows, data.x.name, data.y.rows, data.y.name);
  check_not_empty(data.y.rows, data.y.cols, data.y.name);
  if (data.weights != nullptr)
    check_same_rows(data.x.rows, data.x.name, data.weights->rows, "weights");
}

inline void check_values(const Dataset& data) {
  data.for_each_row([&](Index i, const double* row) {
    const Index place = data.start + i * data.step;
    check_weight(row[0], place);
    for (Index j = 1; j < data.width(); ++j) {
      if (is_finite(row[j])) continue;
      if (j <= data.predictors) fail_on_value(row[j], data.x.name, place, j - 1);
      fail_on_value(row[j], data.y.name, place, j - 1 - data.predictors);
    }
  });
}

inline void check_some_weight(double positive_rows) {
  if (positive_rows == 0) fail("there is nothing to fit: no row has a positive weight");
}

inline void check_positive(double value, const char* name) {
  if (!is_finite(value) || value <= 0) fail(name, " must be positive and finite, but is ", value);
}

inline void check_not_negative(double value, const char* name) {
  if (!is_finite(value) || value < 0)
    fail(name, " must be finite and not negative, but is ", value);
}

inline void check_at_least(Index value, Index least, const char* name) {
  if (value < least) fail(name, " must be at least ", least, ", but is ", value);
}

/// For probabilities and shares, which exclude both ends.
inline void check_fraction(double value, const char* name) {
  if (!is_finite(value) || value <= 0 || value >= 1)
    fail(name, " must be between 0 and 1, but is ", value);
}

inline void check_probability(double value) {
  if (!is_finite(value) || value < 0 || value > 1)
    fail("the probability must be from 0 to 1, but is ", value);
}

inline constexpr Index most_degree = 1000;

inline void check_degree(Index degree, Index least) {
  check_at_least(degree, least, "degree");
  if (degree > most_degree) fail("degree ", degree, " is over the limit of ", most_degree);
}

/// The most elements in a matrix that the library makes: 32 GiB of doubles.
inline constexpr double most_elements = 0x1p32;

inline void check_result_size(double rows, double cols, const char* what) {
  if (rows * cols > most_elements) {
    fail(what, " would be ", rows, " x ", cols, ", which is over the limit of 2^32 elements");
  }
}

/// The most columns whose cross-products the library forms: about 20 GB in double words.
inline constexpr Index most_dense_columns = 20'000;

inline void check_dense_width(Index columns, Index most = most_dense_columns) {
  if (columns > most) {
    fail<TooManyColumns>(columns, " columns are over the limit of ", most,
                         " for a direct fit; use fit_iterative");
  }
}

}  // namespace linreg::detail
