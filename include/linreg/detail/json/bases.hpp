// The saved form of one factor of a term. All kinds but a smooth share the fields `kind`,
// `columns`, `order`, `numbers` and `labels`; docs/files.md describes them.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "linreg/detail/features/basis.hpp"
#include "linreg/detail/json/values.hpp"

namespace linreg::detail {

/// In the order of `Basis`.
inline constexpr std::array<std::string_view, 7> basis_kinds{
    "column", "polynomial", "spline", "hinge", "fourier", "one_hot", "smooth"};

struct SavedBasis {
  std::vector<Index> columns;
  Index order = 1;
  std::vector<double> numbers = {};
  std::vector<std::string> labels = {};
  std::vector<Levels> ties = {};  ///< for each column; optional
  std::optional<PhaseGrid> grid = std::nullopt;
  std::vector<double> offsets = {};

  Levels ties_of(std::size_t k) const { return ties.empty() ? Levels{} : ties[k]; }
  bool numbers_rise() const {
    return std::ranges::adjacent_find(numbers, std::greater_equal<>()) == numbers.end();
  }
};

inline SavedBasis saved_form(const Identity& basis) { return {{basis.column}}; }
inline SavedBasis saved_form(const Monomials& basis) {
  SavedBasis saved{basis.columns, basis.degree, basis.means,  {},
                   basis.ties,    std::nullopt, basis.offsets};
  saved.numbers.insert(saved.numbers.end(), basis.sds.begin(), basis.sds.end());
  return saved;
}
inline SavedBasis saved_form(const NaturalSpline& basis) {
  return {{basis.column}, basis.count, basis.splines.knots(), {}, {basis.ties}};
}
inline SavedBasis saved_form(const Hinge& basis) {
  return {{basis.column}, basis.above ? 1 : -1, {basis.knot}, {}, {Levels{{}, basis.resolution}}};
}
inline SavedBasis saved_form(const Fourier& basis) {
  return {{basis.column}, basis.harmonics, {basis.period}, {}, {}, basis.grid};
}
inline SavedBasis saved_form(const OneHot& basis) {
  return {
      {basis.column}, 1, basis.levels.values, basis.labels, {Levels{{}, basis.levels.resolution}}};
}

inline Json write_fields(const Smooth& smooth) {
  Json json{{"axes", Json::array()}, {"means", smooth.means}};
  for (const SmoothAxis& axis : smooth.axes) {
    Json& own = json["axes"].emplace_back(Json{{"column", axis.column},
                                               {"knots", axis.splines.knots()},
                                               {"ties", write_levels(axis.ties)}});
    if (axis.period) own["period"] = *axis.period;
  }
  return json;
}

template <class Kind>
Json write_fields(const Kind& basis) {
  const SavedBasis saved = saved_form(basis);
  Json json{{"columns", saved.columns},
            {"order", saved.order},
            {"numbers", saved.numbers},
            {"labels", saved.labels}};
  for (const Levels& ties : saved.ties) json["ties"].push_back(write_levels(ties));
  if (!saved.offsets.empty()) json["offsets"] = saved.offsets;
  if (saved.grid) {
    json["grid"] = {{"offset", saved.grid->offset},
                    {"steps", saved.grid->steps},
                    {"tolerance", saved.grid->tolerance}};
  }
  return json;
}

inline Json write_basis(const Basis& factor) {
  Json json{{"kind", basis_kinds[factor.index()]}};
  json.update(std::visit([](const auto& basis) { return write_fields(basis); }, factor));
  return json;
}

inline SmoothAxis read_axis(const Node& node) {
  const std::vector<double> knots = node["knots"].numbers();
  SmoothAxis axis{node["column"].integer(), std::max(std::ssize(knots), SmoothAxis::least_knots)};
  if (const std::optional<Node> period = node.find("period")) {
    axis.period = period->magnitude();
    axis.knots = std::ssize(knots) - 1;
  }
  node["knots"].require(
      knots.size() > 1 && axis.knots >= SmoothAxis::least_knots && are_usable_knots(knots),
      "the rising knots");
  axis.splines = BSplines(knots, axis.period.has_value());
  axis.ties = read_levels(node["ties"]);
  return axis;
}

inline Smooth read_smooth(const Node& node, const InputNames& inputs) {
  Smooth smooth{node["axes"].list(read_axis)};
  node["axes"].require(smooth.axes.size() == 1 || smooth.axes.size() == 2, "one or two");
  smooth.check(inputs);
  smooth.means = node["means"].numbers(smooth.width());
  return smooth;
}

inline SavedBasis read_saved_basis(const Node& node) {
  SavedBasis saved{node["columns"].list([](const Node& j) { return j.integer(); }),
                   node["order"].integer(-1), node["numbers"].numbers(), node["labels"].texts()};
  if (const std::optional<Node> ties = node.find("ties"))
    saved.ties = ties->list(read_levels, std::ssize(saved.columns));
  if (const std::optional<Node> offsets = node.find("offsets")) saved.offsets = offsets->numbers();
  if (const std::optional<Node> grid = node.find("grid")) {
    saved.grid = {(*grid)["offset"].number(), (*grid)["steps"].integer(1),
                  (*grid)["tolerance"].magnitude()};
  }
  return saved;
}

inline Monomials monomials_from(const SavedBasis& saved, const Node& numbers) {
  const Index count = std::ssize(saved.columns);
  numbers.require(std::ssize(saved.numbers) == 2 * count, "a mean and an SD for each column");
  const auto sds = saved.numbers.begin() + count;
  numbers.require(*std::min_element(sds, saved.numbers.end()) > 0, "means and positive SDs");
  Monomials basis{saved.columns,
                  saved.order,
                  {saved.numbers.begin(), sds},
                  {sds, saved.numbers.end()},
                  saved.ties,
                  monomials(count, saved.order),
                  saved.offsets};
  numbers.require(saved.offsets.empty() || saved.offsets.size() == basis.products.size(),
                  "beside an offset for each product");
  basis.ties.resize(saved.columns.size());
  return basis;
}

inline Basis basis_from(std::string_view kind, const SavedBasis& saved, const Node& numbers) {
  const Index column = saved.columns[0];
  const Index count = std::ssize(saved.numbers);
  if (kind == "column") return Identity{column};
  if (kind == "polynomial") return monomials_from(saved, numbers);
  if (kind == "spline") {
    check_order(saved.order, NaturalSpline::most_columns, "the number of a spline's columns");
    numbers.require(count == saved.order + 1 && saved.numbers_rise(), "the rising knots");
    return NaturalSpline{column, saved.order, CardinalSplines(saved.numbers), saved.ties_of(0)};
  }
  if (kind == "one_hot") {
    numbers.require(count > 0 && saved.numbers_rise(), "the rising levels");
    return OneHot{column, saved.labels, {saved.numbers, saved.ties_of(0).resolution}};
  }
  numbers.require(count == 1, "the knot or the period");
  if (kind == "hinge")
    return Hinge{column, saved.numbers[0], saved.order > 0, saved.ties_of(0).resolution};
  return Fourier{column, saved.numbers[0], saved.order, saved.grid};
}

inline Basis read_basis(const Node& node, const InputNames& inputs) {
  const std::string_view kind =
      basis_kinds[static_cast<std::size_t>(node["kind"].choice(basis_kinds))];
  if (kind == "smooth") return read_smooth(node, inputs);
  const SavedBasis saved = read_saved_basis(node);
  node["columns"].require(kind == "polynomial" ? !saved.columns.empty() : saved.columns.size() == 1,
                          "the columns that this kind of term takes");
  Basis factor = basis_from(kind, saved, node["numbers"]);
  std::visit([&](const auto& basis) { basis.check(inputs); }, factor);
  return factor;
}

}  // namespace linreg::detail
