// The saved form of polynomials, local fits and smooths. docs/files.md describes it.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "linreg/detail/json/bases.hpp"
#include "linreg/detail/json/linear.hpp"
#include "linreg/solvers/local.hpp"
#include "linreg/solvers/polynomial_model.hpp"
#include "linreg/solvers/smooth.hpp"

namespace linreg::detail {

template <std::floating_point Scalar>
struct Codec<PolynomialModel<Scalar>> {
  using InBasis = Codec<LinearModel<Work<Scalar>>>;
  static std::string kind() { return kind_with<Scalar>("PolynomialModel"); }
  static Json write(const PolynomialModel<Scalar>& curve) {
    const NewtonForm<Scalar>& form = Access::state(curve);
    Json basis = Json::array();
    for (const NewtonNode& factor : form.basis)
      basis.push_back({{"node", factor.node}, {"scale", factor.scale}});
    Json json{{"basis", basis},
              {"in_basis", InBasis::write(form.in_basis)},
              {"powers", write_numbers(form.powers)},
              {"range", write_numbers(std::array{curve.range().lower, curve.range().upper})}};
    if (!form.support.values.empty()) json["support"] = write_levels(form.support);
    return json;
  }
  static PolynomialModel<Scalar> read(const Node& node) {
    auto in_basis = InBasis::read(node["in_basis"]);
    const Index degree = in_basis.columns();
    node["in_basis"].require(degree <= most_degree, "of a degree within the limit");
    const std::vector<Scalar> range = node["range"].numbers<Scalar>(2);
    node["range"].require(range[0] <= range[1], "in rising order");
    const std::optional<Node> support = node.find("support");
    return Access::make<PolynomialModel<Scalar>>(NewtonForm<Scalar>{
        node["basis"].list(
            [](const Node& factor) {
              return NewtonNode{factor["node"].number(), factor["scale"].magnitude()};
            },
            degree),
        support ? read_levels(*support) : Levels{},
        std::move(in_basis),
        node["powers"].vector<Scalar>(degree + 1, false),
        {static_cast<double>(range[0]), static_cast<double>(range[1])}});
  }
};

template <std::floating_point Scalar>
struct Codec<LocalModel<Scalar>> {
  static std::string kind() { return kind_with<Scalar>("LocalModel"); }
  static Json write(const LocalModel<Scalar>& model) {
    Json points = Json::array();
    for (const LocalPoint& point : Access::state(model).points)
      points.push_back(write_numbers(std::array{point.x, point.y, point.weight}));
    return {{"points", points},
            {"neighbours", model.neighbours()},
            {"level", Access::state(model).y_origin}};
  }
  static LocalModel<Scalar> read(const Node& node) {
    auto points = node["points"].list([](const Node& point) {
      const std::vector<double> values = point.numbers(3);
      point.require(values[2] >= 0 && values[2] <= 1, "of weights from 0 to 1");
      return LocalPoint{values[0], values[1], values[2]};
    });
    node["points"].require(std::ranges::is_sorted(points, {}, &LocalPoint::x),
                           "in rising order of x");
    const Index neighbours = node["neighbours"].integer(1, std::ssize(points));
    return Access::make<LocalModel<Scalar>>(
        LocalCurve{std::move(points), neighbours, node["level"].number()});
  }
};

template <std::floating_point Scalar>
struct Codec<SmoothModel<Scalar>> {
  using Double = Always<double, Scalar>;
  static std::string kind() { return kind_with<Scalar>("SmoothModel"); }
  static Json write(const SmoothModel<Scalar>& curve) {
    return {{"basis", write_fields(Access::state(curve).basis)},
            {"in_basis", Codec<LinearModel<Double>>::write(Access::state(curve).in_basis)}};
  }
  static SmoothModel<Scalar> read(const Node& node) {
    Smooth basis = read_smooth(node["basis"], just_x());
    LinearModel<Double> in_basis = Codec<LinearModel<Double>>::read(node["in_basis"]);
    node["in_basis"].require(basis.axes.size() == 1 && in_basis.columns() == basis.width() &&
                                 design_of(in_basis).smoothing != nullptr,
                             "a smooth fit in that basis");
    return Access::make<SmoothModel<Scalar>>(
        SmoothingSpline<Double>(std::move(basis), std::move(in_basis)));
  }
};

}  // namespace linreg::detail
