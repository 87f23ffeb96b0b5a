// Huber's estimate with its scale, by Newton's method.
//
// Call the threshold times the scale the bend, c. While no row crosses ±c, the best fit for a given
// c is a straight line in c, and one least-squares fit of two targets gives all of it. Each
// iteration moves to that line, and along it to where c is what the median residual calls for. If
// there is no such place, c falls to zero, and the line's end is the limit of the fit.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>

#include "linreg/detail/data/with_dataset.hpp"
#include "linreg/detail/least_squares/solve.hpp"
#include "linreg/detail/math/order_statistics.hpp"
#include "linreg/detail/math/roots.hpp"

namespace linreg {
struct HuberOptions;
template <std::floating_point Scalar>
class HuberModel;
}  // namespace linreg

namespace linreg::detail {

/// The median of |z| for a standard normal z.
inline constexpr double normal_median_deviation = 0.6744897501960817;

template <Deferred Double = double>
class HuberIteration {
 public:
  HuberIteration(const Dataset& data, double threshold, bool intercept, Execution execution)
      : data_(data),
        threshold_(threshold),
        intercept_(intercept),
        execution_(execution),
        function_(affine_of<Double>(solve(data, {.intercept = intercept}, execution), 0)),
        given_(relative_weights<Double>(data.weights, data.rows)),
        y_(values_of<Double>(data.y)),
        residuals_(data.rows),
        weights_(data.rows),
        targets_(data.rows, 2),
        line_(data.rows, 2) {
    // Measured from its median, a y that is mostly one value is mostly exact zeros.
    if (intercept) y_origin_ = median([&](Index i) { return y_(i); });
    y_.array() -= y_origin_;
    function_.at_centre -= y_origin_;
    const auto counted = given_.array() > 0 && y_.array() != 0;
    least_y_ = counted.any()
                   ? counted.select(y_.cwiseAbs(), std::numeric_limits<double>::max()).minCoeff()
                   : 0;
    update_residuals();

    // Least squares itself may fit most rows exactly, and the others must still find their limit.
    constexpr double degenerate = 1e-3;
    const double mean_size = residuals_.cwiseAbs().dot(given_) / given_.sum();
    bend_ = bend_of([&](Index i) { return residuals_(i); });
    if (bend_ <= degenerate * mean_size) bend_ = mean_size;
    converged_ = bend_ == 0;
  }

  bool converged() const { return converged_; }
  double scale() const { return bend_ / threshold_; }

  Affine<Double> function() const {
    Affine<Double> result = function_;
    result.at_centre += y_origin_;
    result.intercept = intercept_ ? result.at_centre - result.slopes().dot(result.centre()) : 0;
    return result;
  }

  /// How much each row counts, before the caller's weights.
  Vector<Double> weights() const {
    return residuals_.unaryExpr(
        [&](double r) { return std::abs(r) <= bend_ ? 1 : bend_ / std::abs(r); });
  }

  /// Converged once no row within the bend, nor the bend, moves by `tolerance` of the scale.
  void step(double tolerance) {
    const Solution line = solve_line();
    const Survey ahead = survey(bend_);
    const double length = ahead.crossings == 0 ? 1 : line_search();
    const bool at_minimum = ahead.crossings == 0 && damping_ < 2 * least_damping;
    adapt_damping(length);

    // Moving the bend early saves iterations, but only an exact minimum can narrow its bracket.
    constexpr Index eager_steps = 30;
    double next = bend_;
    if (at_minimum || (length == 1 && steps_ < eager_steps))
      next = next_bend(at_minimum, ahead.largest_move);
    // Which rows belong within the bend must be settled while rounding still lets that be seen.
    if (!at_minimum) next = std::max(next, std::min(bend_, clear_bend * noise_));
    if (at_minimum && next <= clear_bend * noise_ && ends_at_zero()) next = 0;

    constexpr double step_rounding = 1e-8;  // of the scale, at the least damping
    const double move =
        std::max(ahead.largest_move, (std::abs(next - bend_) - noise_) / threshold_);
    const bool stalled = move <= step_rounding * scale() && move > last_move_ / 2;
    last_move_ = move;
    converged_ =
        next <= blurred_bend * noise_ || (at_minimum && (move <= tolerance * scale() || stalled));

    add(affine_of<Double>(line, 0), length);
    add(affine_of<Double>(line, 1), length * next);
    bend_ = next;
    ++steps_;
    update_residuals();
  }

 private:
  /// Rows beyond the bend have no curvature, which can leave a step undetermined. So they keep this
  /// share of their weight in reweighted least squares, and more after steps that overshoot.
  static constexpr double least_damping = 1e-6;
  static constexpr double first_damping = 1e-2;
  /// A residual's rounding error, as a share of its terms.
  static constexpr double residual_rounding = 4e-15;
  /// In such errors: a bend that rounding hides the rest of, and one that it does not blur at all.
  static constexpr double blurred_bend = 100;
  static constexpr double clear_bend = 1e6;

