// Least squares with absorbed effects, with instruments, or with both.
//
// The effects come out of every column first. Two-stage least squares then replaces each endogenous
// column by its fit on the instruments, X̂. Its residuals e are those of the true columns, and are
// orthogonal to X̂. So a plain fit of X̂·β + e on X̂ has the right coefficients and residuals, and
// every kind of standard error follows from that as usual.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "linreg/detail/effects/absorption.hpp"
#include "linreg/detail/least_squares/solve.hpp"
#include "linreg/detail/math/distributions.hpp"
#include "linreg/detail/moments/column_spread.hpp"

namespace linreg::detail {

/// The rows of that plain fit.
struct WorkingRows {
  Matrix<double> columns;  ///< X̂, any instruments, and y
  Index predictors;
  Vector<double> weights;  ///< with 0 for singletons
  bool weighted;           ///< whether any is not 1
  EffectFactors factors;
  double y_sum;  ///< of the caller's y, which tells other rows from these
  /// For a formula, as in its frame.
  Index table_rows = 0;
  std::vector<Index> places = {};

  /// Calls `use(dataset)` on some of the columns, with one of them as y.
  auto with_data(std::span<const Index> x, Index y, const auto& use) const {
    const View<double> all = view_of(columns);
    const StoredColumns<double> stored(all, "X");
    const StoredColumns<double> target(all.middle_cols(y, 1), "y");
    const StoredColumns<double> w(view_of(weights), "weights");
    const bool is_run = x.empty() || x.back() - x.front() + 1 == std::ssize(x);
    const StoredColumns<double> run(all.middle_cols(x.empty() ? 0 : x.front(), std::ssize(x)), "X");
    const SelectedColumns selected(stored, x);
    return use(Dataset{is_run ? static_cast<const Columns&>(run) : selected, target,
                       weighted ? &w : nullptr});
  }
  std::vector<Index> predictor_columns() const {
    std::vector<Index> x(static_cast<std::size_t>(predictors));
    std::iota(x.begin(), x.end(), 0);
    return x;
  }
  Index y() const { return columns.cols() - 1; }
};

struct StructuralProblem {
  const Dataset& data;
  EffectFactors factors = {};
  const Columns* instruments = nullptr;
  std::vector<Index> endogenous = {};  ///< rising
  bool intercept = true;
  Index table_rows = 0;  ///< see `WorkingRows`
  std::vector<Index> places = {};
};

/// In rising order.
inline std::vector<Index> checked_endogenous(std::vector<Index> columns, Index predictors) {
  std::ranges::sort(columns);
  if (columns.empty() || columns.front() < 0 || columns.back() >= predictors ||
      std::ranges::adjacent_find(columns) != columns.end())
    fail("the endogenous columns must be some of those from 0 to ", predictors - 1, ", each once");
  return columns;
}

template <Deferred Double = double>
class StructuralFit {
 public:
  StructuralFit(StructuralProblem problem, Execution execution)
      : execution_(execution),
        intercept_(problem.intercept && problem.factors.empty()),
        rows_(std::make_shared<WorkingRows>(copy_rows(problem))) {
    structure_.endogenous = std::move(problem.endogenous);
    const bool centred = problem.intercept || !rows_->factors.empty();
    const Vector<Double> shares = relative_weights<Double>(problem.data.weights, problem.data.rows);
    if (!rows_->factors.empty()) count_levels();
    structure_.total = residual_norm(fit({}, rows_->y(), centred));
    std::optional<Absorption<Double>> absorption;
    if (!rows_->factors.empty()) {
      noise_ = absorption.emplace(rows_->factors, shares, rows_->columns, execution).noise();
      noise_ *= std::sqrt(values_weight(problem.data) / shares.maxCoeff());
    }

    solution_ =
        structure_.endogenous.empty() ? fit(rows_->predictor_columns(), rows_->y()) : two_stages();
    if (structure_.endogenous.empty())
      structure_.within =
          std::hypot(residual_norm(solution_), solution_.targets.at(0, Solution::explained_norm));
    if (absorption) {
      Vector<Double> combination = Vector<Double>::Unit(rows_->columns.cols(), rows_->y());
      combination.head(rows_->predictors) = -affine_of<Double>(solution_, 0).slopes();
      structure_.effects = absorption->effects(combination);
    }
    solution_.design.centred = solution_.design.centred || centred;
    solution_.design.weighted = problem.data.weights != nullptr;
  }

