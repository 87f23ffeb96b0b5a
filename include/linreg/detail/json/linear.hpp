// The saved form of linear functions and least-squares models. docs/files.md describes it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "linreg/core/linear_model.hpp"
#include "linreg/detail/json/values.hpp"

namespace linreg {
template <detail::Deferred S>
class StructuralModel;
}

namespace linreg::detail {

template <std::floating_point Scalar>
struct Codec<LinearFunction<Scalar>> {
  static std::string kind() { return kind_with<Scalar>("LinearFunction"); }
  static Json write(const LinearFunction<Scalar>& function) {
    const auto& affine = affine_of(function);
    return {{"intercept", write_number(affine.intercept)},
            {"coefficients", write_numbers(affine.slopes())},
            {"centre", write_numbers(affine.centre())},
            {"level", write_number(affine.at_centre)}};
  }
  static LinearFunction<Scalar> read(const Node& node) {
    using Real = Work<Scalar>;
    const Vector<Real> slopes = node["coefficients"].vector<Real>();
    Affine<Real> affine{
        node["intercept"].number<Real>(), node["level"].number<Real>(), {slopes.size(), 2}};
    affine.slopes() = slopes;
    affine.centre() = node["centre"].vector<Real>(slopes.size());
    const Real size = std::abs(affine.at_centre) + std::abs(affine.intercept) +
                      slopes.cwiseAbs().dot(affine.centre().cwiseAbs());
    constexpr double most_mismatch = 1e-6;  // far above rounding, even for floats
    node["level"].require(
        std::abs(affine.intercept + slopes.dot(affine.centre()) - affine.at_centre) <=
            most_mismatch * size + std::numeric_limits<double>::min(),
        "the intercept plus the coefficients times the centre");
    return function_from<Scalar>(std::move(affine));
  }
};

template <std::floating_point Scalar>
Json function_with(const LinearFunction<Scalar>& function, Json rest) {
  rest.update(Codec<LinearFunction<Scalar>>::write(function));
  return rest;
}

inline const std::array<std::string_view, 4> method_names{
    to_string(Method::plain), to_string(Method::double_word), to_string(Method::dual),
    to_string(Method::refined)};

template <std::floating_point Scalar>
Json write_target(const LinearFunction<Scalar>& function, const Variation& variation) {
  return function_with(function, {{"residual_norm", write_number(variation.residual)},
                                  {"explained_norm", write_number(variation.explained)}});
}
inline Variation read_variation(const Node& node) {
  return {node["residual_norm"].magnitude(), node["explained_norm"].magnitude()};
}

inline Json write_structure(const Structure& structure) {
  Json json{{"effects", Json::array()},
            {"levels", structure.levels},
            {"singletons", structure.singletons},
            {"total", structure.total},
            {"within", structure.within},
            {"endogenous", structure.endogenous},
            {"first_stage", Json::array()},
            {"sargan", write_numbers(std::array{structure.sargan.statistic, structure.sargan.df,
                                                structure.sargan.p_value})}};
  for (const Vector<double>& effects : structure.effects)
    json["effects"].push_back(write_numbers(effects));
  for (const FTest& test : structure.first_stage)
    json["first_stage"].push_back(write_numbers(
        std::array{test.f_statistic, test.numerator_df, test.denominator_df, test.p_value}));
  return json;
}
inline std::shared_ptr<const Structure> read_structure(const Node& node, Index columns) {
  Structure structure;
  structure.effects =
      node["effects"].list([](const Node& own) { return own.vector(std::nullopt, false); });
  structure.levels = node["levels"].list([](const Node& own) { return own.integer(1); },
                                         std::ssize(structure.effects));
  structure.singletons = node["singletons"].integer();
  structure.total = node["total"].magnitude();
  structure.within = node["within"].magnitude();
  structure.endogenous =
      node["endogenous"].list([=](const Node& j) { return j.integer(0, columns - 1); });
  const auto read_test = [](const Node& test) {
    const std::vector<double> numbers = test.numbers(4, false);
    return FTest{numbers[0], numbers[1], numbers[2], numbers[3]};
  };
  structure.first_stage = node["first_stage"].list(read_test, std::ssize(structure.endogenous));
  const std::vector<double> sargan = node["sargan"].numbers(3, false);
  structure.sargan = {sargan[0], sargan[1], sargan[2]};
  return std::make_shared<const Structure>(std::move(structure));
}

inline Json write_smoothing(const Design& design) {
  Json json{{"effective_df", design.smoothing->effective_df},
            {"relations", design.aliases.cols()},
            {"terms", Json::array()}};
  for (const SmoothTerm& term : design.smoothing->terms)
    json["terms"].push_back({{"name", term.name},
                             {"first", term.first},
                             {"columns", term.columns},
                             {"effective_df", term.effective_df}});
  return json;
}
inline std::shared_ptr<const Smoothing> read_smoothing(const Node& node, Index columns) {
  const auto read_term = [=](const Node& term) {
    const Index first = term["first"].integer(0, columns - 1);
    return SmoothTerm{term["name"].text(), first, term["columns"].integer(1, columns - first),
                      term["effective_df"].magnitude()};
  };
  Smoothing smoothing{node["terms"].list(read_term), node["effective_df"].magnitude()};
  node["terms"].require(!smoothing.terms.empty(), "a list of at least one");
  return std::make_shared<const Smoothing>(std::move(smoothing));
}

inline Json write_design(const FitReport& report, const Design& design) {
  Json json{{"rank", report.rank},
            {"dropped", report.dropped},
            {"condition", write_number(report.condition)},
            {"method", to_string(report.method)},
            {"minimum_norm", report.minimum_norm},
            {"rows", static_cast<Index>(design.weights.rows)},
            {"log_weights", write_number(design.weights.log_sum)},
            {"has_intercept", design.intercept},
            {"centred", design.centred},
            {"weighted", design.weighted},
            {"decayed", design.decayed},
            {"inverse_root", write_matrix(design.root)}};
  if (design.structure != nullptr) json["structure"] = write_structure(*design.structure);
  if (design.smoothing != nullptr) json["smoothing"] = write_smoothing(design);
  if (design.aliases.size() > 0) json["aliases"] = write_matrix(design.aliases);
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
inline Design read_design(const Node& node, Index columns) {
  const std::optional<Node> aliases = node.find("aliases");
  const std::optional<Node> structure = node.find("structure");
  const std::optional<Node> smoothing = node.find("smoothing");
  // A smooth may have more columns than there are rows, and relations that drop none of them.
  const Index rank = node["rank"].integer();
  const Index least_rows = smoothing ? 1 : std::max<Index>(rank, 1);
  const Index relations =
      smoothing ? (*smoothing)["relations"].integer(0, columns) : columns - rank;
  return {node["inverse_root"].matrix(columns + 2, node["minimum_norm"].flag() ? 0 : columns + 1),
          aliases ? aliases->matrix(columns + 2, relations) : Matrix<double>(),
          {static_cast<double>(node["rows"].integer(least_rows)), node["log_weights"].number()},
          node["has_intercept"].flag(),
          node["centred"].flag(),
          node["weighted"].flag(),
          node["decayed"].flag(),
          structure ? read_structure(*structure, columns) : nullptr,
          smoothing ? read_smoothing(*smoothing, columns) : nullptr};
}

template <std::floating_point Scalar>
struct Codec<LinearModel<Scalar>> {
  static std::string kind() { return kind_with<Scalar>("LinearModel"); }
  static Json write(const LinearModel<Scalar>& model) {
    Json json = write_target<Scalar>(model, variation_of(model));
    json["design"] = write_design(model.report(), design_of(model));
    return json;
  }
  static LinearModel<Scalar> read(const Node& node) {
    const auto function = Codec<LinearFunction<Scalar>>::read(node);
    return Access::make<LinearModel<Scalar>>(
        function, read_report(node["design"], function.columns()),
        read_design(node["design"], function.columns()), read_variation(node));
  }
};

template <std::floating_point Scalar>
struct Codec<LinearModel<Scalar, Eigen::Dynamic>> {
  using Model = LinearModel<Scalar, Eigen::Dynamic>;
  static std::string kind() { return kind_with<Scalar>("MultiTargetModel"); }
  static Json write(const Model& model) {
    Json targets = Json::array();
    const TargetsState<Scalar>& state = Access::state(model);
    for (std::size_t k = 0; k < state.functions.size(); ++k)
      targets.push_back(write_target(state.functions[k], state.variations[k]));
    return {{"targets", targets}, {"design", write_design(model.report(), design_of(model))}};
  }
  static Model read(const Node& node) {
    auto functions = node["targets"].list(Codec<LinearFunction<Scalar>>::read);
    node["targets"].require(!functions.empty(), "a list of at least one target");
    const Index columns = functions[0].columns();
    for (const auto& function : functions)
      node["targets"].require(function.columns() == columns, "of one width");
    return Access::make<Model>(
        read_report(node["design"], columns),
        TargetsState<Scalar>{read_design(node["design"], columns), std::move(functions),
                             node["targets"].list(read_variation)});
  }
};

template <Deferred Double>
struct Codec<StructuralModel<Double>> {
  static std::string kind() { return "StructuralModel"; }
  static Json write(const LinearModel<Double>& model) {
    return Codec<LinearModel<Double>>::write(model);
  }
  static StructuralModel<Double> read(const Node& node) {
    node["design"].require(node["design"].find("structure").has_value(), "one with a structure");
    return Access::make<StructuralModel<Double>>(Codec<LinearModel<Double>>::read(node));
  }
};

}  // namespace linreg::detail