  double median(const auto& value) const {
    return weighted_quantile(
        data_.rows, value, [&](Index i) { return given_(i); }, 0.5, execution_);
  }
  double bend_of(const auto& residual) const {
    return threshold_ * median([&](Index i) { return std::abs(residual(i)); }) /
           normal_median_deviation;
  }
  double noise_at(Index i) const { return noise_ + residual_rounding * std::abs(y_(i)); }
  /// The residual at the end of the step, for any bend.
  double residual_on_line(Index i, double bend) const {
    return residuals_(i) - line_(i, 0) - bend * line_(i, 1);
  }

  void evaluate(const Affine<Double>& function, const double* y, double* out) const {
    sweep_columns<false>(execution_, data_.x,
                         Sweep<Double>{.slopes = function.slopes().data(),
                                       .centre = function.centre().data(),
                                       .at_centre = function.at_centre,
                                       .y = y,
                                       .out = out});
  }

  /// The size of the terms of an ordinary fitted value, from a sample of the rows.
  double typical_terms() const {
    constexpr Index sampled = 32;
    const Dataset sample = data_.sample(std::min(data_.rows, sampled));
    Matrix<Double> rows(data_.width(), sample.rows);
    sample.read(0, sample.rows, rows.data());
    const auto terms = [&](Index k) {
      return (rows.col(k).segment(1, data_.predictors) - function_.centre())
          .cwiseProduct(function_.slopes())
          .cwiseAbs()
          .sum();
    };
    const double typical =
        rows.row(0).isZero(0)
            ? 0
            : weighted_quantile(sample.rows, terms, [&](Index k) { return rows(0, k); }, 0.5);
    return std::abs(function_.at_centre) + typical;
  }

  void update_residuals() {
    evaluate(function_, y_.data(), residuals_.data());
    noise_ = residual_rounding * std::max(typical_terms(), least_y_);
    for_rows(execution_, data_.rows, 2, [&](Index first, Index count) {
      for (Index i = first; i < first + count; ++i)
        residuals_(i) = std::abs(residuals_(i)) <= noise_at(i) ? 0 : -residuals_(i);
    });
  }

  /// Fits the residuals within the bend, and the signs of those beyond it.
  Solution solve_line() {
    constexpr double least_curvature = 1e-150;  // so that its reciprocal can be squared
    for_rows(execution_, data_.rows, 8, [&](Index first, Index count) {
      for (Index i = first; i < first + count; ++i) {
        const double r = residuals_(i);
        const bool within = std::abs(r) <= bend_;
        const double curvature =
            within ? 1 : std::max(damping_ * bend_ / std::abs(r), least_curvature);
        weights_(i) = given_(i) * curvature;
        targets_(i, 0) = within ? r : 0;
        targets_(i, 1) = within ? 0 : std::copysign(1 / curvature, r);
      }
    });
    const StoredColumns<Double> targets(const_view_of(targets_), "the residuals");
    const StoredColumns<Double> weights(const_view_of(weights_), "the weights");
    Solution line = solve({data_.x, targets, &weights}, {.intercept = intercept_}, execution_);
    for (const Index k : {0, 1}) evaluate(affine_of<Double>(line, k), nullptr, &line_(0, k));
    return line;
  }

  struct Survey {
    Index crossings = 0;      ///< rows that the step takes clearly across the bend
    double largest_move = 0;  ///< beyond rounding, of a row within the bend

    void operator+=(const Survey& other) {
      crossings += other.crossings;
      largest_move = std::max(largest_move, other.largest_move);
    }
  };

  Survey survey(double bend) const {
    constexpr double on_the_bend = 1e-11;
    return for_rows(execution_, data_.rows, 6, [&](Index first, Index count) {
      Survey found;
      for (Index i = first; i < first + count; ++i) {
        if (given_(i) == 0) continue;
        const double before = residuals_(i);
        const double after = residual_on_line(i, bend);
        const bool within = std::abs(before) <= bend_;
        const double across =
            within ? std::abs(after) - bend : bend - (before > 0 ? after : -after);
        // The damping is all that held back a row that flees this far.
        const bool flees = !within && std::abs(after) > 2 * std::abs(before);
        found.crossings += across > on_the_bend * bend_ + noise_at(i) || flees ? 1 : 0;
        found.largest_move =
            std::max(found.largest_move, within ? std::abs(after - before) - noise_at(i) : 0);
      }
      return found;
    });
  }

  double line_search() const {
    const double unit = normalizer(bend_);
    return step_length([&](double length) {
      return for_rows(execution_, data_.rows, 4, [&](Index first, Index count) {
        const auto change = (line_.col(0) + bend_ * line_.col(1)).segment(first, count).array();
        const auto clipped =
            (residuals_.segment(first, count).array() - length * change).min(bend_).max(-bend_);
        return -((clipped * unit) * (change * unit) * given_.segment(first, count).array()).sum();
      });
    });
  }

  void adapt_damping(double length) {
    constexpr double fastest_fall = 100;
    constexpr double fastest_rise = 1e3;
    const double change = length == 1 ? 1 / fastest_fall : 1 / std::max(length, 1 / fastest_rise);
    damping_ = std::clamp(damping_ * change, least_damping, 1.0);
  }

