// Awkward random problems for the solvers that are tested by their optimality conditions.
#pragma once

#include "data.hpp"

namespace linreg::test {

/// Correlated columns with offsets and units of their own; by the seed, also a constant column, a
/// duplicate, weights with zeros, and no intercept.
struct Problem {
  Mat X;
  Vec y;
  Vec w;
  bool intercept;
  Vec shares;  ///< of the total weight
  Vec means;   ///< zeros without an intercept
  Vec sds;     ///< 0 for a constant column

  Problem(std::uint64_t seed, Index rows, Index cols) : intercept(seed % 5 != 4) {
    Random random(seed);
    X = random.conditioned(rows, cols, std::pow(10, random.uniform(0, 4))).array() + 3;
    y = X.leftCols(std::min<Index>(cols, 5)).rowwise().sum() + 0.5 * random.normal(rows);
    X *= random.uniforms(cols, -2, 2).array().exp().matrix().asDiagonal();
    if (seed % 3 == 1) X.col(1).setConstant(0.1);
    if (seed % 4 == 2) X.col(cols - 1) = X.col(0);
    w = seed % 2 == 0 ? Vec::Ones(rows) : Vec(random.uniforms(rows, -0.3, 2).cwiseMax(0));
    shares = w / w.sum();
    means = intercept ? Vec(X.transpose() * shares) : Vec::Zero(cols);
    sds = (centred().cwiseAbs2().transpose() * shares).cwiseSqrt();
    sds = (sds.array() < 1e-12).select(0, sds);
  }

  Mat centred() const { return X.rowwise() - means.transpose(); }
  Vec residuals(const auto& model) const { return y - model.predict(X); }

  /// Σ share · pull · x for each column, over its SD; with an intercept, the last is Σ share ·
  /// pull.
  Vec forces(const Vec& pulls) const {
    Vec result(X.cols() + 1);
    result << (sds.array() > 0)
                  .select((centred().transpose() * shares.cwiseProduct(pulls)).cwiseQuotient(sds),
                          0),
        intercept ? shares.dot(pulls) : 0;
    return result;
  }
};

}  // namespace linreg::test
