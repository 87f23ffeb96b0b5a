// Least squares with absorbed fixed effects, and two-stage least squares.
//
// Time and memory grow with the rows and the levels, not with their product. Degrees of freedom and
// singletons follow fixest. The model keeps a copy of its columns, for robust errors. All is
// computed in doubles.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <optional>
#include <utility>
#include <vector>

#include "linreg/detail/data/with_dataset.hpp"
#include "linreg/detail/effects/structural_fit.hpp"

namespace linreg {

/// Some factors, each as a vector of the codes 0, 1, 2, … of its rows' levels, which need not all
/// occur.
class Factors {
 public:
  template <DenseData... Codes>
  explicit Factors(const Codes&... codes)
      : state_{detail::factor_of<double>(detail::read_vector<double>(codes, "a factor"))...} {}

 private:
  friend struct detail::Access;

  detail::EffectFactors state_;
};

/// Which columns of X are endogenous, and the instruments that are not among its others.
class Instruments {
 public:
  template <DenseData Data>
  Instruments(std::vector<Index> endogenous, const Data& Z)
      : state_{std::move(endogenous), detail::map_of(detail::read_columns<double>(Z))} {}

 private:
  friend struct detail::Access;

  struct State {
    std::vector<Index> endogenous;
    Matrix<double> columns;
  };
  State state_;
};

struct StructuralOptions {
  detail::OptionsTag tag = {};
  /// Absorbed effects take the intercept's place, whatever this says.
  bool intercept = true;
  std::optional<int> threads = std::nullopt;
};

/// With effects, its `intercept()` is 0. `summarize(model)` and `summarize(model, kind)` take it.
template <detail::Deferred S = double>
class StructuralModel : public LinearModel<S> {
 public:
  /// Those of a factor, by code; NaN for a level that had no rows. Each factor after the first has
  /// 0 at its lowest level. Where no chain of rows joins two levels, their difference means
  /// nothing.
  const Vector<double>& effects(Integer factor) const {
    if (factor < 0 || factor >= factors())
      detail::fail("there is no factor ", Index{factor}, " among ", factors());
    return detail::at(structure().effects, factor);
  }
  Index factors() const { return std::ssize(structure().effects); }

  /// A prediction for each row of X, with the effects of its levels.
  template <DenseData Data>
  Vector<S> predict(const Data& X, const Factors& levels = Factors()) const {
    const detail::EffectFactors& given = detail::Access::state(levels);
    if (std::ssize(given) != factors())
      detail::fail("the model has ", factors(), " factors, but ", given.size(), " were given");
    const auto x = detail::read_rows(X);
    Vector<S> values = LinearModel<S>::predict(detail::map_of(x));
    for (Index k = 0; k < factors(); ++k) {
      detail::check_same_rows(x.rows, "X", std::ssize(detail::at(given, k).codes), "a factor");
      detail::add_effects(structure(), k, detail::at(given, k).codes, values);
    }
    return values;
  }

 private:
  friend struct detail::Access;

  explicit StructuralModel(LinearModel<S> model) : LinearModel<S>(std::move(model)) {}

  const detail::Structure& structure() const {
    return *detail::design_of<LinearModel<S>>(*this).structure;
  }
};

/// Least squares with an effect for each level of each factor. A column that they absorb is
/// dropped. Throws `NotConverged` unless every level's mean residual falls to 1e-13 of its column's
/// size.
template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
StructuralModel<detail::Always<double, XData>> fit_absorbed(const XData& X, const YData& y,
                                                            const WData& weights,
                                                            const Factors& factors,
                                                            const StructuralOptions& options = {}) {
  using Double = detail::Always<double, XData>;
  return detail::with_one_target(X, y, weights, [&](const detail::Dataset& data) {
    return detail::Access::make<StructuralModel<Double>>(
        detail::StructuralFit<Double>(
            {data, detail::Access::state(factors), nullptr, {}, options.intercept},
            detail::execution_with(options.threads))
            .model());
  });
}

template <DenseData XData, DenseData YData>
auto fit_absorbed(const XData& X, const YData& y, const Factors& factors,
                  const StructuralOptions& options = {}) {
  return fit_absorbed(X, y, detail::Unweighted{}, factors, options);
}

/// Two-stage least squares, with any effects absorbed.
template <DenseData XData, DenseData YData, detail::OptionalWeights WData>
StructuralModel<detail::Always<double, XData>> fit_two_stage(
    const XData& X, const YData& y, const WData& weights, const Instruments& instruments,
    const Factors& factors = Factors(), const StructuralOptions& options = {}) {
  using Double = detail::Always<double, XData>;
  const auto& given = detail::Access::state(instruments);
  const detail::StoredColumns<double> z(detail::view_of(given.columns), "instruments");
  return detail::with_one_target(X, y, weights, [&](const detail::Dataset& data) {
    return detail::Access::make<StructuralModel<Double>>(
        detail::StructuralFit<Double>(
            {data, detail::Access::state(factors), &z,
             detail::checked_endogenous(given.endogenous, data.predictors), options.intercept},
            detail::execution_with(options.threads))
            .model());
  });
}

template <DenseData XData, DenseData YData>
auto fit_two_stage(const XData& X, const YData& y, const Instruments& instruments,
                   const Factors& factors = Factors(), const StructuralOptions& options = {}) {
  return fit_two_stage(X, y, detail::Unweighted{}, instruments, factors, options);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
