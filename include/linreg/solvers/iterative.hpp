// Matrix-free least squares or ridge, for sparse X or very many columns.
//
// Conjugate gradients on the normal equation of the standardised columns. Centring and scaling are
// implicit, so X is never made dense, and an iteration is one fused pass over it. The
// gradient is recomputed from the data before it is believed.
#pragma once

#include <cmath>
#include <limits>
#include <optional>
#include <type_traits>
#include <utility>

#include "linreg/core/standardized.hpp"
#include "linreg/detail/iterative/sparse_operator.hpp"

namespace linreg {

struct IterativeOptions {
  detail::OptionsTag tag = {};
  /// A ridge penalty, as in `fit_ridge`.
  double penalty = 0;
  bool standardize = true;
  bool intercept = true;
  /// Converged when ‖gradient‖ ≤ tolerance · ‖gradient at 0‖ for the standardised columns, or when
  /// rounding hides the rest. Coefficients are then good to about κ² · tolerance.
  double tolerance = 1e-12;
  /// If set, the fit may stop after this many with `converged()` false.
  std::optional<Index> iterations = std::nullopt;
  std::optional<int> threads = std::nullopt;
};

template <std::floating_point Scalar>
class IterativeModel : public LinearFunction<Scalar> {
 public:
  IterativeModel(LinearFunction<Scalar> function, Index iterations, bool converged)
      : LinearFunction<Scalar>(std::move(function)),
        iterations_(iterations),
        converged_(converged) {}

  Index iterations() const { return iterations_; }
  bool converged() const { return converged_; }

  using typename LinearFunction<Scalar>::Real;
  using LinearFunction<Scalar>::predict;
  template <SparseData Sparse>
  Vector<Scalar> predict(const Sparse& X) const {
    detail::check_columns(X.cols(), "X", this->columns());
    const Vector<Real> slopes = this->affine().slopes();
    Vector<Scalar> result = ((X.template cast<Real>() * slopes).array() + this->affine().intercept)
                                .template cast<Scalar>();
    for (Index i = 0; i < result.size(); ++i) {
      if (!detail::is_finite(result(i)))
        detail::fail("row ", i, " of X holds NaN or infinity, or its prediction overflows");
    }
    return result;
  }

 private:
  Index iterations_;
  bool converged_;
};

namespace detail {

/// The standardised problem: its gradient at β, and its Hessian times a direction.
template <class Operator>
class StandardOperator {
 public:
  using Real = typename Operator::Real;

  StandardOperator(Operator x, const ColumnSpread<Real>& y, double epsilon, double total_weight,
                   const IterativeOptions& options)
      : x_(std::move(x)),
        share_(1 / static_cast<Real>(total_weight)),
        intercept_(options.intercept) {
    const Index p = x_.spread.sd.size();
    units = {Vector<Real>(p + 1), Vector<Real>::Zero(p + 1), Vector<Real>(p + 1)};
    units.centre << x_.spread.mean, y.mean;
    units.sd << x_.spread.sd, (y.sd(0) > 0 ? y.sd(0) : 1);
    stretch_.resize(p);
    for (Index j = 0; j < p; ++j) {
      if (is_constant(static_cast<double>(units.sd(j)), static_cast<double>(units.centre(j)),
                      epsilon))
        units.sd(j) = 0;
      stretch_(j) = units.sd(j) == 0 ? 0 : 1 / units.sd(j);
    }
    // Dividing by the root of each diagonal element keeps a large penalty from slowing things down.
    const Vector<Real> ridge =
        static_cast<Real>(options.penalty) * units.penalty_units(options.standardize).cwiseAbs2();
    balance = (1 + ridge.array()).rsqrt();
    stretch_.array() *= balance.array();
    ridge_ = ridge.cwiseProduct(balance.cwiseAbs2());
  }

  Vector<Real> curvature(const Vector<Real>& direction) const {
    return product(x_.pass(stretch_.cwiseProduct(direction), 0, false), 1) +
           ridge_.cwiseProduct(direction);
  }

  Vector<Real> gradient(const Vector<Real>& beta) {
    const Index p = beta.size();
    const auto totals = x_.pass(stretch_.cwiseProduct(beta) * units.y_sd(), units.centre(p), true);
    // The means are rounded, so the residuals' own mean belongs to the intercept.
    if (intercept_) units.offset(p) = -totals.sum * share_;
    return product(totals, units.y_sd()) + ridge_.cwiseProduct(beta);
  }

  Units<Real> units;
  Vector<Real> balance;  ///< from this operator's variables to standardised coefficients

 private:
  Vector<Real> product(const SweepTotals<Real>& totals, Real unit) const {
    return stretch_.cwiseProduct(
               Eigen::Map<const Vector<Real>>(totals.gradient.data(), stretch_.size())) *
           (share_ / unit);
  }

