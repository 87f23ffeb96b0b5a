// The groups that labels of any type put rows in.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <numeric>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "linreg/detail/data/checks.hpp"
#include "linreg/detail/data/input.hpp"
#include "linreg/detail/data/ties.hpp"

namespace linreg::detail {

/// Of zeros, on huge pages if it is long enough.
inline std::vector<Index> long_list(Index count) {
  std::vector<Index> list;
  list.reserve(static_cast<std::size_t>(count));
  advise_huge_pages(list.data(), list.capacity() * sizeof(Index));
  list.resize(static_cast<std::size_t>(count));
  return list;
}

/// A C string counts by its text.
template <class Labels>
using LabelOf =
    std::conditional_t<std::same_as<ValueOf<Labels>, const char*>, std::string, ValueOf<Labels>>;

template <class Labels>
concept SortableLabels = requires(const LabelOf<Labels>& label) {
  { label < label } -> std::convertible_to<bool>;
};

template <class Label>
struct NumberedLabels {
  std::vector<Label> labels;  ///< the distinct ones, rising
  std::vector<Index> groups;  ///< each row's place among them
};

/// By a table with a place for each whole number. Nothing if they are too far apart for one.
template <class Labels>
NumberedLabels<LabelOf<Labels>> number_close_integers(const Labels& labels) {
  using Label = LabelOf<Labels>;
  const auto count = static_cast<std::uint64_t>(
      std::distance(std::ranges::begin(labels), std::ranges::end(labels)));
  if (count == 0) return {};
  Label least = *std::ranges::begin(labels);
  Label most = least;
  for (const Label label : labels) {
    least = std::min(least, label);
    most = std::max(most, label);
  }
  const auto place = [=](Label label) {
    return static_cast<std::uint64_t>(label) - static_cast<std::uint64_t>(least);
  };
  if (place(most) > 2 * count) return {};
  std::vector<Index> numbers(static_cast<std::size_t>(place(most)) + 1);
  for (const Label label : labels) at(numbers, static_cast<Index>(place(label))) = 1;
  NumberedLabels<Label> result;
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    if (std::exchange(numbers[k], std::ssize(result.labels)) == 1)
      result.labels.push_back(static_cast<Label>(static_cast<std::uint64_t>(least) + k));
  }
  result.groups = long_list(static_cast<Index>(count));
  for (auto group = result.groups.begin(); const Label label : labels)
    *group++ = at(numbers, static_cast<Index>(place(label)));
  return result;
}

/// Likewise for reals. Nothing unless all are whole, and too small to differ by rounding alone.
template <class Labels>
NumberedLabels<LabelOf<Labels>> number_whole_reals(const Labels& labels) {
  constexpr double largest = 1e9;
  std::vector<std::int32_t> whole(static_cast<std::size_t>(
      std::distance(std::ranges::begin(labels), std::ranges::end(labels))));
  for (auto next = whole.begin(); const auto label : labels) {
    const auto value = static_cast<double>(label);
    if (!is_finite(value) || std::abs(value) > largest) return {};
    *next = static_cast<std::int32_t>(value);
    if (*next++ != value) return {};
  }
  NumberedLabels<std::int32_t> numbered = number_close_integers(whole);
  return {{numbered.labels.begin(), numbered.labels.end()}, std::move(numbered.groups)};
}

/// Those that differ only by rounding are one.
template <class Labels>
NumberedLabels<LabelOf<Labels>> number_reals(const Labels& labels) {
  using Label = LabelOf<Labels>;
  if (auto numbered = number_whole_reals(labels); !numbered.labels.empty()) return numbered;
  const std::vector<double> values(std::ranges::begin(labels), std::ranges::end(labels));
  check_finite(read_columns(values), "groups");
  if (values.empty()) return {};
  const Levels levels =
      levels_of(values, static_cast<double>(std::numeric_limits<Label>::epsilon()));
  NumberedLabels<Label> result;
  for (const double value : levels.values) result.labels.push_back(static_cast<Label>(value));
  result.groups.reserve(values.size());
  for (const double value : values) result.groups.push_back(levels.find(value));
  return result;
}

