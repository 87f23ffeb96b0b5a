// Numbers, vectors and matrices to JSON and back, bit for bit, with checks that name the field.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "linreg/core/types.hpp"
#include "linreg/detail/base/fail.hpp"
#include "linreg/detail/data/ties.hpp"
#include "linreg/detail/math/double_word.hpp"

namespace linreg::detail {

using Json = nlohmann::json;

/// JSON has no infinity, and no number longer than a double, which is written as its two words.
template <std::floating_point Scalar>
Json write_number(Scalar value) {
  if (!is_finite(value)) return is_nan(value) ? "nan" : value > 0 ? "inf" : "-inf";
  const DoubleWord words = to_double_word(value);
  return words.low == 0 ? Json(words.high) : Json::array({words.high, words.low});
}

Json write_numbers(const auto& values) {
  Json list = Json::array();
  for (const auto value : values) list.push_back(write_number(value));
  return list;
}

/// As a list of its columns.
template <std::floating_point Scalar>
Json write_matrix(const Matrix<Scalar>& matrix) {
  Json columns = Json::array();
  for (Index j = 0; j < matrix.cols(); ++j) columns.push_back(write_numbers(matrix.col(j)));
  return columns;
}

/// A place in a document that is being read.
class Node {
 public:
  Node(const Json& json, std::string path) : json_(json), path_(std::move(path)) {}

  void require(bool holds, const char* expected) const {
    if (!holds) fail(path_.empty() ? "the document" : path_, " should be ", expected);
  }

  Node operator[](const char* key) const {
    require(json_.is_object(), "an object");
    const std::string path = concat(path_, path_.empty() ? "" : ".", key);
    if (!json_.contains(key)) fail(path, " is missing");
    return {json_[key], path};
  }

  /// A field that may be left out.
  std::optional<Node> find(const char* key) const {
    require(json_.is_object(), "an object");
    return json_.contains(key) ? std::optional((*this)[key]) : std::nullopt;
  }

  /// `read(item)` for each item of a list, which has `size` items if that is given.
  auto list(const auto& read, std::optional<Index> size = std::nullopt) const {
    require(json_.is_array(), "a list");
    if (size && std::ssize(json_) != *size)
      fail(path_, " has ", json_.size(), " items, but the rest of the file calls for ", *size);
    std::vector<decltype(read(*this))> items;
    for (const Json& item : json_) items.push_back(read(Node(item, path_)));
    return items;
  }

  bool flag() const {
    require(json_.is_boolean(), "true or false");
    return json_.get<bool>();
  }
  std::string text() const {
    require(json_.is_string(), "text");
    return json_.get<std::string>();
  }
  std::vector<std::string> texts() const {
    return list([](const Node& item) { return item.text(); });
  }

  /// That both a double and an Index hold.
  static constexpr auto largest_integer =
      static_cast<Index>(std::min<long long>(1LL << 53, std::numeric_limits<Index>::max()));

  Index integer(Index least = 0, Index most = largest_integer) const {
    require(json_.is_number_integer(), "a whole number");
    const auto value = json_.get<double>();
    if (value < static_cast<double>(least) || value > static_cast<double>(most))
      fail(path_, " should be from ", least, " to ", most, ", but is ", value);
    return json_.get<Index>();
  }

  /// The position of this text among `names`.
  Index choice(const auto& names) const {
    const auto found = std::find(names.begin(), names.end(), text());
    require(found != names.end(), "one of the documented names");
    return found - names.begin();
  }

  template <std::floating_point Scalar = double>
  Scalar number(bool finite = true) const {
    if (!finite && json_.is_string()) {
      constexpr std::array<double, 3> values{not_a_number, infinity, -infinity};
      return static_cast<Scalar>(values[static_cast<std::size_t>(
          choice(std::array<std::string, 3>{"nan", "inf", "-inf"}))]);
    }
    const bool pair =
        json_.is_array() && json_.size() == 2 && json_[0].is_number() && json_[1].is_number();
    require(pair || json_.is_number(), "a number");
    const auto value =
        pair ? static_cast<Scalar>(DoubleWord(json_[0].get<double>(), json_[1].get<double>()))
             : static_cast<Scalar>(json_.get<double>());
    require(is_finite(value), "within the range of its type");
    return value;
  }
  double magnitude() const {
    require(number() >= 0, "zero or more");
    return number();
  }

  template <std::floating_point Scalar = double>
  std::vector<Scalar> numbers(std::optional<Index> size = std::nullopt, bool finite = true) const {
    return list([=](const Node& item) { return item.number<Scalar>(finite); }, size);
  }
  template <std::floating_point Scalar = double>
  Vector<Scalar> vector(std::optional<Index> size = std::nullopt, bool finite = true) const {
    const std::vector<Scalar> values = numbers<Scalar>(size, finite);
    return Eigen::Map<const Vector<Scalar>>(values.data(), std::ssize(values));
  }
  template <std::floating_point Scalar = double>
  Matrix<Scalar> matrix(Index rows, Index cols) const {
    const auto columns = list([=](const Node& item) { return item.vector<Scalar>(rows); }, cols);
    Matrix<Scalar> result(cols == 0 ? 0 : rows, cols);
    for (Index j = 0; j < cols; ++j) result.col(j) = columns[static_cast<std::size_t>(j)];
    return result;
  }

 private:
  const Json& json_;
  std::string path_;
};

inline Json write_levels(const Levels& levels) {
  return {{"values", levels.values},
          {"epsilon", levels.resolution.epsilon},
          {"typical", levels.resolution.typical}};
}
inline Levels read_levels(const Node& node) {
  Levels levels{node["values"].numbers(),
                {node["epsilon"].magnitude(), node["typical"].magnitude()}};
  node["values"].require(std::ranges::is_sorted(levels.values), "in rising order");
  return levels;
}

/// Specialised for each type that can be saved: `kind()`, `write(value)` and `read(node)`.
template <class T>
struct Codec;

template <std::floating_point Scalar>
std::string kind_with(const char* name) {
  return concat(name, std::same_as<Scalar, float>    ? "<float>"
                      : std::same_as<Scalar, double> ? "<double>"
                                                     : "<long double>");
}

}  // namespace linreg::detail
