// Seeded tables with what real ones have, for the laws that every solver and term must keep.
#pragma once

#include <array>
#include <string>

#include "data.hpp"
#include "linreg/analysis/folds.hpp"

namespace linreg::test {

/// An indicator for each of the codes 1 to `count`.
inline Mat indicators(const Vec& codes, Index count) {
  return Mat::NullaryExpr(codes.size(), count, [&](Index i, Index j) {
    return codes(i) == static_cast<double>(j + 1) ? 1.0 : 0.0;
  });
}

/// Each value moved to a neighbouring double, or left alone.
inline Mat rounded_again(const Mat& values, std::uint64_t seed) {
  Random random(seed);
  Mat result = values;
  for (double& x : result.reshaped()) {
    if (x != 0 && random.below(2) == 0) x = std::nextafter(x, random.below(2) == 0 ? inf : -inf);
  }
  return result;
}

/// The rows in another order.
inline std::vector<Index> shuffled_rows(Index rows) {
  std::vector<Index> order;
  for (const Split& split : k_fold(rows, 4, {.seed = 1}))
    order.insert(order.end(), split.test.begin(), split.test.end());
  return order;
}

inline Mat rows_of(const Mat& values, const std::vector<Index>& rows) {
  return values(rows, Eigen::seqN(0, values.cols()));
}

/// X and y hold multiples of 2⁻¹⁰, so that they can be shifted without rounding.
struct AwkwardTable {
  static constexpr std::array kinds{"dummies",    "rare levels",   "ties", "mostly zero y",
                                    "timestamps", "nearly square", "wide"};

  std::string kind;
  Mat X;
  Vec y;
  Vec w;

  explicit AwkwardTable(std::uint64_t seed, Index rows = 60)
      : kind(kinds[static_cast<std::size_t>(seed) % kinds.size()]) {
    Random random(seed);
    const auto on_grid = [](const Mat& values) {
      return Mat((values * 1024).array().round() / 1024);
    };
    const Vec uniform = random.uniforms(rows, 0, 1);
    if (kind == "dummies") {
      X = columns({random.normal(rows, 2), indicators((4 * uniform).array().floor(), 3),
                   indicators(random.uniforms(rows, 1, 4).array().floor(), 3)});  // one too many
    } else if (kind == "rare levels") {
      X = columns({random.normal(rows), indicators((14 * uniform.array().pow(5)).floor(), 13)});
    } else if (kind == "ties") {
      X = random.normal(rows, 3).array().round();
    } else if (kind == "mostly zero y") {
      X = columns({random.normal(rows, 2), indicators((3 * uniform).array().floor(), 2)});
    } else if (kind == "timestamps") {
      X = columns({3600 * ramp(rows) + Vec::Constant(rows, 1.7e9), random.normal(rows, 2)});
    } else {
      rows = std::min<Index>(rows, 24);
      X = random.normal(rows, kind == "wide" ? 140 : rows - 1 - random.below(3));
    }
    X = on_grid(X);

    y = 2 * X.col(1) - X.col(2) + random.normal(rows);
    y.head(rows / 20) *= 10;
    if (kind == "timestamps") y += ramp(rows) / 16;
    if (kind == "ties") y = y.array().round();
    if (kind == "mostly zero y")
      y = (random.uniforms(rows, 0, 1).array() < 0.7).select(0, y.cwiseAbs());
    y = on_grid(y);
    w = seed % 2 == 0 ? Vec::Ones(rows) : Vec(random.uniforms(rows, -0.2, 2).cwiseMax(0));
  }
};

}  // namespace linreg::test
