// Savitzky and Golay's filter: at each point of an evenly spaced series, the value or a derivative
// of the least-squares polynomial through the window around it. Each point costs window / 2
// multiply-adds.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <optional>

#include "linreg/detail/curves/savitzky_golay.hpp"

namespace linreg {

struct SavitzkyGolayOptions {
  detail::OptionsTag tag = {};
  Index derivative = 0;
  /// The distance between points, which derivatives are per unit of.
  double spacing = 1;
  std::optional<int> threads = std::nullopt;
};

/// The window is odd, and longer than the degree. Points near an end take the polynomial of the
/// first or the last window, as in SciPy's `savgol_filter`.
template <DenseData Data>
Vector<ScalarOf<Data>> savitzky_golay(const Data& y, Integer window, Integer degree,
                                      const SavitzkyGolayOptions& options = {}) {
  return detail::filter_series<ScalarOf<Data>>(detail::read_vector(y, "y"), window, degree,
                                               options.derivative, options.spacing,
                                               detail::execution_with(options.threads));
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
