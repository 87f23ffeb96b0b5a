// What the rounding of the caller's numbers can explain. A difference no larger than that is noise,
// and nothing may be fitted to it.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <vector>

#include "linreg/detail/kernels/packer.hpp"
#include "linreg/detail/math/tolerances.hpp"
#include "linreg/detail/simd/threads.hpp"

namespace linreg::detail {

/// The ε of one number. A float that is an exact integer was never rounded, and counts as a double.
template <std::floating_point Scalar>
double epsilon_of(Scalar x) {
  constexpr auto own = static_cast<double>(std::numeric_limits<Scalar>::epsilon());
  return own > double_epsilon && is_exact_integer(static_cast<double>(x), own) ? double_epsilon
                                                                               : own;
}

/// Whether `is_exact_integer` holds for all of some whole packs.
inline bool are_exact_integers(InstructionSet isa, const double* values, Index count,
                               double epsilon) {
  return dispatch(isa, [=]<class Isa>() LINREG_INLINE_LAMBDA {
    using P = Pack<Isa>;
    const P whole_only = P::all(0x1p52);  // beside which a double holds no fraction
    P misses = P::zero();
    for (Index i = 0; i < count; i += P::lanes) {
      const P size = absolute(P::load(values + i));
      const P nearest = rounded(rounded(size + whole_only) - whole_only);
      misses = misses + where_less(size, P::all(1 / epsilon), absolute(size - nearest), P::all(1));
    }
    return sum_lanes(misses) == 0;
  });
}

/// Writes 1 for each row of the block that has weight, and 0 for the others and for the padding.
inline void mark_counted_rows(const Dataset& data, const Block& block, Buffer<>& marks) {
  marks.fill(0);
  std::fill_n(marks.data(), block.rows, 1.0);
  if (data.weights == nullptr) return;
  data.weights->read(block, marks.data(), 1);
  for (Index i = 0; i < block.rows; ++i) marks[i] = marks[i] == 0 ? 0 : 1;
}

/// Gives the ε of X's type to each column that holds more than exact integers. Only the others,
/// and their neighbours in a panel, are read to their end.
inline void raise_dense_epsilons(const Dataset& data, double* epsilons) {
  const Partition groups{data.predictors, widest_pack};
  const Index stride = Panel::stride_for(Form::inner, std::min(data.rows, most_panel_rows), 1);
  Buffer<> values(stride * groups.size(0));
  const Panel panel{Form::inner, best_instruction_set(), stride, values.data()};
  const Buffer<> origin(widest_pack, 0.0);
  Buffer<> counted(stride);
  const auto any_exact = [&](Index first, Index count) {
    return std::count(epsilons + first, epsilons + first + count, data.x.epsilon) < count;
  };
  for (Index top = 0; top < data.rows && any_exact(0, data.predictors); top += most_panel_rows) {
    Block block = data.block(top, std::min(most_panel_rows, data.rows - top), 1);
    mark_counted_rows(data, block, counted);
    for (Index group = 0; group < groups.parts(); ++group) {
      block.first_col = groups.first(group);
      block.cols = groups.size(group);
      if (!any_exact(block.first_col, block.cols)) continue;
      data.x.gather(block, {origin.data(), counted.data()}, panel, 0);
      for (Index j = 0; j < block.cols; ++j) {
        double& epsilon = epsilons[block.first_col + j];
        if (epsilon < data.x.epsilon &&
            !are_exact_integers(panel.isa, panel.high + j * stride,
                                round_up(block.rows, widest_pack), data.x.epsilon))
          epsilon = data.x.epsilon;
      }
    }
  }
}

/// The greatest `epsilon_of` in each column of X, numbered as in [1 X y].
inline Buffer<> column_epsilons(const Dataset& data) {
  Buffer<> epsilons(data.width(), 0.0);
  std::fill_n(epsilons.data() + 1, data.predictors, std::min(data.x.epsilon, double_epsilon));
  if (data.x.epsilon <= double_epsilon) return epsilons;
  if (const SparsePass* const sparse = data.sparse_pass()) {
    sparse->raise_epsilons(data, epsilons.data() + 1);
  } else {
    raise_dense_epsilons(data, epsilons.data() + 1);
  }
  return epsilons;
}

/// How finely the values of one column can be told apart. The default takes them as exact.
struct Resolution {
  double epsilon = 0;
  /// The size of an ordinary value. One near zero may be a difference of such, with their rounding.
  double typical = 0;

  double tolerance_at(double x) const {
    return 2 * roundings * epsilon * std::max(std::abs(x), typical);
  }
  bool same(double a, double b) const {
    if (std::abs(a - b) > tolerance_at(std::max(std::abs(a), std::abs(b)))) return false;
    return a == b || !is_exact_integer(a, epsilon) || !is_exact_integer(b, epsilon);
  }
};

/// For `count` > 0 finite values. The typical size is the median of the distinct sizes in a sample,
/// which neither a mass of ties nor an outlier can move.
Resolution resolution_of(Index count, const std::invocable<Index> auto& value, double epsilon) {
  constexpr Index sampled = 32;
  std::vector<double> sizes{0, 0};
  for (Index i = 0; i < count; ++i) sizes[1] = std::max<double>(sizes[1], std::abs(value(i)));
  for (Index i = 0; i < count; i += count / sampled + 1) sizes.push_back(std::abs(value(i)));
  std::sort(sizes.begin(), sizes.end());
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  return {epsilon, sizes[std::min((sizes.size() + 1) / 2, sizes.size() - 1)]};
}

}  // namespace linreg::detail
