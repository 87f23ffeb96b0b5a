// A polynomial basis that is well conditioned on any points, at any degree.
//
// N₀ = 1 and Nₖ₊₁ = Nₖ · (x − nodeₖ) · scaleₖ, where nodeₖ is the data point at which |Nₖ| is
// largest (Leja's order) and scaleₖ is the power of two that brings the next maximum near 1. That
// is the L of a Vandermonde matrix's LU with partial pivoting. Each value is a plain product, so it
// has a small relative error, between the points as on them.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "linreg/core/types.hpp"
#include "linreg/detail/data/checks.hpp"
#include "linreg/detail/data/ties.hpp"
#include "linreg/detail/kernels/packer.hpp"

namespace linreg::detail {

struct NewtonNode {
  double node;
  double scale;
};

using NewtonBasis = std::vector<NewtonNode>;

struct ChosenBasis {
  NewtonBasis factors;
  /// Empty, unless the distinct x ran out before the degree: then they are all here.
  Levels support;
};

/// Up to `degree` factors, for the x with a non-zero `value`, which starts as √weight. Through the
/// origin, the first node is 0.
template <Deferred Double>
ChosenBasis choose_basis(const Vector<Double>& x, Vector<Double> value, Index degree,
                         bool through_origin, double epsilon) {
  NewtonBasis basis;
  Index pivot = 0;
  value *= normalizer(value.maxCoeff(&pivot));
  const Resolution resolution =
      resolution_of(x.size(), [&](Index i) { return value(i) > 0 ? x(i) : 0; }, epsilon);
  while (std::ssize(basis) < degree) {
    const double node = through_origin && basis.empty() ? 0 : x(pivot);
    const double tolerance = resolution.tolerance_at(node);
    const double previous = basis.empty() ? 1 : basis.back().scale;
    double largest = 0;
    for (Index i = 0; i < x.size(); ++i) {
      const double distance = std::abs(x(i) - node);
      const bool at_node = distance <= tolerance && resolution.same(node, x(i));
      value(i) = at_node ? 0 : rounded(value(i) * previous) * distance;
      if (value(i) <= largest) continue;
      largest = value(i);
      pivot = i;
    }
    if (!is_finite(largest)) fail("the range of x overflows; rescale x");
    if (largest == 0) {
      std::vector<Double> nodes{node};
      for (const NewtonNode& factor : basis) nodes.push_back(factor.node);
      return {std::move(basis), {distinct(std::move(nodes)), resolution}};
    }
    basis.push_back({node, normalizer(largest)});
  }
  return {std::move(basis), {}};
}

/// N₁ … N_degree at the values of x, made a block at a time in double words.
template <class Basis>
class NewtonColumns final : public Columns {
 public:
  /// Rows of weight zero get zeros, since far from the data the basis can overflow.
  NewtonColumns(const Columns& x, const Basis& basis, const Columns* weights = nullptr)
      : Columns(x.rows, std::ssize(basis), "the polynomial's basis", double_word_epsilon),
        x_(x),
        basis_(basis),
        weights_(weights) {}

  void read(const Block& block, double* out, Index stride) const override {
    Buffer<> x(block.rows);
    x_.read(one_column(block), x.data(), 1);
    skip_unweighted(block, x.data());
    for (Index i = 0; i < block.rows; ++i) {
      double value = 1;
      for (Index k = 0; k < block.first_col + block.cols; ++k) {
        value *= rounded((x[i] - factor(k).node) * factor(k).scale);
        if (k >= block.first_col) out[i * stride + k - block.first_col] = value;
      }
    }
  }

  void gather(const Block& block, const Transform& transform, const Panel& panel,
              Index first_col) const override {
    const Index padded = round_up(block.rows, widest_pack);
    Buffer<512> storage(4 * padded, 0.0);
    const WordPointer<double> x{storage.data(), storage.data() + padded};
    const WordPointer<double> value = x + 2 * padded;
    copy_column(x_, one_column(block), panel.isa, x, transform.ahead);
    skip_unweighted(block, x.high);
    std::fill(x.high + block.rows, x.high + padded, factor(0).node);
    std::fill_n(value.high, padded, 1.0);

    const bool in_place =
        panel.form == Form::inner && panel.low != nullptr;  // and so with no transform
    WordPointer<double> last = value;
    for (Index k = 0; k < block.first_col + block.cols; ++k) {
      const Index column = k - block.first_col;
      const WordPointer<double> next =
          in_place && column >= 0
              ? WordPointer<double>{panel.high, panel.low} + (first_col + column) * panel.stride
              : value;
      advance(panel.isa, factor(k), x, last, next, padded);
      last = next;
      if (in_place || column < 0) continue;
      const Transform own{transform.origin + column, transform.root};
      detail::gather<double>({next.high, block.rows, 1}, own, panel, first_col + column);
      if (panel.low == nullptr) continue;
      detail::gather<double>({next.low, block.rows, 1}, own,
                             {panel.form, panel.isa, panel.stride, panel.low}, first_col + column);
    }
  }

  Footprint footprint(const Block& block) const override { return x_.footprint(one_column(block)); }

 private:
  static Block one_column(const Block& block) {
    return {block.first, block.rows, 0, 1, block.step};
  }
  const NewtonNode& factor(Index k) const { return basis_[static_cast<std::size_t>(k)]; }

  void skip_unweighted(const Block& block, double* x) const {
    if (weights_ == nullptr || basis_.empty()) return;
    Buffer<most_panel_rows> weights(block.rows);
    weights_->read(one_column(block), weights.data(), 1);
    for (Index i = 0; i < block.rows; ++i) x[i] = weights[i] == 0 ? factor(0).node : x[i];
  }

  static void advance(InstructionSet isa, NewtonNode factor, WordPointer<double> x,
                      WordPointer<double> last, WordPointer<double> next, Index count) {
    dispatch(isa, [=]<class Isa>() LINREG_INLINE_LAMBDA {
      using P = Pack<Isa>;
      const P scale = P::all(factor.scale);
      for (Index i = 0; i < count; i += P::lanes) {
        const Words<P> distance = two_sum(P::load(x.high + i), P::all(-factor.node));
        const Words<P> step{distance.high * scale, (distance.low + P::load(x.low + i)) * scale};
        store_words(multiply(load_words<Isa>(last.high + i, last.low + i), step), next.high + i,
                    next.low + i);
      }
    });
  }

  const Columns& x_;
  const Basis& basis_;
  const Columns* weights_;
};

/// Ascending powers of x, from the coefficients of N₀ … N_degree.
template <Precision Value>
std::vector<Value> to_powers(const NewtonBasis& basis, std::vector<Value> c) {
  for (std::size_t k = basis.size(); k-- > 0;) {
    for (std::size_t j = k; j < basis.size(); ++j) {
      c[j + 1] = scaled(c[j + 1], basis[k].scale);
      c[j] -= c[j + 1] * basis[k].node;
    }
  }
  return c;
}

}  // namespace linreg::detail