  LinearModel<Double> model() && {
    structure_.rows = std::move(rows_);
    solution_.design.structure = std::make_shared<const Structure>(std::move(structure_));
    return model_of<Double, 1>(std::move(solution_));
  }

 private:
  static double residual_norm(const Solution& solution) {
    return solution.targets.at(0, Solution::residual_norm);
  }
  static double values_weight(const Dataset& data) {
    return data.weights == nullptr ? 1 : values_of<Double>(*data.weights).maxCoeff();
  }

  WorkingRows copy_rows(StructuralProblem& problem) const {
    const Dataset& data = problem.data;
    check_one_target(data.y.cols);
    const Index extra = problem.instruments == nullptr ? 0 : problem.instruments->cols;
    check_dense_width(data.predictors + extra);
    check_result_size(static_cast<double>(data.rows),
                      static_cast<double>(data.predictors + extra + 1), "a copy of X");
    if (problem.instruments != nullptr)
      check_same_rows(data.rows, "X", problem.instruments->rows, "instruments");
    for (const EffectFactor& factor : problem.factors)
      check_same_rows(data.rows, "X", std::ssize(factor.codes), "a factor");
    auto columns = allocate<Matrix<Double>>(data.rows, data.predictors + extra + 1);
    parallel_for(execution_.team(columns.cols(), work_of_reading(columns.rows(), columns.cols())),
                 columns.cols(), [&](Index j) {
                   const bool is_x = j < data.predictors;
                   const Columns& from = is_x                          ? data.x
                                         : j < data.predictors + extra ? *problem.instruments
                                                                       : data.y;
                   const Index own = is_x ? j : &from == &data.y ? 0 : j - data.predictors;
                   from.read({0, data.rows, own, 1}, &columns(0, j), 1);
                   for (Index i = is_finite(columns.col(j).sum()) ? data.rows : 0; i < data.rows;
                        ++i) {
                     if (!is_finite(columns(i, j))) fail_on_value(columns(i, j), from.name, i, own);
                   }
                 });
    const double y_sum =
        std::accumulate(columns.rightCols(1).data(), columns.data() + columns.size(), 0.0);
    return {std::move(columns),
            data.predictors,
            data.weights == nullptr ? Vector<Double>::Ones(data.rows).eval()
                                    : values_of<Double>(*data.weights),
            data.weights != nullptr,
            std::move(problem.factors),
            y_sum,
            problem.table_rows,
            std::move(problem.places)};
  }

  void count_levels() {
    structure_.singletons = drop_singletons(rows_->factors, rows_->weights);
    rows_->weighted = rows_->weighted || structure_.singletons > 0;
    if (rows_->weights.maxCoeff() == 0)
      fail("there is nothing to fit: every row is alone in a level of the effects");
    for (const EffectFactor& factor : rows_->factors)
      structure_.levels.push_back(levels_in_use(factor, rows_->weights));
  }

  /// Of column y on the columns x. A column is redundant if what absorbing left in it can explain
  /// it.
  Solution fit(const std::vector<Index>& x, Index y,
               std::optional<bool> intercept = std::nullopt) const {
    MomentSums sums =
        rows_->with_data(x, y, [&](const Dataset& data) { return measure(data, execution_); });
    for (Index k = 0; k < std::ssize(x) && noise_.size() > 0; ++k) {
      const Index j = 1 + k;
      const double mean = sums.mean(j);
      const double norm = std::sqrt(sums.total_weight()) *
                          std::hypot(std::sqrt(std::max(sums.centred(j, j), 0.0) / sums.at(0, 0)) /
                                         sums.frame().scale[j],
                                     mean);
      if (norm > 0)
        sums.set_epsilon(j, std::max(double_epsilon, noise_(at(x, k)) / norm / roundings));
    }
    const LeastSquares<DoubleWord> problem(std::move(sums), intercept.value_or(intercept_),
                                           execution_);
    Solution solution = problem.solution();
    solution.report.condition = InverseGram(problem.prepared(), problem.elimination()).condition();
    return solution;
  }

  Vector<Double> residuals(const Solution& solution, const std::vector<Index>& x, Index y) const {
    return rows_->with_data(x, y, [&](const Dataset& data) {
      return residuals_of(affine_of<Double>(solution, 0), data, execution_);
    });
  }

