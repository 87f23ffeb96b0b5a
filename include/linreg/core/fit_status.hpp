// What became of one small fit. These never throw for bad data.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <cstdint>
#include <string_view>

namespace linreg {

/// After the first two, the fit's numbers are NaN.
enum class FitStatus : std::uint8_t {
  ok,
  dropped_column,  ///< fitted, with 0 for a column that is constant or repeats those before it
  no_rows,         ///< none has a positive weight
  too_few_rows,    ///< fewer than there are coefficients, with the intercept
  not_finite,      ///< a value is NaN or infinite
  negative_weight,
  overflow,  ///< a coefficient is beyond the range of its type
  mismatched_sizes,
};

constexpr bool is_fitted(FitStatus status) { return status <= FitStatus::dropped_column; }

constexpr std::string_view to_string(FitStatus status) {
  constexpr std::string_view texts[] = {"ok",           "dropped a column", "no rows",
                                        "too few rows", "not finite",       "negative weight",
                                        "overflow",     "mismatched sizes"};
  return texts[static_cast<int>(status)];
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
