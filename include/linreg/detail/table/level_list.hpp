// The labels of a category's levels, and which other spellings mean each.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "linreg/detail/table/numbers.hpp"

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

  const std::vector<std::string>& labels() const { return labels_; }
  Index size() const { return std::ssize(labels_); }

  /// The level with this label or, unless it must be `exact`, with the same number.
  std::optional<Index> find(const std::string& text, bool exact) const {
    if (const auto found = by_label_.find(text); found != by_label_.end()) return found->second;
    return exact || !number_in_label(text) ? std::nullopt : find_alike(text);
  }
  /// Likewise, but also in another letter case.
  std::optional<Index> find_alike(const std::string& text) const {
    const auto found = by_key_.find(key_of(text));
    return found == by_key_.end() ? std::nullopt : std::optional(found->second);
  }

  Index add(const std::string& label) {
    by_label_.emplace(label, size());
    by_key_.emplace(key_of(label), size());
    labels_.push_back(label);
    return size() - 1;
  }

 private:
  static std::string key_of(std::string text) {
    if (const std::optional<double> number = number_in_label(text)) return number_text(*number);
    std::ranges::transform(text, text.begin(), lower_case);
    return text;
  }

  std::vector<std::string> labels_;
  std::unordered_map<std::string, Index> by_label_;
  std::unordered_map<std::string, Index> by_key_;
};

}  // namespace linreg::detail
