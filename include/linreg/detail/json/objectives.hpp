// The saved form of penalised, Huber and iterative fits. docs/files.md describes it.
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <vector>

#include "linreg/core/penalized_model.hpp"
#include "linreg/detail/json/linear.hpp"
#include "linreg/solvers/huber.hpp"
#include "linreg/solvers/iterative.hpp"
#include "linreg/solvers/quantile.hpp"

namespace linreg::detail {

template <std::floating_point Scalar>
struct Codec<PenalizedModel<Scalar>> {
  static std::string kind() { return kind_with<Scalar>("PenalizedModel"); }
  static Json write(const PenalizedModel<Scalar>& model) {
    const PenaltyPath<Scalar>& path = model.path();
    return function_with<Scalar>(model, {{"penalty", model.penalty()},
                                         {"path",
                                          {{"penalties", write_numbers(path.penalties)},
                                           {"errors", write_numbers(path.errors)},
                                           {"standard_errors", write_numbers(path.standard_errors)},
                                           {"intercepts", write_numbers(path.intercepts)},
                                           {"coefficients", write_matrix(path.coefficients)}}}});
  }
  static PenalizedModel<Scalar> read(const Node& node) {
    const auto function = Codec<LinearFunction<Scalar>>::read(node);
    const Node path = node["path"];
    const Vector<double> penalties = path["penalties"].vector();
    const Index length = penalties.size();
    Vector<double> standard_errors;
    if (const std::optional<Node> found = path.find("standard_errors")) {
      standard_errors = found->vector(std::nullopt, false);
      found->require(standard_errors.size() == 0 || standard_errors.size() == length,
                     "empty, or one for each penalty");
    }
    return {
        function,
        node["penalty"].magnitude(),
        {penalties, path["errors"].vector(length, false), path["intercepts"].vector<Scalar>(length),
         path["coefficients"].matrix<Scalar>(function.columns(), length), standard_errors}};
  }
};

template <std::floating_point Scalar>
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

template <std::floating_point Scalar>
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

template <std::floating_point Scalar>
struct Codec<QuantileModel<Scalar>> {
  using Plane = Codec<LinearFunction<Scalar>>;
  static std::string kind() { return kind_with<Scalar>("QuantileModel"); }
  static Json write(const QuantileModel<Scalar>& model) {
    Json json{{"quantiles", model.quantiles()}, {"planes", Json::array()}};
    for (const LinearFunction<Scalar>& plane : model.planes())
      json["planes"].push_back(Plane::write(plane));
    return json;
  }
  static QuantileModel<Scalar> read(const Node& node) {
    const std::vector<double> quantiles = node["quantiles"].numbers();
    node["quantiles"].require(!quantiles.empty(), "a list of at least one");
    const auto planes = node["planes"].list(Plane::read, std::ssize(quantiles));
    for (const LinearFunction<Scalar>& plane : planes)
      node["planes"].require(plane.columns() == planes[0].columns(), "of one width");
    return Access::make<QuantileModel<Scalar>>(quantiles, planes);
  }
};

}  // namespace linreg::detail
