// Ways to split rows for validation. A seed gives the same split on every platform.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "linreg/core/split.hpp"
#include "linreg/detail/data/fold_lists.hpp"

namespace linreg {

struct SplitOptions {
  detail::OptionsTag tag = {};
  std::uint64_t seed = 0;
  /// If false, test rows are consecutive: the last ones, or each fold's in turn.
  bool shuffle = true;
};

/// Holds out `test_share` of the rows, rounded, and at least one on each side.
inline Split train_test_split(Integer rows, double test_share, const SplitOptions& options = {}) {
  detail::check_at_least(rows, 2, "rows");
  detail::check_fraction(test_share, "test_share");
  detail::check_result_size(static_cast<double>(rows), 1, "the split");
  const Index held = std::clamp<Index>(
      static_cast<Index>(std::round(test_share * static_cast<double>(rows))), 1, rows - 1);
  return detail::split_at(detail::places_of(rows, options.shuffle, options.seed), rows - held,
                          rows);
}

/// Each row is a test row in exactly one fold. Their sizes differ by at most one.
inline std::vector<Split> k_fold(Integer rows, Integer folds, const SplitOptions& options = {}) {
  detail::check_at_least(folds, 2, "folds");
  detail::check_folds(rows, folds, folds);
  detail::check_fold_lists(rows, folds);
  const std::vector<Index> places = detail::places_of(rows, options.shuffle, options.seed);
  std::vector<Split> splits;
  for (Index k = 0; k < folds; ++k)
    splits.push_back(detail::split_at(places, rows * k / folds, rows * (k + 1) / folds));
  return splits;
}

/// Forward chaining: each fold tests the next rows / (folds + 1) rows, and trains on all those
/// that come more than `gap` rows before them.
inline std::vector<Split> time_series_folds(Integer rows, Integer folds, Integer gap = 0) {
  detail::check_at_least(folds, 1, "folds");
  detail::check_at_least(gap, 0, "gap");
  detail::check_folds(rows, folds, std::min<Index>(folds, rows) + 1);
  detail::check_fold_lists(rows, folds);
  const Index length = rows / (folds + 1);
  if (gap >= rows - folds * length)
    detail::fail("a gap of ", Index{gap}, " leaves the first fold no rows to train on");
  std::vector<Split> splits;
  for (Index first = rows - folds * length; first < rows; first += length) {
    Split& split = splits.emplace_back(
        detail::split_at(detail::places_of(first + length, false, 0), first, rows));
    split.train.resize(static_cast<std::size_t>(first - gap));
  }
  return splits;
}

/// How a forecaster works, counted in rows that are in order of time.
struct RollingOrigin {
  detail::OptionsTag tag = {};
  /// The rows that the first fold trains on. Each later one trains on all before its own origin.
  Index first_window = 0;
  /// The rows that a fold tests, as far as there are any.
  Index horizon = 1;
  /// From one origin to the next. Unset, it is the horizon, so that each row is tested once.
  std::optional<Index> step = std::nullopt;
  /// Between a fold's training rows and its test rows.
  Index gap = 0;
};

/// For `cross_validate`. With least squares, `backtest` is far quicker.
inline std::vector<Split> rolling_origin_folds(Integer rows, const RollingOrigin& options) {
  const detail::Origins origins(rows, options);
  detail::check_fold_lists(rows, origins.count());
  std::vector<Split> splits;
  for (Index k = 0; k < origins.count(); ++k) splits.push_back(origins.split(k));
  return splits;
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
