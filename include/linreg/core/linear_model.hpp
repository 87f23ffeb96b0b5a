// A least-squares fit: its function, a report of how it was found, and the factor that its
// statistics come from. It keeps (columns + 2)² numbers and none of the data.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <initializer_list>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "linreg/core/linear_function.hpp"
#include "linreg/detail/moments/design.hpp"

namespace linreg {

/// How a fit was computed.
enum class Method {
  plain,        ///< cross-products in doubles, which the error estimate found to be enough
  double_word,  ///< cross-products to about 30 digits
  dual,         ///< likewise, but of the rows, since the columns far outnumber them
  refined,      ///< cross-products in doubles, and one step of refinement in double words
};

constexpr std::string_view to_string(Method method) {
  if (method == Method::plain) return "plain";
  if (method == Method::refined) return "refined";
  return method == Method::double_word ? "double word" : "dual";
}

struct FitReport {
  Index rank = 0;              ///< independent columns; the intercept is not counted
  std::vector<Index> dropped;  ///< redundant columns, whose coefficients are 0
  double condition = 1;        ///< an estimate of κ for the kept columns, centred and scaled
  Method method = Method::plain;
  bool minimum_norm = false;  ///< whether the slopes of least norm were chosen from many
};

/// The fit of one target, or with `Targets = Eigen::Dynamic` of several.
template <std::floating_point Scalar, int Targets = 1>
class LinearModel : public LinearFunction<Scalar> {
  static_assert(Targets == 1, "Targets is 1 or Eigen::Dynamic");

 public:
  const FitReport& report() const { return report_; }
  /// Whether it was fitted with weights, so that a prediction interval needs the new rows' too.
  bool weighted() const { return state_.design.weighted; }

 private:
  friend struct detail::Access;

  LinearModel(LinearFunction<Scalar> function, FitReport report, detail::Design design,
              detail::Variation variation)
      : LinearFunction<Scalar>(std::move(function)),
        report_(std::move(report)),
        state_{std::move(design), variation} {}

  FitReport report_;
  detail::FitState state_;
};

template <std::floating_point Scalar>
class LinearModel<Scalar, Eigen::Dynamic> {
 public:
  /// One intercept for each target.
  const RowVector<Scalar>& intercept() const { return intercept_; }
  /// A column of slopes for each target.
  const Matrix<Scalar>& coefficients() const { return coefficients_; }
  Index columns() const { return coefficients_.rows(); }
  Index targets() const { return std::ssize(state_.functions); }
  const FitReport& report() const { return report_; }
  bool weighted() const { return state_.design.weighted; }
  bool converged() const { return true; }
  Index iterations() const { return 0; }

  /// The model of target k alone, to summarise or diagnose.
  LinearModel<Scalar> target(Integer k) const {
    if (k < 0 || k >= targets())
      detail::fail("there is no target ", Index{k}, " among ", targets());
    const auto place = static_cast<std::size_t>(k);
    return detail::Access::make<LinearModel<Scalar>>(state_.functions[place], report_,
                                                     state_.design, state_.variations[place]);
  }

  /// A column of predictions for each target.
  template <DenseData Data>
  Matrix<Scalar> predict(const Data& X) const {
    const auto x = detail::read_rows(X);
    return predict_each(detail::map_of(x));
  }
  template <SparseData Sparse>
  Matrix<Scalar> predict(const Sparse& X) const {
    return detail::with_sparse_rows(X, [this](const auto& x) { return this->predict_each(x); });
  }
  /// A prediction for each target at one row, as in `predict({40, 3.3})`.
  RowVector<Scalar> predict(std::initializer_list<detail::Work<Scalar>> row) const {
    return predict(detail::row_of(row));
  }
  /// Likewise for a model with one column.
  RowVector<Scalar> predict(Number auto x) const {
    return predict({static_cast<detail::Work<Scalar>>(x)});
  }

 private:
  friend struct detail::Access;

  LinearModel(FitReport report, detail::TargetsState<Scalar> state)
      : report_(std::move(report)),
        state_(std::move(state)),
        intercept_(targets()),
        coefficients_(state_.functions.at(0).columns(), targets()) {
    Index k = 0;
    for (const LinearFunction<Scalar>& function : state_.functions) {
      intercept_(k) = function.intercept();
      coefficients_.col(k++) = function.coefficients();
    }
  }

  Matrix<Scalar> predict_each(const auto& x) const {
    auto result = detail::allocate<Matrix<Scalar>>(x.rows(), targets());
    Index k = 0;
    for (const LinearFunction<Scalar>& function : state_.functions)
      result.col(k++) = function.predict(x);
    return result;
  }

  FitReport report_;
  detail::TargetsState<Scalar> state_;
  RowVector<Scalar> intercept_;
  Matrix<Scalar> coefficients_;
};

/// A table of the intercepts and the coefficients, with a column for each target.
template <std::floating_point Scalar>
std::string to_string(const LinearModel<Scalar, Eigen::Dynamic>& model, const Names& names = {}) {
  std::vector<std::string> targets;
  for (Index k = 0; k < model.targets(); ++k) targets.push_back(detail::concat("y", k));
  const auto value = [&](Index j, Index k) {
    return j < 0 ? model.intercept()(k) : model.coefficients()(j, k);
  };
  return detail::coefficient_table(detail::names_for(model.columns(), names), targets, value);
}

template <std::floating_point Scalar>
std::ostream& operator<<(std::ostream& out, const LinearModel<Scalar, Eigen::Dynamic>& model) {
  return out << to_string(model);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
