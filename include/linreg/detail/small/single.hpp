// One small problem, read in place from the caller's own types: plain doubles if the error bound
// allows them, and else double words.
#pragma once

#include <array>
#include <concepts>
#include <limits>

#include "linreg/core/types.hpp"
#include "linreg/detail/base/strides.hpp"
#include "linreg/detail/small/elimination.hpp"
#include "linreg/detail/small/sums.hpp"

namespace linreg::detail {

/// The columns of a type. A vector of either orientation has one.
template <DenseData Data>
inline constexpr Index fixed_columns = 1;
template <EigenDense Data>
  requires(!VectorData<Data>)
inline constexpr Index fixed_columns<Data> = Data::ColsAtCompileTime;

/// Data that has a pointer and strides: itself, or else its value.
template <DenseData Data>
decltype(auto) with_strides(const Data& data) {
  if constexpr (ReadableInPlace<Data, typename Element<Data>::Type>) {
    return (data);
  } else {
    return typename Data::PlainObject(data);
  }
}

template <DenseData Data>
View<typename Element<Data>::Type> small_view(const Data& data) {
  if constexpr (NumberRange<Data>) {
    return {std::ranges::data(data), std::ranges::ssize(data), 1};
  } else if constexpr (VectorData<Data>) {
    return {data.data(), data.size(), 1, data.innerStride()};
  } else {
    return {data.data(), data.rows(), data.cols(), data.rowStride(), data.colStride()};
  }
}

/// Whether its type says that each column is an unbroken run of floats or doubles.
template <DenseData Data>
inline constexpr bool has_runs = [] {
  if constexpr (!std::floating_point<typename Element<Data>::Type>) return false;
  if constexpr (EigenDense<Data>) return Data::InnerStrideAtCompileTime == 1 && !lies_by_rows<Data>;
  return true;
}();

template <DenseData Data>
struct SmallColumns {
  View<typename Element<Data>::Type> view;

  LINREG_INLINE double operator()(Index i, Index j) const {
    return static_cast<double>(has_runs<Data> ? view.data[i + j * view.col_stride] : view(i, j));
  }
  template <class Isa, bool Full>
  LINREG_INLINE Pack<Isa> load(Index i, Index j, Index count) const {
    if constexpr (has_runs<Data>) {
      return load_run<Isa, Full>(view.data + i + j * view.col_stride, count);
    } else {
      return Pack<Isa>::from(
          [&](Index k) LINREG_INLINE_LAMBDA { return Full || k < count ? (*this)(i + k, j) : 0; });
    }
  }
};

/// Stands where the caller gave no weights.
using NoSmallWeights = std::array<double, 0>;

template <DenseData XData, DenseData YData, DenseData WData>
struct CallerRows {
  static constexpr bool weighted = !std::same_as<WData, NoSmallWeights>;
  static constexpr double epsilon = std::numeric_limits<ScalarOf<XData>>::epsilon();
  static constexpr Index columns = fixed_columns<XData>;

  SmallColumns<XData> x;
  SmallColumns<YData> y;
  SmallColumns<WData> weights;
  Index count = x.view.rows;

  bool sizes_agree() const {
    return y.view.rows == count && y.view.cols == 1 &&
           (!weighted || (weights.view.rows == count && weights.view.cols == 1));
  }
  LINREG_INLINE double operator()(Index i, Index j) const {
    if (j == 0) return weighted ? weights(i, 0) : 1;
    return j <= columns ? x(i, j - 1) : y(i, 0);
  }
  template <class Isa, bool Full>
  LINREG_INLINE Pack<Isa> load(Index i, Index j, Index left) const {
    if (j == 0) return weights.template load<Isa, Full>(i, 0, left);
    return j <= columns ? x.template load<Isa, Full>(i, j - 1, left)
                        : y.template load<Isa, Full>(i, 0, left);
  }
};

/// The parts of a solved problem's memory that its result needs, as in `Line`.
template <Index Width>
struct SingleSolution {
  std::array<double, Width> origin;
  std::array<double, Width> solution;
  double residual_sd;
  double rows;

