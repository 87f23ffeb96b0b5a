// The saved form of a formula's model. docs/files.md describes it. The terms are saved as they were
// expanded and coded, so that only their arithmetic is parsed again.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "linreg/core/linear_model.hpp"
#include "linreg/detail/formula/learned.hpp"
#include "linreg/detail/json/bases.hpp"

namespace linreg {
template <class Model>
class FormulaModel;
}

namespace linreg::detail {

/// In the order of their enumerations.
inline constexpr std::array<std::string_view, 3> missing_names{"refuse", "drop", "impute"};
inline constexpr std::array<std::string_view, 4> time_unit_names{"number", "instant", "clock",
                                                                 "month"};

inline Json write_variable(const FormulaVariable& variable) {
  const auto* const category = std::get_if<Category>(&variable);
  if (category == nullptr) return write_basis(std::get<Basis>(variable));
  return {{"kind", "category"},
          {"source", text_of(category->source)},
          {"labels", category->labels},
          {"counts", category->counts}};
}

inline Json write_specification(const Specification& specification) {
  const FormulaOptions& options = specification.options();
  Json json{{"text", specification.formula.text()},
            {"weights", options.weights},
            {"missing", at(missing_names, static_cast<Index>(options.missing))},
            {"new_levels_as_base", options.new_levels_as_base},
            {"time", options.time},
            {"response", text_of(specification.response)},
            {"intercept", specification.intercept},
            {"inputs", Json::array()},
            {"variables", Json::array()},
            {"terms", Json::array()},
            {"rows_left_out", specification.rows_left_out},
            {"notes", specification.notes},
            {"labels", specification.labels},
            {"effects", specification.effects}};
  for (const NumberInput& input : specification.inputs)
    json["inputs"].push_back(
        {{"source", text_of(input.expression)}, {"fill", input.fill}, {"absent", input.absent}});
  for (const FormulaVariable& variable : specification.variables)
    json["variables"].push_back(write_variable(variable));
  for (const FormulaTerm& term : specification.terms) {
    Json& factors = json["terms"].emplace_back(Json::array());
    for (const Factor& factor : term)
      factors.push_back({{"variable", factor.variable}, {"keeps_base", factor.keeps_base}});
  }
  if (const std::optional<TimeStep>& step = specification.step)
    json["step"] = {{"unit", at(time_unit_names, static_cast<Index>(step->unit))},
                    {"length", step->length}};
  return json;
}

inline Expression read_expression(const Node& node, const FormulaOptions& options) {
  const std::string text = node.text();
  Expression expression = Parser(text).expression();
  Grammar(text, !options.time.empty()).check_arithmetic(expression);
  return expression;
}

inline FormulaVariable read_variable(const Node& node, const FormulaOptions& options,
                                     const InputNames& inputs) {
  if (node["kind"].text() != "category") return read_basis(node, inputs);
  Category category{read_expression(node["source"], options), std::nullopt, node["labels"].texts()};
  const std::set<std::string> distinct(category.labels.begin(), category.labels.end());
  node["labels"].require(!distinct.empty() && std::ssize(distinct) == category.size(),
                         "some distinct texts");
  category.counts =
      node["counts"].list([](const Node& count) { return count.integer(); }, category.size());
  return category;
}

inline Specification read_specification(const Node& node) {
  const FormulaOptions options{
      .weights = node["weights"].text(),
      .missing = static_cast<Missing>(node["missing"].choice(missing_names)),
      .new_levels_as_base = node["new_levels_as_base"].flag(),
      .time = node["time"].text()};
  Specification result{Formula(node["text"].text(), options),
                       read_expression(node["response"], options), node["intercept"].flag()};
  result.inputs = node["inputs"].list([&](const Node& input) {
    return NumberInput{read_expression(input["source"], options), input["fill"].number(),
                       input["absent"].flag()};
  });
  const InputNames names = result.input_names();
  result.variables = node["variables"].list(
      [&](const Node& variable) { return read_variable(variable, options, names); });
  const auto read_factor = [&](const Node& factor) {
    return Factor{factor["variable"].integer(0, std::ssize(result.variables) - 1),
                  factor["keeps_base"].flag()};
  };
  result.terms = node["terms"].list([&](const Node& term) { return term.list(read_factor); });
  if (result.longest_lag() > 0) {
    const Node step = node["step"];
    result.step = {static_cast<TimeStep::Unit>(step["unit"].choice(time_unit_names)),
                   step["length"].magnitude()};
  }
  result.rows_left_out = node["rows_left_out"].integer();
  result.notes = node["notes"].texts();
  result.labels =
      node["labels"].list([](const Node& label) { return label.text(); }, std::ssize(result.terms));
  result.effects = node["effects"].list(
      [&](const Node& variable) { return variable.integer(0, std::ssize(result.variables) - 1); });
  for (const Index variable : result.effects)
    node["effects"].require(result.category(variable) != nullptr, "categories");
  return result;
}

template <class Model>
bool has_effects_of(const Model& model, const Specification& specification) {
  std::vector<Index> found;
  if constexpr (std::same_as<Model, LinearModel<double>>) {
    if (const auto& structure = design_of(model).structure) {
      for (const Vector<double>& effects : structure->effects) found.push_back(effects.size());
    }
  }
  return std::ranges::equal(found, specification.effects, {}, {}, [&](Index variable) {
    return specification.category(variable)->size();
  });
}

template <class Model>
struct Codec<FormulaModel<Model>> {
  static std::string kind() { return concat("FormulaModel<", Codec<Model>::kind(), ">"); }
  static Json write(const FormulaModel<Model>& model) {
    return {{"formula", write_specification(Access::state(model)->specification)},
            {"model", Codec<Model>::write(model)}};
  }
  static FormulaModel<Model> read(const Node& node) {
    auto learned = std::make_shared<const LearnedFormula>(read_specification(node["formula"]));
    Model model = Codec<Model>::read(node["model"]);
    Index columns = 1;  // of a curve
    if constexpr (requires { model.columns(); }) columns = model.columns();
    node["model"].require(columns == learned->layout.columns, "as wide as the formula's columns");
    node["model"].require(has_effects_of(model, learned->specification),
                          "one with the formula's effects");
    return Access::make<FormulaModel<Model>>(std::move(model), std::move(learned));
  }
};

}  // namespace linreg::detail
