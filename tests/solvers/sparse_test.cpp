#include <Eigen/SparseCore>

#include "linreg/analysis/summary.hpp"
#include "linreg/solvers/fit.hpp"
#include "linreg/solvers/lasso.hpp"
#include "linreg/solvers/ridge.hpp"
#include "support/catch.hpp"
#include "support/exact.hpp"

namespace linreg::test::sparse_tests {

using Sparse = Eigen::SparseMatrix<double>;
using SparseByRows = Eigen::SparseMatrix<double, Eigen::RowMajor>;

/// A full column far from zero, one with a few gaps, a category with rare levels, and columns that
/// each hold about `share` of the rows.
Mat mostly_zeros(Random& random, Index rows, Index cols, double share) {
  Mat X = Mat::Zero(rows, cols);
  for (Index i = 0; i < rows; ++i) {
    X(i, 1) = 1e7 + random.uniform();
    X(i, 30) = i % 100 == 7 ? 0 : 5 + random.uniform();
    const Index level = i < 21 ? i : random.below(1 + random.below(21));
    if (level > 0) X(i, 1 + level) = 1;
  }
  for (Index j = 0; j < cols; ++j) {
    if (!X.col(j).isZero(0)) continue;
    const auto count = 3 + static_cast<Index>(share * static_cast<double>(rows));
    for (Index k = 0; k < count; ++k) X(random.below(rows), j) = random.uniform(-1, 3);
  }
  return X;
}

bool takes_sparse_pass(const Sparse& X) {
  return detail::with_predictors(
      X, "X", [](const detail::Columns& x) { return x.sparse_pass() != nullptr; });
}

TEST_CASE("a sparse fit keeps the promise, by either pass") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Random random(seed);
    Mat X = mostly_zeros(random, 901, 90, seed % 3 == 0 ? 0.3 : 0.005);
    Vec y = X * random.normal(90) + random.normal(901);
    if (seed % 4 == 1) {
      X *= random.uniforms(90, -345, 345).array().exp().matrix().asDiagonal();
      y *= 1e-90;
    }
    Vec w = random.uniforms(901, -3, 3).array().exp().pow(seed % 2);
    if (seed == 7) w *= 1e-200;
    const bool intercept = seed % 5 != 0;
    const Sparse sparse = X.sparseView(0, 0);
    CAPTURE(seed);
    CHECK(takes_sparse_pass(sparse) == (seed % 3 != 0));
    const auto model = seed % 2 == 0 ? fit(sparse, y, {.intercept = intercept})
                                     : fit(SparseByRows(sparse), y, w, {.intercept = intercept});
    const Exact exact(X, y, w, intercept);
    CHECK(exact.share_of_promise(parameters(model)) <= 1);
    CHECK(worst_error(summarize(model).standard_errors.tail(90), exact.standard_errors) < 1e-9);
    CHECK(parameters(fit(sparse, y, w, {.threads = 1})) ==
          parameters(fit(sparse, y, w, {.threads = 3})));
  }
}