  template <class Any>
  LINREG_INLINE void copy(const SmallMemory<Any>& memory) {
    for_columns(FixedWidth<Width>{}, 1, Width,
                [&](Index j) LINREG_INLINE_LAMBDA { at(origin, j) = memory(Line::origin, j); });
    for_columns(FixedWidth<Width>{}, 0, Width,
                [&](Index j) LINREG_INLINE_LAMBDA { at(solution, j) = memory(Line::solution, j); });
    residual_sd = memory(Line::error, Width - 1);
    rows = memory(Fact::rows);
  }
};

template <Index Width>
bool solve_single_plainly(const SmallRows auto& rows, bool intercept, InstructionSet isa,
                          SingleSolution<Width>& out) {
  if (rows.count < Width - 1 || rows.count > most_plain_rows(lanes_of(isa))) return false;
  return dispatch(isa, [&rows, intercept, &out]<class Isa>() LINREG_INLINE_LAMBDA {
    std::array<double, SmallMemory<Index>::size_for(Width, false)> storage;
    const SmallMemory<FixedWidth<Width>> memory{storage.data(), {}, 1};
    guess_small_frame(rows, intercept, memory);
    write_sums<Isa, false>(rows, memory);
    SmallElimination<OneLaneOf<Isa>, false, FixedWidth<Width>>(memory).solve();
    out.copy(memory);
    return is_beyond_doubt(memory);
  });
}

/// A kernel that is the same for all widths and types, and so is compiled once.
struct PreciseSingle {
  SmallMemory<Index> memory;

  template <class Isa>
  LINREG_INLINE void operator()() const {
    SmallElimination<OneLaneOf<Isa>, true, Index>(memory).solve();
  }
};

template <Index Width>
LINREG_NOINLINE FitStatus solve_single_precisely(const SmallRows auto& rows, bool intercept,
                                                 InstructionSet isa, SingleSolution<Width>& out) {
  std::array<double, SmallMemory<Index>::size_for(Width, true)> storage{};
  const SmallMemory<Index> memory{storage.data(), Width, 1};
  const FitStatus checked = CarefulFrame(memory).measure(rows, intercept);
  out.rows = memory(Fact::rows);
  if (checked != FitStatus::ok) return checked;
  dispatch(isa, [&rows, memory]<class Isa>()
                    LINREG_INLINE_LAMBDA { write_sums<Isa, true>(rows, memory); });
  dispatch(isa, PreciseSingle{memory});
  const FitStatus status = finish_precisely(memory);
  out.copy(memory);
  return status;
}

template <DenseData XData, DenseData YData, DenseData WData>
CallerRows<XData, YData, WData> caller_rows(const XData& X, const YData& y, const WData& weights) {
  return {{small_view(X)}, {small_view(y)}, {small_view(weights)}};
}

/// `Fit` is a `SmallFit`.
template <class Fit, SmallRows Rows>
Fit fit_single(const Rows& rows, bool intercept, InstructionSet isa) {
  using Scalar = decltype(Fit::intercept);
  constexpr Index width = Rows::columns + 2;
  SingleSolution<width> found;
  found.rows = 0;
  Fit fit;
  fit.status = !rows.sizes_agree() ? FitStatus::mismatched_sizes
               : solve_single_plainly(rows, intercept, isa, found)
                   ? FitStatus::ok
                   : solve_single_precisely(rows, intercept, isa, found);
  fit.rows = static_cast<Index>(found.rows);
  for (Index j = 0; j < width - 1 && is_fitted(fit.status); ++j) {
    if (!is_finite(static_cast<Scalar>(at(found.solution, j)))) fit.status = FitStatus::overflow;
  }
  if (!is_fitted(fit.status)) {
    found.origin.fill(0);
    found.solution.fill(not_a_number);
    found.residual_sd = not_a_number;
  }
  fit.intercept = static_cast<Scalar>(found.solution[0]);
  for (Index j = 0; j < Rows::columns; ++j) {
    fit.coefficients(j) = static_cast<Scalar>(at(found.solution, 1 + j));
    fit.centre(j) = at(found.origin, 1 + j);
  }
  fit.at_centre = found.solution.back();
  fit.residual_sd = static_cast<Scalar>(found.residual_sd);
  return fit;
}

}  // namespace linreg::detail
