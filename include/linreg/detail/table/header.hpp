// Whether a table's first record holds names, and the doubts about it that must not be guessed
// away.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "linreg/detail/base/fail.hpp"
#include "linreg/detail/table/separator.hpp"

namespace linreg::detail {

/// What a first record turns out to be.
enum class Heading { names, data, doubtful };

class HeaderJudge {
 public:
  explicit HeaderJudge(const Sample& sample)
      : sample_(sample),
        first_(sample[sample.titles]),
        below_(sample.titles + 1),
        end_(std::min(sample.size(), sample.titles + 30)) {}

  Heading first_record() const {
    if (first_.values() == 0) {
      const bool all_text = !any_column([&](Index j) { return holds_values(j); });
      return all_text || name_over_values() ? Heading::names : Heading::data;
    }
    // As pandas writes a frame that has neither names nor labels.
    if (counts_from(1) && first_.cell(0).empty())
      return below_ < end_ && sample_[below_].cell(0) == "0" ? Heading::names : Heading::doubtful;
    return name_over_values() || numbers_look_like_names() ? Heading::doubtful : Heading::data;
  }

  /// A column in which the first record has text, and the others values.
  std::optional<Index> name_over_values() const {
    for (Index j = first_.filled - 1; j >= 0; --j) {
      const std::string_view cell = trimmed(first_.cell(j));
      if (is_missing(cell) || is_value({cell}) || !holds_values(j)) continue;
      // Beside real numbers, "2x" is a slip of the finger rather than a name.
      if (first_.values() == 0 || !is_digit(cell[cell.starts_with('-') ? 1 : 0])) return j;
    }
    return std::nullopt;
  }

  /// The second of the columns in which the next record, too, has text above values.
  std::optional<Index> column_with_unit() const {
    if (below_ == end_ || sample_[below_].values() > 0) return std::nullopt;
    for (Index j = 0, labels = 0; j < sample_[below_].filled; ++j) {
      if (!is_missing(sample_[below_].cell(j)) && holds_values(j) && ++labels == 2) return j;
    }
    return std::nullopt;
  }

 private:
  bool any_column(const auto& holds) const {
    for (Index j = 0; j < first_.filled; ++j) {
      if (holds(j)) return true;
    }
    return false;
  }

  /// Whether most of the cells that column j has below the first record are values.
  bool holds_values(Index j) const {
    Index values = 0;
    Index texts = 0;
    for (Index i = below_; i < end_; ++i) {
      if (!is_missing(sample_[i].cell(j))) ++(is_value({sample_[i].cell(j)}) ? values : texts);
    }
    return values > 0 && values >= texts;
  }

  /// Whether the first record reads 0, 1, 2, … from column `start` to its end.
  bool counts_from(Index start) const {
    return first_.filled > start &&
           !any_column([&](Index j) { return j >= start && first_.cell(j) != concat(j - start); });
  }

  /// Positions, years, or a scale such as wavelengths.
  bool numbers_look_like_names() const {
    if (below_ == end_) return false;
    const SampleRecord& next = sample_[below_];
    if (counts_from(0) && first_.filled > 1) {
      if (!any_column([&](Index j) { return next.cell(j).find('.') == std::string_view::npos; }))
        return true;
      if (first_.filled > 2 && next.cell(0) != "1") return true;
    }
    std::vector<double> names;
    bool years = true;
    bool years_below = true;
    bool apart = true;
    for (Index j = 0; j < first_.filled; ++j) {
      const std::optional<double> name = DecimalMark{}.read(first_.cell(j));
      if (!name) continue;
      names.push_back(*name);
      constexpr double first_year = 1900;
      constexpr double last_year = 2100;
      constexpr double century = 100;
      years = years && first_.cell(j).size() == 4 && *name >= first_year && *name <= last_year;
      const Extent below = extent_of(j);
      years_below =
          years_below && std::abs(DecimalMark{}.read(next.cell(j)).value_or(0) - *name) < century;
      apart = apart && below.least <= below.most &&
              *name > below.most + 10 * std::max(below.most - below.least, std::abs(below.most));
    }
    if (names.size() < 2) return names.size() == 1 && years && apart && first_.filled > 1;
    const bool ordered = std::ranges::adjacent_find(names, std::less_equal<>()) == names.end() ||
                         std::ranges::adjacent_find(names, std::greater_equal<>()) == names.end();
    return ordered && (apart || (years && !years_below));
  }

  struct Extent {
    double least = std::numeric_limits<double>::max();
    double most = -least;
  };
  Extent extent_of(Index j) const {
    Extent extent;
    for (Index i = below_; i < end_; ++i) {
      if (const std::optional<double> x = DecimalMark{}.read(sample_[i].cell(j)))
        extent = {std::min(extent.least, *x), std::max(extent.most, *x)};
    }
    return extent;
  }

  const Sample& sample_;
  const SampleRecord& first_;
  Index below_;
  Index end_;
};

}  // namespace linreg::detail