TEST_CASE("sparse and dense X drop the same columns, on many weighted rows and in floats") {
  Random random(1);
  Mat X = mostly_zeros(random, 60'000, 100, 0.002);
  X.col(1) = X.col(1).array() - 1e7;
  X.col(97) = 1 - X.middleCols(2, 20).rowwise().sum().array();
  X.col(98) = 0.1 * X.col(40) + 0.7 * X.col(41);
  X.col(99).setZero();
  const Vec y = X * random.normal(100) + random.normal(X.rows());
  Vec w = random.uniforms(X.rows(), 0.1, 3);
  w.tail(50).setZero();
  const Sparse sparse = X.sparseView();
  REQUIRE(takes_sparse_pass(sparse));
  const auto model = fit(sparse, y, w);
  CHECK(model.report().dropped == std::vector<Index>{97, 98, 99});
  CHECK((model.coefficients() - fit(X, y, w).coefficients()).norm() < 1e-12);
  CHECK(std::abs(summarize(model).residual_sd / summarize(fit(X, y, w)).residual_sd - 1) < 1e-12);
  CHECK(fit(sparse.cast<float>(), y.cast<float>()).report().dropped == model.report().dropped);
}

TEST_CASE("ridge, the lasso and moments give the dense answers on sparse X, tall or wide") {
  for (const Index rows : {Index{900}, Index{60}}) {
    Random random(2);
    const Mat X = mostly_zeros(random, rows, 160, 0.003);
    const Vec y = X.leftCols(30) * random.normal(30) + 0.3 * random.normal(rows);
    const Vec w = random.uniforms(rows, 0.5, 2);
    const Sparse sparse = X.sparseView(0, 0);
    const auto check_same = [](const auto& model, const auto& dense) {
      CHECK((model.coefficients() - dense.coefficients()).norm() <=
            1e-9 * dense.coefficients().norm());
    };
    CAPTURE(rows);
    check_same(fit(sparse, y), fit(X, y));
    check_same(fit_ridge(sparse, y), fit_ridge(X, y));
    check_same(fit_ridge(sparse, y, w, {.penalty = 0.1}), fit_ridge(X, y, w, {.penalty = 0.1}));
    check_same(fit_lasso(sparse, y, w, {.l1_ratio = 0.9}), fit_lasso(X, y, w, {.l1_ratio = 0.9}));
    CHECK(lasso_path(sparse, y).penalties.isApprox(lasso_path(X, y).penalties));

    const SparseByRows by_rows = sparse;
    Moments<double> moments(160);
    moments.add(by_rows.topRows(0), y.head(0), w.head(0));
    moments.add(by_rows.row(0), y.head(1), w.head(1));
    moments.add(by_rows.bottomRows(rows - 1), y.tail(rows - 1), w.tail(rows - 1));
    CHECK(moments.rows() == rows);
    check_same(fit(moments), fit(X, y, w));
  }
}

TEST_CASE("bad sparse input is refused by its cause, and entries may come in any order") {
  Random random(3);
  const Sparse X = mostly_zeros(random, 900, 90, 0.001).sparseView();
  const Vec y = random.normal(900);
  Sparse broken = X;
  broken.coeffRef(5, 60) = nan;
  check_throws([&] { fit(broken, y); }, {"X", "NaN", "5", "60"});
  check_throws([&] { fit(X, y.head(899)); }, {"900", "899"});
  check_throws([&] { fit(X, y, Vec(-Vec::Unit(900, 3))); }, {"weight", "3"});
  check_throws([&] { fit(X, Vec(y / 0.0)); }, {"y", "infinite"});
  check_throws([] { fit(Sparse(100'000, 100'000), Vec::Ones(100'000)); }, {"limit"});

  const std::vector<int> starts{0, 2, 3, 4, 4};
  std::vector<int> columns{1, 0, 1, 0};
  const std::vector<double> values{2, 1, 3, 4};
  const Eigen::Map<const SparseByRows> mapped(4, 2, 4, starts.data(), columns.data(),
                                              values.data());
  CHECK(fit(mapped, vec({5, 6, 4, 0})).coefficients().isApprox(vec({1, 2})));
  columns[1] = 1;
  check_throws([&] { fit(mapped, vec({5, 6, 4, 0})); }, {"twice"});
}

TEST_CASE("the order of the entries within long columns changes no bit") {
  Random random(4);
  const Sparse X = random.normal(9000, 4).cwiseMax(0).sparseView();
  const Vec y = random.normal(9000);
  Sparse reversed = X;
  for (Index j = 0; j < X.cols(); ++j) {
    const int* const start = X.outerIndexPtr() + j;
    std::reverse(reversed.innerIndexPtr() + start[0], reversed.innerIndexPtr() + start[1]);
    std::reverse(reversed.valuePtr() + start[0], reversed.valuePtr() + start[1]);
  }
  CHECK(fit(reversed, y).coefficients() == fit(X, y).coefficients());
}

TEST_CASE("past the limit on columns, the lasso is that of the columns that are not empty") {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    Random random(seed);
    const Index rows = 900;
    const Index used = seed % 4 == 3 ? 1300 : 150;
    Mat X = mostly_zeros(random, rows, used, 0.01);
    X.col(40) = 1 - X.middleCols(2, 20).rowwise().sum().array();
    X.col(41) = X.col(42);
    X.col(43) = X.col(1).array() + 0.001 * random.normal(rows).array();
    X.col(44).setConstant(0.1);
    const Vec y = (X.leftCols(60) * random.normal(60) + 0.5 * random.normal(rows)) * 1e-3;
    Vec w = random.uniforms(rows, -2, 2).array().exp().pow(seed % 2);
    w(5) = 0;
    if (seed == 2) X.col(1) = X.col(43) = random.normal(rows);
    Sparse sparse = X.sparseView(0, 0);
    sparse.conservativeResize(rows, 20'001);

    LassoOptions options{.l1_ratio = seed % 3 == 1 ? 0.5 : 1,
                         .standardize = seed != 4,
                         .intercept = seed != 2,
                         .penalty_factors = std::vector<double>(static_cast<std::size_t>(used), 1)};
    options.penalty_factors[3] = seed == 5 ? 0 : 2;
    const Vec path = lasso_path(X, y, w, options).penalties;
    options.penalties = {path(1), path(10), path(25), path(40)};
    const auto dense = fit_lasso(X, y, w, options);
    options.penalty_factors.resize(20'001, 1);
    const auto model = fit_lasso(sparse, y, w, options);
    CAPTURE(seed);
    CHECK(model.penalty() == dense.penalty());
    CHECK((model.predict(sparse) - dense.predict(X)).cwiseProduct(w).norm() <
          1e-5 * (y.array() - y.mean()).matrix().norm());
    CHECK(model.coefficients().tail(20'001 - used).isZero(0));
    // Tied columns may share a coefficient in any way, which held-out rows can tell apart.
    CHECK(worst_error(model.path().errors, dense.path().errors) < (used > rows ? 0.05 : 1e-4));
    options.threads = 1;
    CHECK(fit_lasso(sparse, y, w, options).coefficients() == model.coefficients());
  }
}

TEST_CASE("a sparse X that is too large for a direct fit is refused before it is made dense") {
  Sparse X(100'000, 300'000);
  X.insert(5, 7) = 1;
  const Vec y = Vec::LinSpaced(X.rows(), 0, 1);
  check_throws<TooManyColumns>([&] { fit(X, y); }, {"100000 rows and 300000 columns"});
  CHECK_THROWS_AS(fit_ridge(X, y), Error);
}

TEST_CASE("the sparse pass takes extreme units, and ignores a row without weight") {
  Random random(11);
  Mat X = mostly_zeros(random, 3000, 200, 0.01);
  const Vec y = X * random.normal(200) + random.normal(3000);
  Vec w = Vec::Ones(3000);
  w(9) = 0;
  Vec expected = fit(X, y, w).coefficients();
  X.col(3) *= 1e300;
  X.col(4) *= 1e-290;
  X(9, 5) = 1e308;
  Vec found = fit(Sparse(X.sparseView(0, 0)), y, w).coefficients();
  found(3) *= 1e300;
  found(4) *= 1e-290;
  CHECK(worst_error(found, expected) < 1e-12);
}

}  // namespace linreg::test::sparse_tests
