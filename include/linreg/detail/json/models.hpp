// The saved form of each model. docs/files.md describes it.
#pragma once

#include "linreg/core/penalized_model.hpp"
#include "linreg/detail/json/values.hpp"
#include "linreg/solvers/huber.hpp"
#include "linreg/solvers/iterative.hpp"
#include "linreg/solvers/local.hpp"
#include "linreg/solvers/polynomial_model.hpp"

namespace linreg::detail {

template <class Scalar>
struct Codec<LinearFunction<Scalar>> {
  static std::string kind() { return kind_with<Scalar>("LinearFunction"); }
  static Json write(const LinearFunction<Scalar>& function) {
    const auto& affine = function.affine();
    return {{"intercept", write_number(affine.intercept)},
            {"coefficients", write_numbers(affine.slopes())},
            {"centre", write_numbers(affine.centre())},
            {"level", write_number(affine.level)}};
  }
  static LinearFunction<Scalar> read(const Node& node) {
    using Real = Work<Scalar>;
    const Vector<Real> slopes = node["coefficients"].vector<Real>();
    Affine<Real> affine{
        node["intercept"].number<Real>(), node["level"].number<Real>(), {slopes.size(), 2}};
    affine.slopes() = slopes;
    affine.centre() = node["centre"].vector<Real>(slopes.size());
    const Real size = std::abs(affine.level) + std::abs(affine.intercept) +
                      slopes.cwiseAbs().dot(affine.centre().cwiseAbs());
    node["level"].require(std::abs(affine.intercept + slopes.dot(affine.centre()) - affine.level) <=
                              1e-6 * size + 1e-300,
                          "the intercept plus the coefficients times the centre");
    return LinearFunction<Scalar>(std::move(affine));
  }
};

template <class Scalar>
Json function_with(const LinearFunction<Scalar>& function, Json rest) {
  rest.update(Codec<LinearFunction<Scalar>>::write(function));
  return rest;
}

inline const std::array<std::string_view, 3> method_names{
    to_string(Method::plain), to_string(Method::double_word), to_string(Method::dual)};

template <class Scalar>
Json write_target(const LinearFunction<Scalar>& function, const Variation& variation) {
  return function_with(function, {{"residual_norm", write_number(variation.residual)},
                                  {"explained_norm", write_number(variation.explained)}});
}
inline Variation read_variation(const Node& node) {
  return {node["residual_norm"].magnitude(), node["explained_norm"].magnitude()};
}

inline Json write_design(const FitReport& report, const DesignFactor& factor) {
  Json json{{"rank", report.rank},
            {"dropped", report.dropped},
            {"condition", write_number(report.condition)},
            {"method", to_string(report.method)},
            {"minimum_norm", report.minimum_norm},
            {"rows", static_cast<Index>(factor.weights.rows)},
            {"log_weights", write_number(factor.weights.log_sum)},
            {"has_intercept", factor.intercept},
            {"centred", factor.centred},
            {"weighted", factor.weighted},
            {"decayed", factor.decayed},
            {"inverse_root", write_matrix(factor.root)}};
  if (factor.aliases.size() > 0) json["aliases"] = write_matrix(factor.aliases);
  return json;
}
inline FitReport read_report(const Node& node, Index columns) {
  FitReport report{node["rank"].integer(0, columns),
                   node["dropped"].list([=](const Node& j) { return j.integer(0, columns - 1); }),
                   node["condition"].number(false),
                   static_cast<Method>(node["method"].choice(method_names)),
                   node["minimum_norm"].flag()};
  node["rank"].require(report.minimum_norm || report.rank + std::ssize(report.dropped) == columns,
                       "the number of columns that were not dropped");
  return report;
}
inline DesignFactor read_factor(const Node& node, Index columns) {
  const std::optional<Node> aliases = node.find("aliases");
  return {
      node["inverse_root"].matrix(columns + 2, node["minimum_norm"].flag() ? 0 : columns + 1),
      aliases ? aliases->matrix(columns + 2, columns - node["rank"].integer()) : Matrix<double>(),
      {static_cast<double>(node["rows"].integer(std::max<Index>(node["rank"].integer(), 1))),
       node["log_weights"].number()},
      node["has_intercept"].flag(),
      node["centred"].flag(),
      node["weighted"].flag(),
      node["decayed"].flag()};
}

template <class Scalar>
struct Codec<LinearModel<Scalar>> {
  static std::string kind() { return kind_with<Scalar>("LinearModel"); }
  static Json write(const LinearModel<Scalar>& model) {
    Json json = write_target<Scalar>(model, model.variation());
    json["design"] = write_design(model.report(), model.factor());
    return json;
  }
  static LinearModel<Scalar> read(const Node& node) {
    const auto function = Codec<LinearFunction<Scalar>>::read(node);
    return {function, read_report(node["design"], function.columns()),
            read_factor(node["design"], function.columns()), read_variation(node)};
  }
};

template <class Scalar>
struct Codec<LinearModel<Scalar, Eigen::Dynamic>> {
  using Model = LinearModel<Scalar, Eigen::Dynamic>;
  static std::string kind() { return kind_with<Scalar>("MultiTargetModel"); }
  static Json write(const Model& model) {
    Json targets = Json::array();
    for (Index k = 0; k < model.targets(); ++k)
      targets.push_back(write_target(model.at(k).function, model.at(k).variation));
    return {{"targets", targets}, {"design", write_design(model.report(), model.factor())}};
  }
  static Model read(const Node& node) {
    auto targets = node["targets"].list([](const Node& target) {
      return typename Model::Target{Codec<LinearFunction<Scalar>>::read(target),
                                    read_variation(target)};
    });
    node["targets"].require(!targets.empty(), "a list of at least one target");
    const Index columns = targets[0].function.columns();
    for (const auto& target : targets)
      node["targets"].require(target.function.columns() == columns, "of one width");
    return {std::move(targets), read_report(node["design"], columns),
            read_factor(node["design"], columns)};
  }
};

template <class Scalar>
struct Codec<PolynomialModel<Scalar>> {
  using InBasis = Codec<LinearModel<Work<Scalar>>>;
  static std::string kind() { return kind_with<Scalar>("PolynomialModel"); }
  static Json write(const PolynomialModel<Scalar>& curve) {
    Json basis = Json::array();
    for (const NewtonFactor& factor : curve.basis())
      basis.push_back({{"node", factor.node}, {"scale", factor.scale}});
    Json json{{"basis", basis},
              {"in_basis", InBasis::write(curve.in_basis())},
              {"powers", write_numbers(curve.unchecked_coefficients())},
              {"range", write_numbers(std::array{curve.range().lower, curve.range().upper})}};
    if (!curve.support().values.empty()) json["support"] = write_levels(curve.support());
    return json;
  }
  static PolynomialModel<Scalar> read(const Node& node) {
    auto in_basis = InBasis::read(node["in_basis"]);
    const Index degree = in_basis.columns();
    node["in_basis"].require(degree <= most_degree, "of a degree within the limit");
    const std::vector<Scalar> range = node["range"].numbers<Scalar>(2);
    node["range"].require(range[0] <= range[1], "in rising order");
    const std::optional<Node> support = node.find("support");
    return {node["basis"].list(
                [](const Node& factor) {
                  return NewtonFactor{factor["node"].number(), factor["scale"].magnitude()};
                },
                degree),
            support ? read_levels(*support) : Levels{},
            std::move(in_basis),
            node["powers"].vector<Scalar>(degree + 1, false),
            {range[0], range[1]}};
  }
};

template <class Scalar>
struct Codec<LocalModel<Scalar>> {
  static std::string kind() { return kind_with<Scalar>("LocalModel"); }
  static Json write(const LocalModel<Scalar>& model) {
    Json points = Json::array();
    for (const LocalPoint& point : model.points())
      points.push_back(write_numbers(std::array{point.x, point.y, point.weight}));
    return {{"points", points}, {"neighbours", model.neighbours()}, {"level", model.level()}};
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
    return {std::move(points), neighbours, node["level"].number()};
  }
};

template <class Scalar>
struct Codec<PenalizedModel<Scalar>> {
  static std::string kind() { return kind_with<Scalar>("PenalizedModel"); }
  static Json write(const PenalizedModel<Scalar>& model) {
    const PenaltyPath<Scalar>& path = model.path();
    return function_with<Scalar>(model, {{"penalty", model.penalty()},
                                         {"path",
                                          {{"penalties", write_numbers(path.penalties)},
                                           {"errors", write_numbers(path.errors)},
                                           {"intercepts", write_numbers(path.intercepts)},
                                           {"coefficients", write_matrix(path.coefficients)}}}});
  }
  static PenalizedModel<Scalar> read(const Node& node) {
    const auto function = Codec<LinearFunction<Scalar>>::read(node);
    const Node path = node["path"];
    const Vector<double> penalties = path["penalties"].vector();
    const Index length = penalties.size();
    return {
        function,
        node["penalty"].magnitude(),
        {penalties, path["errors"].vector(length, false), path["intercepts"].vector<Scalar>(length),
         path["coefficients"].matrix<Scalar>(function.columns(), length)}};
  }
};

template <class Scalar>
struct Codec<HuberModel<Scalar>> {
  static std::string kind() { return kind_with<Scalar>("HuberModel"); }
  static Json write(const HuberModel<Scalar>& model) {
    return function_with<Scalar>(model, {{"scale", write_number(model.scale())},
                                         {"weights", write_numbers(model.weights())},
                                         {"iterations", model.iterations()},
                                         {"converged", model.converged()}});
  }
  static HuberModel<Scalar> read(const Node& node) {
    return {Codec<LinearFunction<Scalar>>::read(node), node["scale"].number<Scalar>(),
            node["weights"].vector<Scalar>(), node["iterations"].integer(),
            node["converged"].flag()};
  }
};

template <class Scalar>
struct Codec<IterativeModel<Scalar>> {
  static std::string kind() { return kind_with<Scalar>("IterativeModel"); }
  static Json write(const IterativeModel<Scalar>& model) {
    return function_with<Scalar>(
        model, {{"iterations", model.iterations()}, {"converged", model.converged()}});
  }
  static IterativeModel<Scalar> read(const Node& node) {
    return {Codec<LinearFunction<Scalar>>::read(node), node["iterations"].integer(),
            node["converged"].flag()};
  }
};

}  // namespace linreg::detail
