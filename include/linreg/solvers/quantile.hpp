// Quantile regression: the exact minimum of the weighted pinball loss.
//
// A simplex method runs on the rows near a first approximation. Memory is one copy of X in doubles.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <initializer_list>
#include <optional>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "linreg/detail/robust/quantile.hpp"

namespace linreg {

struct QuantileOptions {
  detail::OptionsTag tag = {};
  bool intercept = true;
  std::optional<int> threads = std::nullopt;
};

/// The plane that has `quantile` of the weight below it: 0.5 is the median, 0.9 the 90th
/// percentile.
template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
LinearFunction<ScalarOf<XData, YData>> fit_quantile(const XData& X, const YData& y,
                                                    const WData& weights, double quantile,
                                                    const QuantileOptions& options = {}) {
  return detail::with_one_target(X, y, weights, [&](const detail::Dataset& data) {
    return detail::quantiles_of_rows<ScalarOf<XData, YData>>(
               data, {&quantile, 1}, options.intercept, detail::execution_with(options.threads))
        .front();
  });
}

template <DenseData XData, DenseData YData>
LinearFunction<ScalarOf<XData, YData>> fit_quantile(const XData& X, const YData& y, double quantile,
                                                    const QuantileOptions& options = {}) {
  return fit_quantile(X, y, detail::Unweighted{}, quantile, options);
}

/// Several quantiles, whose predictions never cross. Any two planes that are not parallel cross
/// somewhere, so each row's predictions are sorted. That never raises their summed pinball loss.
template <std::floating_point Scalar>
class QuantileModel {
 public:
  /// In the order that they were given, which is that of the predictions' columns.
  const std::vector<double>& quantiles() const { return quantiles_; }
  /// What `fit_quantile` gives for each.
  const std::vector<LinearFunction<Scalar>>& planes() const { return planes_; }
  Index columns() const { return planes_[0].columns(); }

  /// A row of predictions for each row of X.
  template <DenseData Data>
  Matrix<Scalar> predict(const Data& X) const {
    const auto x = detail::read_rows(X);
    auto result = detail::allocate<Matrix<Scalar>>(x.rows, std::ssize(planes_));
    for (Index k = 0; const LinearFunction<Scalar>& plane : planes_)
      result.col(k++) = plane.predict(detail::map_of(x));
    detail::rearrange(result, quantiles_);
    return result;
  }
  /// At one row, as in `predict({40, 3.3})`.
  RowVector<Scalar> predict(std::initializer_list<detail::Work<Scalar>> row) const {
    return predict(detail::row_of(row));
  }

 private:
  friend struct detail::Access;

  QuantileModel(std::vector<double> quantiles, std::vector<LinearFunction<Scalar>> planes)
      : quantiles_(std::move(quantiles)), planes_(std::move(planes)) {}

  std::vector<double> quantiles_;
  std::vector<LinearFunction<Scalar>> planes_;
};

/// As in `fit_quantiles(X, y, {0.1, 0.5, 0.9})`.
template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
QuantileModel<ScalarOf<XData, YData>> fit_quantiles(const XData& X, const YData& y,
                                                    const WData& weights,
                                                    const std::vector<double>& quantiles,
                                                    const QuantileOptions& options = {}) {
  using Scalar = ScalarOf<XData, YData>;
  return detail::with_one_target(X, y, weights, [&](const detail::Dataset& data) {
    return detail::Access::make<QuantileModel<Scalar>>(
        quantiles, detail::quantiles_of_rows<Scalar>(data, quantiles, options.intercept,
                                                     detail::execution_with(options.threads)));
  });
}

template <DenseData XData, DenseData YData>
QuantileModel<ScalarOf<XData, YData>> fit_quantiles(const XData& X, const YData& y,
                                                    const std::vector<double>& quantiles,
                                                    const QuantileOptions& options = {}) {
  return fit_quantiles(X, y, detail::Unweighted{}, quantiles, options);
}

/// A table of the intercepts and the coefficients, with a column for each quantile.
template <std::floating_point Scalar>
std::string to_string(const QuantileModel<Scalar>& model, const Names& names = {}) {
  std::vector<std::string> titles;
  for (const double quantile : model.quantiles()) titles.push_back(detail::concat(quantile));
  const auto value = [&](Index j, Index k) {
    const LinearFunction<Scalar>& plane = detail::at(model.planes(), k);
    return j < 0 ? plane.intercept() : plane.coefficients()(j);
  };
  return detail::coefficient_table(detail::names_for(model.columns(), names), titles, value);
}

template <std::floating_point Scalar>
std::ostream& operator<<(std::ostream& out, const QuantileModel<Scalar>& model) {
  return out << to_string(model);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
