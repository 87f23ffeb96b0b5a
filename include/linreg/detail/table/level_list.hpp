// The labels of a category's levels, and which other spellings mean each.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "linreg/detail/table/numbers.hpp"
#include "linreg/detail/table/words.hpp"

namespace linreg::detail {

/// From here on, the numbers that a file tells apart may be one double.
inline constexpr double largest_level_number = 1e15;

/// The number that a label spells beyond doubt.
inline std::optional<double> number_in_label(std::string_view label) {
  if (const std::optional<double> truth = truth_value(label)) return truth;
  const std::optional<double> number = plain_number(label, '.');
  if (!number || std::abs(*number) >= largest_level_number) return std::nullopt;
  return *number == 0 ? 0 : *number;
}

class LevelList {
 public:
  LevelList() = default;
  explicit LevelList(const std::vector<std::string>& labels) {
    for (const std::string& label : labels) add(label);
  }

  const std::vector<std::string>& labels() const { return labels_.texts(); }
  Index size() const { return std::ssize(labels()); }

  /// The level with this label or, unless it must be `exact`, with the same number.
  std::optional<Index> find(const std::string& text, bool exact) const {
    if (const std::optional<Code> level = labels_.find(text)) return level;
    return exact || !number_in_label(text) ? std::nullopt : find_alike(text);
  }
  /// Likewise, but also in another letter case.
  std::optional<Index> find_alike(const std::string& text) const {
    const std::string key = key_of(text);
    const std::optional<Index> own = labels_.find(key);
    const std::optional<Code> other = other_keys_.find(key);
    if (!other) return own;
    return std::min(own.value_or(size()), at(levels_of_keys_, *other));
  }

  Index add(const std::string& label) {
    if (const std::string key = key_of(label); key != label) {
      other_keys_.append(key);
      levels_of_keys_.push_back(size());
    }
    return labels_.append(label);
  }

 private:
  /// What all alike spellings share. Plain whole numbers, the commonest of many labels, are their
  /// own.
  static std::string key_of(std::string text) {
    if (!text.starts_with('0') && std::ranges::all_of(text, is_digit)) return text;
    if (const std::optional<double> number = number_in_label(text))
      return *number == std::trunc(*number) ? std::to_string(static_cast<long long>(*number))
                                            : number_text(*number);
    std::ranges::transform(text, text.begin(), lower_case);
    return text;
  }

  Dictionary<std::string> labels_;
  Dictionary<std::string> other_keys_;  ///< those that differ from their labels
  std::vector<Index> levels_of_keys_;
};

}  // namespace linreg::detail
