// The saved form of moments, scalers, features and pipelines. docs/files.md describes
// it.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "linreg/core/moments.hpp"
#include "linreg/detail/json/bases.hpp"
#include "linreg/detail/json/values.hpp"
#include "linreg/detail/moments/flat_sums.hpp"
#include "linreg/preprocessing/pipeline.hpp"
#include "linreg/preprocessing/scaler.hpp"

namespace linreg::detail {

template <std::floating_point Scalar>
struct Codec<Moments<Scalar>> {
  static std::string kind() { return kind_with<Scalar>("Moments"); }
  static Json write(const Moments<Scalar>& moments) {
    Json json{{"columns", moments.columns()},
              {"targets", moments.targets()},
              {"sums", write_numbers(FlatSums::flatten(sums_of(moments)))}};
    const std::vector<Index> exact = exact_columns(sums_of(moments));
    if (!exact.empty()) json["exact_columns"] = exact;
    return json;
  }
  static Moments<Scalar> read(const Node& node) {
    const Index columns = node["columns"].integer(1, most_dense_columns);
    const Index targets = node["targets"].integer(1, most_dense_columns);
    MomentSums sums = FlatSums::unflatten(node["sums"].numbers(flat_size(1 + columns + targets)),
                                          columns, targets);
    const auto is_scale = [](double scale) { return scale == power_of_two(exponent_of(scale)); };
    constexpr double most_rows = 0x1p62;  // which an Index can count
    bool valid = sums.weights().rows >= 0 && sums.weights().rows < most_rows &&
                 (sums.weights().rows > 0) == (sums.at(0, 0) > 0) && sums.coarsest_epsilon() >= 0 &&
                 is_scale(sums.frame().root_scale);
    for (Index i = 0; i < sums.width(); ++i) {
      valid = valid && is_scale(sums.frame().scale[i]);
      // Cauchy and Schwarz, with room for rounding, and for what that leaves of a constant column.
      constexpr double room = 1.001;
      constexpr double least_product = 1e-30;
      for (Index j = 0; j < i; ++j) {
        const double norms =
            std::sqrt(std::max(sums.at(i, i), 0.0)) * std::sqrt(std::max(sums.at(j, j), 0.0));
        valid = valid && std::abs(sums.at(i, j)) <= room * norms + least_product;
      }
    }
    node["sums"].require(valid, "the moments of some data");
    if (const std::optional<Node> exact = node.find("exact_columns")) {
      for (const Index j :
           exact->list([=](const Node& item) { return item.integer(0, columns - 1); }))
        sums.set_epsilon(1 + j, double_epsilon);
    }
    return Access::make<Moments<Scalar>>(std::move(sums));
  }
};

template <std::floating_point Scalar>
struct Codec<StandardScaler<Scalar>> {
  static std::string kind() { return kind_with<Scalar>("StandardScaler"); }
  static Json write(const StandardScaler<Scalar>& scaler) {
    Json json{{"mean", write_numbers(scaler.mean())}, {"scale", write_numbers(scaler.scale())}};
    if (Access::state(scaler).size() > 0) json["noise"] = write_numbers(Access::state(scaler));
    return json;
  }
  static StandardScaler<Scalar> read(const Node& node) {
    StandardScaler<Scalar> scaler(node["mean"].vector<Work<Scalar>>(),
                                  node["scale"].vector<Work<Scalar>>());
    if (const std::optional<Node> noise = node.find("noise"))
      Access::state(scaler) = noise->vector<Work<Scalar>>(scaler.mean().size());
    return scaler;
  }
};

template <>
struct Codec<Features> {
  static std::string kind() { return "Features"; }
  static Json write(const Features& features) {
    Json terms = Json::array();
    for (const Term& term : features.terms()) {
      Json& factors = terms.emplace_back(Json::array());
      for (const Basis& factor : Access::state(term)) factors.push_back(write_basis(factor));
    }
    return {{"inputs", features.input_names()}, {"terms", terms}};
  }
  static Features read(const Node& node) {
    const InputNames inputs = node["inputs"].texts();
    const auto read_term = [&](const Node& term) {
      return Access::make<Term>(
          term.list([&](const Node& factor) { return read_basis(factor, inputs); }));
    };
    return {node["terms"].list(read_term), inputs};
  }
};

template <class Model>
struct Codec<Pipeline<Model>> {
  static std::string kind() { return concat("Pipeline<", Codec<Model>::kind(), ">"); }
  static Json write(const Pipeline<Model>& pipeline) {
    return {{"features", Codec<Features>::write(pipeline.features())},
            {"model", Codec<Model>::write(pipeline.model())}};
  }
  static Pipeline<Model> read(const Node& node) {
    return {Codec<Features>::read(node["features"]), Codec<Model>::read(node["model"])};
  }
};

}  // namespace linreg::detail
