// A least-squares fit: its function, a report of how it was found, and the factor that its
// statistics come from. It keeps (columns + 2)² numbers and none of the data.
#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "linreg/core/linear_function.hpp"
#include "linreg/detail/kernels/panel_words.hpp"

namespace linreg {

/// How a fit was computed.
enum class Method {
  plain,        ///< cross-products in doubles, which the error estimate found to be enough
  double_word,  ///< cross-products to about 30 digits
  dual,         ///< likewise, but of the rows, since the columns far outnumber them
};

constexpr std::string_view to_string(Method method) {
  if (method == Method::plain) return "plain";
  return method == Method::double_word ? "double word" : "dual";
}

struct FitReport {
  Index rank = 0;              ///< independent columns; the intercept is not counted
  std::vector<Index> dropped;  ///< redundant columns, whose coefficients are 0
  double condition = 1;        ///< an estimate of κ for the kept columns, centred and scaled
  Method method = Method::plain;
  bool minimum_norm = false;  ///< whether the slopes of least norm were chosen from many
};

namespace detail {

/// What statistics need of X and the weights.
struct DesignFactor {
  /// T, with T·Tᵀ = (ZᵀWZ)⁻¹ for Z = [1, X − centre] on the kept columns, and one more row:
  /// [1, −centre]·T, which stands for the intercept. Empty if `FitReport::minimum_norm`.
  Matrix<double> root;
  /// For each dropped column, the a with Z·a = 0 on the training rows, and one more row: the norm
  /// that rounding may leave of √w·Z·a. At a row that breaks such a relation, nothing is known.
  Matrix<double> aliases;
  WeightTally weights;
  bool intercept = true;
  bool centred = true;  ///< by the intercept, or by a constant column that serves as one
  bool weighted = false;
  bool decayed = false;
};

/// One target's sums of squares, as norms so that they cannot overflow.
struct Variation {
  double residual = 0;
  double explained = 0;
};

}  // namespace detail

/// The fit of one target, or with `Targets = Eigen::Dynamic` of several.
template <std::floating_point Scalar, int Targets = 1>
class LinearModel : public LinearFunction<Scalar> {
  static_assert(Targets == 1, "Targets is 1 or Eigen::Dynamic");

 public:
  LinearModel(LinearFunction<Scalar> function, FitReport report, detail::DesignFactor factor,
              detail::Variation variation)
      : LinearFunction<Scalar>(std::move(function)),
        report_(std::move(report)),
        factor_(std::move(factor)),
        variation_(variation) {}

  const FitReport& report() const { return report_; }
  /// Whether it was fitted with weights, so that a prediction interval needs the new rows' too.
  bool weighted() const { return factor_.weighted; }
  const detail::DesignFactor& factor() const { return factor_; }
  const detail::Variation& variation() const { return variation_; }

 private:
  FitReport report_;
  detail::DesignFactor factor_;
  detail::Variation variation_;
};

template <std::floating_point Scalar>
class LinearModel<Scalar, Eigen::Dynamic> {
 public:
  struct Target {
    LinearFunction<Scalar> function;
    detail::Variation variation;
  };

  LinearModel(std::vector<Target> targets, FitReport report, detail::DesignFactor factor)
      : targets_(std::move(targets)),
        report_(std::move(report)),
        factor_(std::move(factor)),
        intercept_(this->targets()),
        coefficients_(targets_.at(0).function.columns(), this->targets()) {
    for (Index k = 0; k < this->targets(); ++k) {
      intercept_(k) = at(k).function.intercept();
      coefficients_.col(k) = at(k).function.coefficients();
    }
  }

  /// One intercept for each target.
  const RowVector<Scalar>& intercept() const { return intercept_; }
  /// A column of slopes for each target.
  const Matrix<Scalar>& coefficients() const { return coefficients_; }
  const FitReport& report() const { return report_; }
  Index columns() const { return coefficients_.rows(); }
  Index targets() const { return std::ssize(targets_); }

  /// The model of target k alone, to summarise or diagnose.
  LinearModel<Scalar> target(Integer k) const {
    if (k < 0 || k >= targets())
      detail::fail("there is no target ", Index{k}, " among ", targets());
    return {at(k).function, report_, factor_, at(k).variation};
  }

  /// A column of predictions for each target.
  template <DenseData Data>
  Matrix<Scalar> predict(const Data& X) const {
    const auto x = detail::read_rows(X);
    auto result = detail::allocate<Matrix<Scalar>>(x.rows, targets());
    for (Index k = 0; k < targets(); ++k) result.col(k) = at(k).function.predict(detail::map_of(x));
    return result;
  }

  const detail::DesignFactor& factor() const { return factor_; }
  const Target& at(Index k) const { return targets_[static_cast<std::size_t>(k)]; }

 private:
  std::vector<Target> targets_;
  FitReport report_;
  detail::DesignFactor factor_;
  RowVector<Scalar> intercept_;
  Matrix<Scalar> coefficients_;
};

}  // namespace linreg