/// Numbers them as they come, and sorts only the distinct ones.
template <class Labels>
NumberedLabels<LabelOf<Labels>> number_any(const Labels& labels) {
  using Label = LabelOf<Labels>;
  constexpr bool hashable = std::is_default_constructible_v<std::hash<Label>>;
  std::conditional_t<hashable, std::unordered_map<Label, Index>, std::map<Label, Index>> known;
  NumberedLabels<Label> result;
  for (const auto& label : labels)
    result.groups.push_back(known.try_emplace(label, std::ssize(known)).first->second);
  for (const auto& entry : known) result.labels.push_back(entry.first);
  std::sort(result.labels.begin(), result.labels.end());
  std::vector<Index> places(known.size());
  for (Index k = 0; k < std::ssize(places); ++k) at(places, known[at(result.labels, k)]) = k;
  for (Index& group : result.groups) group = at(places, group);
  return result;
}

template <SortableLabels Labels>
NumberedLabels<LabelOf<Labels>> number_labels(const Labels& labels) {
  using Label = LabelOf<Labels>;
  if constexpr (MisreportsStrides<Labels>) {
    return number_labels(Vector<Label>(labels));
  } else if constexpr (std::floating_point<Label>) {
    return number_reals(labels);
  } else {
    if constexpr (std::integral<Label>) {
      if (auto numbered = number_close_integers(labels); !numbered.labels.empty()) return numbered;
    }
    return number_any(labels);
  }
}

/// Each label's place among the distinct ones.
template <SortableLabels Labels>
std::vector<Index> group_numbers(const Labels& labels) {
  return number_labels(labels).groups;
}

/// The rows of each group.
struct GroupLists {
  std::vector<Index> starts;  ///< of each group, and last the end of all
  std::vector<Index> order;   ///< the rows by group; empty if they lie so already

  Index row(Index place) const { return order.empty() ? place : at(order, place); }

  /// By a counting sort.
  template <std::integral Group>
  static GroupLists of(const std::vector<Group>& groups, Index count) {
    GroupLists lists{std::vector<Index>(static_cast<std::size_t>(count) + 1), {}};
    for (const Index group : groups) ++at(lists.starts, group + 1);
    std::partial_sum(lists.starts.begin(), lists.starts.end(), lists.starts.begin());
    if (std::is_sorted(groups.begin(), groups.end())) return lists;
    lists.order = long_list(std::ssize(groups));
    std::vector<Index> next = lists.starts;
    for (Index row = 0; const Index group : groups) at(lists.order, at(next, group)++) = row++;
    return lists;
  }
};

/// Where each run of equal labels starts, if they never fall; else nothing.
template <class Labels>
std::vector<Index> rising_runs(const Labels& labels, Index rows, Execution execution) {
  struct Runs {
    std::vector<Index> starts;
    bool rising = true;

    void operator+=(const Runs& more) {
      starts.insert(starts.end(), more.starts.begin(), more.starts.end());
      rising = rising && more.rising;
    }
  };
  const auto label = std::ranges::begin(labels);
  Runs runs = for_rows(execution, rows, 1, [&](Index first, Index count) {
    Runs own;
    for (Index i = first; i < first + count && own.rising; ++i) {
      if (i == 0 || label[i - 1] < label[i]) {
        own.starts.push_back(i);
      } else if (label[i] < label[i - 1]) {
        own.rising = false;
      }
    }
    return own;
  });
  return runs.rising ? std::move(runs.starts) : std::vector<Index>();
}

/// Writes the distinct labels, rising, to `distinct`.
template <SortableLabels Labels>
GroupLists group_lists(const Labels& labels, Index rows, Execution execution,
                       std::vector<LabelOf<Labels>>& distinct) {
  using Label = LabelOf<Labels>;
  check_same_rows(rows, "X", std::distance(std::ranges::begin(labels), std::ranges::end(labels)),
                  "groups");
  if constexpr (requires { std::ranges::begin(labels)[rows]; } &&
                std::same_as<Label, ValueOf<Labels>> && !std::floating_point<Label> &&
                !MisreportsStrides<Labels>) {
    if (std::vector<Index> starts = rising_runs(labels, rows, execution); !starts.empty()) {
      for (const Index start : starts) distinct.push_back(std::ranges::begin(labels)[start]);
      starts.push_back(rows);
      return {std::move(starts), {}};
    }
  }
  NumberedLabels<Label> numbered = number_labels(labels);
  distinct = std::move(numbered.labels);
  return GroupLists::of(numbered.groups, std::ssize(distinct));
}

}  // namespace linreg::detail
