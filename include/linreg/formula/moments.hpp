// Formulas on more rows than memory holds, or on several machines. Memory is that of one chunk and
// of the columns' square. Levels may first appear in any chunk.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <functional>
#include <utility>

#include "linreg/detail/formula/streaming.hpp"
#include "linreg/formula/fits.hpp"

namespace linreg {

struct StreamOptions {
  detail::OptionsTag tag = {};
  /// Throws `TooManyColumns` as soon as the levels, base ones too, make more than these.
  Index most_columns = detail::most_dense_columns;
  /// Called after each chunk.
  std::function<void()> progress = nullptr;
};

/// The moments of a formula's columns. `all_reduce` in mpi.hpp merges those of all ranks.
class FormulaMoments {
 public:
  /// Of no rows. `sample` shows which columns are numbers, and gives the centres, knots and imputed
  /// means; it need not have all levels. Moments that are to merge need the same of those.
  FormulaMoments(const Table& sample, const Formula& formula)
      : state_(detail::sums_like(detail::Access::state(sample), formula)) {}

  /// Of all the rows that are left in the reader. With `poly`, `spline`, `smooth` or imputation it
  /// reads them twice, and takes centres and knots from a random sample once there are over half a
  /// million numbers. Of those, only `poly` works on a pipe.
  FormulaMoments(TableReader& reader, const Formula& formula, const StreamOptions& options = {})
      : state_(detail::FormulaStream(detail::Access::state(reader), formula, true,
                                     options.most_columns, options.progress)
                   .sums()) {}

  /// If a row is bad, none is added.
  void add(const Table& rows) { state_.add(detail::Access::state(rows), {}); }
  /// Likewise, where a lag looks both in `rows` and in `history`.
  void add(const Table& rows, const Table& history) {
    state_.add(detail::Access::state(rows), {&detail::Access::state(history), 1});
  }
  void merge(const FormulaMoments& other) { state_.merge(other.state_); }

  /// How many were added, and not left out.
  Index rows() const { return state_.rows(); }

 private:
  friend struct detail::Access;

  explicit FormulaMoments(detail::GrowingSums sums) : state_(std::move(sums)) {}

  detail::GrowingSums state_;
};

// The fits that need only moments. Their formula alone decides on the intercept.

template <detail::Deferred S = double>
FormulaModel<LinearModel<S>> fit(const FormulaMoments& moments, const FitOptions& options = {}) {
  const detail::GrowingSums& state = detail::Access::state(moments);
  if (state.specification().has_smooths() && !options.minimum_norm)
    return detail::fit_smooth_sums<S>(state, options);
  return detail::fit_sums<S>(state, options,
                             [](const auto& sums, const auto& own) { return fit(sums, own); });
}

template <detail::Deferred S = double>
FormulaModel<PenalizedModel<S>> fit_ridge(const FormulaMoments& moments,
                                          const RidgeOptions& options = {}) {
  return detail::fit_sums<S>(
      detail::Access::state(moments), options,
      [](const auto& sums, const auto& own) { return fit_ridge(detail::with_slopes(sums), own); });
}

template <detail::Deferred S = double>
FormulaModel<PenalizedModel<S>> fit_lasso(const FormulaMoments& moments,
                                          const LassoOptions& options = {}) {
  return detail::fit_sums<S>(
      detail::Access::state(moments), options,
      [](const auto& sums, const auto& own) { return fit_lasso(detail::with_slopes(sums), own); });
}

template <detail::Deferred S = double>
FormulaModel<LinearFunction<S>> fit_bounded(const FormulaMoments& moments, const Bound& lower,
                                            const Bound& upper,
                                            const BoundedOptions& options = {}) {
  return detail::fit_sums<S>(detail::Access::state(moments), options,
                             [&](const auto& sums, const auto& own) {
                               return fit_bounded(detail::with_slopes(sums), lower, upper, own);
                             });
}

/// Least squares on all the rows that are left in the reader, by way of their `FormulaMoments`.
template <detail::Deferred S = double>
FormulaModel<LinearModel<S>> fit(TableReader& reader, const Formula& formula,
                                 const FitOptions& options = {}) {
  detail::FormulaStream stream(detail::Access::state(reader), formula, options.intercept);
  return fit(detail::Access::make<detail::Always<FormulaMoments, S>>(std::move(stream).sums()),
             options);
}
template <detail::Deferred S = double>
FormulaModel<LinearModel<S>> fit(TableReader&& reader, const Formula& formula,
                                 const FitOptions& options = {}) {
  return fit(static_cast<detail::Always<TableReader, S>&>(reader), formula, options);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
