// Seeded random numbers that are the same with every standard library.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "linreg/core/types.hpp"

namespace example {

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) { state_ = next(); }

  double uniform(double from = 0, double to = 1) {
    return from + (to - from) * (static_cast<double>(next() >> 11) * 0x1p-53);
  }
  linreg::Index below(linreg::Index count) {
    return static_cast<linreg::Index>(uniform() * static_cast<double>(count));
  }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(uniform(0, 2 * std::numbers::pi));
  }

  linreg::Vector<double> uniforms(linreg::Index rows, double from, double to) {
    linreg::Vector<double> result(rows);
    for (double& x : result) x = uniform(from, to);
    return result;
  }
  linreg::Matrix<double> normal(linreg::Index rows, linreg::Index cols) {
    linreg::Matrix<double> result(rows, cols);
    for (double& x : result.reshaped()) x = normal();
    return result;
  }
  linreg::Vector<double> normal(linreg::Index rows) { return normal(rows, 1); }

  /// Columns of unit size, with singular values that fall evenly by a factor of about `kappa`.
  linreg::Matrix<double> conditioned(linreg::Index rows, linreg::Index cols, double kappa) {
    linreg::Matrix<double> x = normal(rows, cols);
    for (linreg::Index j = 1; j < cols; ++j)
      x.col(j) *= std::pow(kappa, -static_cast<double>(j) / static_cast<double>(cols - 1));
    for (int reflection = 0; reflection < 3; ++reflection) {
      const linreg::Vector<double> v = normal(cols).normalized();
      x -= 2 * (x * v) * v.transpose();
    }
    const linreg::Vector<double> norms = x.colwise().norm();
    return x * (std::sqrt(static_cast<double>(rows)) * norms.cwiseInverse()).asDiagonal();
  }

 private:
  /// SplitMix64.
  std::uint64_t next() {
    state_ += 0x9E37'79B9'7F4A'7C15;
    const std::uint64_t once = (state_ ^ (state_ >> 30)) * 0xBF58'476D'1CE4'E5B9;
    const std::uint64_t twice = (once ^ (once >> 27)) * 0x94D0'49BB'1331'11EB;
    return twice ^ (twice >> 31);
  }

  std::uint64_t state_;
};

}  // namespace example