  Operator x_;
  Real share_;
  bool intercept_;
  Vector<Real> stretch_;
  Vector<Real> ridge_;
};

template <class Scalar, class Operator>
IterativeModel<Scalar> conjugate_gradients(StandardOperator<Operator> problem, Index rows,
                                           const IterativeOptions& options) {
  using Real = Work<Scalar>;
  Vector<Real> beta = Vector<Real>::Zero(problem.balance.size());
  const Index limit = options.iterations.value_or(1000 + 20 * std::min(rows, beta.size()));
  Vector<Real> gradient = problem.gradient(beta);
  const Real wanted = static_cast<Real>(options.tolerance) * gradient.norm();
  const auto converged = [&] {
    if (!is_finite(gradient.norm()))
      fail<NotConverged>("the iterative fit overflowed; rescale X and y");
    return gradient.norm() <= wanted + 2e-15 * (1 + beta.norm());
  };
  Index iterations = 0;
  Real checked = 0;
  bool stalled = false;
  while (!converged() && !stalled && iterations < limit) {
    checked = gradient.norm();
    Vector<Real> direction = -gradient;
    for (; !converged() && iterations < limit; ++iterations) {
      const Vector<Real> bent = problem.curvature(direction);
      const Real square = gradient.squaredNorm();
      const Real length = square / direction.dot(bent);
      beta += length * direction;
      gradient += length * bent;
      direction = gradient.squaredNorm() / square * direction - gradient;
    }
    const bool seemed_converged = converged();
    gradient = problem.gradient(beta);
    // A whole run that gains nothing has met the rounding error of the gradient itself.
    stalled = seemed_converged && gradient.norm() > checked / 2 &&
              gradient.norm() < 1e-9 * (1 + beta.norm());
  }
  if (!converged() && !stalled && !options.iterations) {
    fail<NotConverged>(
        "the iterative fit did not converge in ", limit,
        " iterations; the columns are nearly dependent, so add a penalty or use fit");
  }
  return {LinearFunction<Scalar>(problem.units.function_of(beta.cwiseProduct(problem.balance))),
          iterations, converged() || stalled};
}

/// `make_operator(setting)` wraps X, which is rows × cols.
template <class Scalar, class YData, class WData>
IterativeModel<Scalar> fit_iterative(Index rows, Index cols, double epsilon, const YData& y,
                                     const WData& weights, const IterativeOptions& options,
                                     const auto& make_operator) {
  using Real = Work<Scalar>;
  check_not_negative(options.penalty, "penalty");
  check_not_negative(options.tolerance, "tolerance");
  if (options.iterations) check_at_least(*options.iterations, 0, "iterations");
  const auto targets = read_vector<Scalar>(y, "y");
  check_not_empty(rows, cols, "X");
  check_same_rows(rows, "X", targets.rows, "y");
  check_finite(targets, "y");
  Vector<Real> w;
  if constexpr (DenseData<WData>) {
    const auto given = read_vector(weights, "weights");
    check_same_rows(rows, "X", given.rows, "weights");
    const StoredColumns<ScalarOf<WData>> column(given, "weights");
    w = relative_weights(&column, rows).template cast<Real>();
  }
  const Run<Scalar> run(targets);
  const OperatorSetting<Scalar> setting{
      run.data(), w.size() > 0 ? w.data() : nullptr,
      static_cast<double>(w.size() > 0 ? w.sum() : static_cast<Real>(rows)), options.intercept,
      execution_with(options.threads)};
  return conjugate_gradients<Scalar>(
      StandardOperator(make_operator(setting), DenseOperator<Scalar>(targets, setting).spread,
                       epsilon, setting.total_weight, options),
      rows, options);
}

}  // namespace detail

/// X is dense, or an `Eigen::SparseMatrix` of either storage order. If many fits are equally good,
/// this is the one whose standardised coefficients have the least norm.
template <class XData, DenseData YData, detail::OptionalWeights WData>
  requires DenseData<XData> || SparseData<XData>
auto fit_iterative(const XData& X, const YData& y, const WData& weights,
                   const IterativeOptions& options = {}) {
  using Own = detail::Promoted<typename detail::Element<XData>::Type>;
  using Scalar = std::common_type_t<Own, ScalarOf<YData>>;
  constexpr auto epsilon = static_cast<double>(std::numeric_limits<Own>::epsilon());
  if constexpr (DenseData<XData>) {
    const auto x = detail::read_columns<Scalar>(X);
    return detail::fit_iterative<Scalar>(
        x.rows, x.cols, epsilon, y, weights, options,
        [&](const auto& setting) { return detail::DenseOperator<Scalar>(x, setting); });
  } else if constexpr (requires { X.outerIndexPtr(); }) {
    return detail::fit_iterative<Scalar>(
        X.rows(), X.cols(), epsilon, y, weights, options,
        [&](const auto& setting) { return detail::SparseOperator<Scalar, XData>(X, setting); });
  } else {
    return fit_iterative(typename XData::PlainObject(X), y, weights, options);
  }
}

template <class XData, DenseData YData>
  requires DenseData<XData> || SparseData<XData>
auto fit_iterative(const XData& X, const YData& y, const IterativeOptions& options = {}) {
  return fit_iterative(X, y, detail::Unweighted{}, options);
}

}  // namespace linreg