  /// Whether the line goes on to a bend of zero, where it fits most of the weight exactly.
  bool ends_at_zero() const {
    return survey(0).crossings == 0 &&
           bend_of([&](Index i) { return residual_on_line(i, 0); }) <= blurred_bend * noise_;
  }

  /// The nearest bend along the line that its own residuals call for, or the end of a safe move.
  double next_bend(bool at_minimum, double largest_move) {
    constexpr double longest_move = 8;          // as a ratio, where rows cross on the way
    constexpr double longest_clear_move = 1e3;  // and where few do
    constexpr Index rows_per_crossing = 20;
    constexpr double root_share = 1e-3;
    const auto excess = [&](double bend) {
      return bend_of([&](Index i) { return residual_on_line(i, bend); }) - bend;
    };
    const FunctionPoint start{bend_, excess(bend_)};
    if (start.value == 0) return bend_;
    const bool rising = start.value > 0;
    if (at_minimum && std::abs(start.value) > root_share * largest_move + noise_)
      (rising ? below_ : above_) = bend_;

    const double limit = rising ? bend_ * longest_move : bend_ / longest_move;
    FunctionPoint last = start;
    double found = limit;
    for (double move = collapsing_ ? -bend_ : 2 * start.value; last.x != limit;
         move *= longest_move) {
      const double probe = std::abs(move) < std::abs(limit - bend_) ? bend_ + move : limit;
      const FunctionPoint point{probe, excess(probe)};
      if ((point.value > 0) != rising) {
        found = find_root(excess, last, point, root_share * std::abs(start.value));
        break;
      }
      last = point;
    }
    const double far = bend_ / longest_clear_move;
    collapsing_ = !rising && found == limit;
    if (collapsing_ && survey(far).crossings <= data_.rows / rows_per_crossing && excess(far) < 0)
      found = far;
    // A move that would hardly narrow the bracket gives way to bisection, or two could alternate.
    constexpr double most_share = 0.9;
    const double end = rising ? above_ : below_;
    const double furthest = std::pow(bend_, 1 - most_share) * std::pow(end, most_share);
    return (found < furthest) == rising ? found : std::sqrt(bend_) * std::sqrt(end);
  }

  /// The centre follows the rows that count, or gross outliers would take the others' digits.
  void add(const Affine<Double>& change, double factor) {
    function_.at_centre +=
        function_.slopes().dot(change.centre() - function_.centre()) + factor * change.at_centre;
    function_.centre() = change.centre();
    function_.slopes() += factor * change.slopes();
    if (intercept_) return;
    // Nor may large early steps leave their rounding in the level, as an intercept would.
    const Vector<Double> terms = function_.slopes().cwiseProduct(function_.centre());
    if (std::abs(function_.at_centre - terms.sum()) > residual_rounding * terms.cwiseAbs().sum())
      function_.at_centre = terms.sum();
  }

  const Dataset& data_;
  double threshold_;
  bool intercept_;
  Execution execution_;
  Affine<Double> function_;  ///< of y less its origin
  Vector<Double> given_;     ///< the caller's weights
  Vector<Double> y_;
  Vector<Double> residuals_;  ///< exactly 0 where they are within rounding of it
  Vector<Double> weights_;
  Matrix<Double> targets_;
  Matrix<Double>
      line_;  ///< the change of the fitted values: at a bend of 0, and for each unit of it
  double y_origin_ = 0;
  double least_y_ = 0;  ///< the least size but 0, which is the scale of a fit that tends to 0
  double noise_ = 0;
  double bend_ = 0;
  double below_ = 0;  ///< the solution's bend is between these
  double above_ = std::numeric_limits<double>::max();
  double damping_ = first_damping;
  double last_move_ = std::numeric_limits<double>::max();
  Index steps_ = 0;
  bool collapsing_ = false;  ///< whether the last move found no bend that would do
  bool converged_ = false;
};

template <std::floating_point Scalar, Deferred Double = double>
HuberModel<Scalar> huber_of_rows(const Dataset& data,
                                 const std::same_as<HuberOptions> auto& options) {
  check_positive(options.threshold, "threshold");
  check_not_negative(options.tolerance, "tolerance");
  if (options.iterations) check_at_least(*options.iterations, 0, "iterations");
  HuberIteration<Double> huber(data, options.threshold, options.intercept,
                               execution_with(options.threads));
  constexpr Index most_iterations = 10'000;  // a hundred is already rare
  const Index limit = options.iterations.value_or(most_iterations);
  Index iterations = 0;
  for (; !huber.converged() && iterations < limit; ++iterations) huber.step(options.tolerance);
  if (!huber.converged() && !options.iterations)
    fail<NotConverged>("the Huber fit did not converge in ", limit, " iterations");
  return {function_from<Scalar>(huber.function()), static_cast<Scalar>(huber.scale()),
          huber.weights().template cast<Scalar>(), iterations, huber.converged()};
}

}  // namespace linreg::detail
