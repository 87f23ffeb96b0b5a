// Cubic B-splines with one coefficient for each knot. Either they are natural, and so go on as
// lines beyond the knots, or they are periodic. At most four are not zero at any x, and they sum to
// one. Unlike the cardinal splines, they stay well conditioned however uneven the knots are.
//
// The coefficients c are the corners of a control polygon. With h the gaps between the knots, its
// sides have the slopes sⱼ = 3·(cⱼ₊₁ − cⱼ) / (hⱼ₋₁ + hⱼ + hⱼ₊₁), from which follow the curve's
// value and derivatives at each knot.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "linreg/detail/simd/pack.hpp"

namespace linreg::detail {

class BSplines {
 public:
  static constexpr std::size_t order = 4;

  /// The splines that may be other than zero at some x. One may be listed twice, with a value of 0.
  struct Values {
    std::array<Index, order> splines;
    std::array<double, order> values;
  };

  BSplines() = default;
  /// On two or more rising knots. If `periodic`, there are five or more, and the last stands for
  /// the first.
  BSplines(std::vector<double> knots, bool periodic)
      : knots_(std::move(knots)), periodic_(periodic), span_(knots_.back() - knots_.front()) {
    for (Index j = 0; j < std::ssize(knots_) - 1; ++j) add_piece(j);
  }

  const std::vector<double>& knots() const { return knots_; }
  bool periodic() const { return periodic_; }
  Index size() const { return std::ssize(knots_) - (periodic_ ? 1 : 0); }

  /// The piece that x is in, and its share of the way through it, which is below 0 or above 1
  /// beyond the knots.
  LINREG_INLINE std::pair<std::size_t, double> locate(double x) const {
    if (periodic_) x = within_period(x);
    std::size_t j = 0;  // a search without branches, since the rows come in no order
    for (std::size_t span = pieces_.size(); span > 1; span -= span / 2)
      j += static_cast<std::size_t>(knots_[j + span / 2] <= x) * (span / 2);
    return {j, (x - knots_[j]) / (knots_[j + 1] - knots_[j])};
  }

  LINREG_INLINE Values values_at(double x) const {
    const auto [j, t] = locate(x);
    const auto& [splines, powers] = pieces_[j];
    const double inside = std::min(std::max(t, 0.0), 1.0);
    Values result{splines, {}};
    LINREG_UNROLL
    for (std::size_t k = 0; k < order; ++k) {
      result.values[k] =
          powers[0][k] + inside * (powers[1][k] + inside * (powers[2][k] + inside * powers[3][k]));
    }
    if (t == inside) return result;
    LINREG_UNROLL
    for (std::size_t k = 0; k < order; ++k) {
      const double slope = powers[1][k] + inside * (2 * powers[2][k] + 3 * powers[3][k]);
      result.values[k] += (t - inside) * slope;
    }
    return result;
  }

  // In all that follows, the knots span a length of 1.

  /// hⱼ. Natural splines mirror their gaps at each end.
  double gap(Index j) const {
    const Index gaps = std::ssize(knots_) - 1;
    j = periodic_ ? (j + gaps) % gaps : std::clamp<Index>(j, 0, gaps - 1);
    return (at(knots_, j + 1) - at(knots_, j)) / span_;
  }
  /// The distance from corner j of the control polygon to the next.
  double side(Index j) const { return (gap(j - 1) + gap(j) + gap(j + 1)) / 3; }
  /// The second derivative of a spline at knot j.
  double curvature(Index spline, Index j) const {
    return 2 * (slope(spline, j) - slope(spline, j - 1)) / (gap(j - 1) + gap(j));
  }

 private:
  struct Piece {
    std::array<Index, order> splines;
    /// Each power's factors, in the share of the way from one knot to the next.
    std::array<std::array<double, order>, order> powers;
  };

  double within_period(double x) const {
    const double phase = std::fmod(x - knots_.front(), span_);
    return knots_.front() + (phase < 0 ? phase + span_ : phase);
  }

  double coefficient(Index spline, Index j) const {
    return spline == (periodic_ ? (j + size()) % size() : j) ? 1 : 0;
  }
  /// sⱼ. Beyond its ends, the polygon of a natural spline goes straight on.
  double slope(Index spline, Index j) const {
    if (!periodic_) j = std::clamp<Index>(j, 0, size() - 2);
    return (coefficient(spline, j + 1) - coefficient(spline, j)) / side(j);
  }

  void add_piece(Index j) {
    const double before = gap(j - 1);
    const double h = gap(j);
    Piece& piece = pieces_.emplace_back();
    for (std::size_t k = 0; k < order; ++k) {
      Index spline = j - 1 + static_cast<Index>(k);
      if (periodic_) spline = (spline + size()) % size();
      if (spline < 0 || spline >= size()) continue;
      const double first = (h * slope(spline, j - 1) + before * slope(spline, j)) / (before + h);
      const double second = curvature(spline, j);
      piece.splines[k] = spline;
      // cⱼ is the cubic's blossom at this knot and its two neighbours.
      piece.powers[0][k] =
          coefficient(spline, j) - first * (h - before) / 3 + second * before * h / 6;
      piece.powers[1][k] = first * h;
      piece.powers[2][k] = second * h * h / 2;
      piece.powers[3][k] = (curvature(spline, j + 1) - second) * h * h / 6;
    }
  }

  std::vector<double> knots_;
  bool periodic_ = false;
  double span_ = 1;
  std::vector<Piece> pieces_;
};

}  // namespace linreg::detail