  double residual_df(const Solution& solution) const {
    return solution.design.weights.rows -
           static_cast<double>(solution.report.rank + structure_.absorbed() + (intercept_ ? 1 : 0));
  }

  Solution two_stages() {
    const std::vector<Index> all = rows_->predictor_columns();
    std::vector<Index> exogenous;
    std::ranges::set_difference(all, structure_.endogenous, std::back_inserter(exogenous));
    std::vector<Index> instruments = exogenous;
    for (Index j = rows_->predictors; j < rows_->y(); ++j) instruments.push_back(j);
    const Solution naive = fit(all, rows_->y());
    structure_.within =
        std::hypot(residual_norm(naive), naive.targets.at(0, Solution::explained_norm));

    Matrix<Double> unexplained(rows_->columns.rows(), std::ssize(structure_.endogenous));
    for (Index k = 0; const Index j : structure_.endogenous) {
      const Solution stage = fit(instruments, j);
      test_first_stage(fit(exogenous, j), stage, naive.report.rank);
      unexplained.col(k) = residuals(stage, instruments, j);
      if (noise_.size() == 0) noise_.setZero(rows_->columns.cols());
      noise_(j) += roundings * double_epsilon *
                   (residual_norm(stage) + stage.targets.at(0, Solution::explained_norm));
      rows_->columns.col(j) -= unexplained.col(k++);
    }
    const Solution second = fit(all, rows_->y());
    if (second.report.rank < naive.report.rank)
      fail(
          "the instruments do not tell the endogenous columns apart from each other or from the "
          "rest");
    for (Index k = 0; const Index j : structure_.endogenous)
      rows_->columns.col(rows_->y()) -= leading(second.slope(0, j)) * unexplained.col(k++);
    Solution result = fit(all, rows_->y());
    test_spare_instruments(result, fit(instruments, rows_->y()));
    return result;
  }

  void test_first_stage(const Solution& without, const Solution& with, Index wanted_rank) {
    const Index added = with.report.rank - without.report.rank;
    if (with.report.rank < wanted_rank) {
      fail("there are too few instruments: ", wanted_rank - without.report.rank,
           " endogenous columns need as many, but ", added, added == 1 ? " adds" : " add",
           " something to the other columns");
    }
    FTest test{.numerator_df = static_cast<double>(added), .denominator_df = residual_df(with)};
    if (added > 0 && test.denominator_df > 0 && residual_norm(without) > 0) {
      const double ratio =
          residual_norm(with) > 0 ? residual_norm(without) / residual_norm(with) : infinity;
      test.f_statistic =
          std::max((ratio - 1) * (ratio + 1), 0.0) * test.denominator_df / test.numerator_df;
      test.p_value = f_tail(test.f_statistic, test.numerator_df, test.denominator_df);
    }
    structure_.first_stage.push_back(test);
  }

  /// Rows times the R² of the residuals on all instruments, which span X̂.
  void test_spare_instruments(const Solution& result, const Solution& on_instruments) {
    ChiSquaredTest& test = structure_.sargan;
    test.df = static_cast<double>(on_instruments.report.rank - result.report.rank);
    if (test.df <= 0 || residual_norm(result) == 0) return;
    const double ratio = residual_norm(on_instruments) / residual_norm(result);
    test.statistic = result.design.weights.rows * std::max((1 - ratio) * (1 + ratio), 0.0);
    test.p_value = f_tail(test.statistic / test.df, test.df, unlimited_df);
  }

  Execution execution_;
  bool intercept_;
  std::shared_ptr<WorkingRows> rows_;
  Structure structure_;
  Vector<Double> noise_;  ///< the norm of each column's error, if it is more than rounding
  Solution solution_{0, 0};
};

/// Adds to each row's prediction the effects of its levels.
template <Deferred Double>
void add_effects(const Structure& structure, Index factor, const std::vector<std::int32_t>& codes,
                 Vector<Double>& predictions) {
  const Vector<double>& effects = at(structure.effects, factor);
  for (Index i = 0; i < predictions.size(); ++i) {
    const Index code = at(codes, i);
    if (code >= effects.size() || is_nan(effects(code)))
      throw RowError("", i,
                     concat(" has the level ", code, " of factor ", factor,
                            ", which the training rows did not have"));
    predictions(i) += effects(code);
  }
}

}  // namespace linreg::detail
