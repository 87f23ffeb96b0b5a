// Sparse X: the direct fit, the matrix-free one, and the lasso.
#include <Eigen/SparseCore>
#include <linreg/linreg.hpp>

#include "peers.hpp"
#include "tables.hpp"

namespace bench {
namespace {

peers::Sparse arrays_of(const auto& X) {
  return {X.rows(),          X.cols(),     X.outerIndexPtr(),
          X.innerIndexPtr(), X.valuePtr(), X.IsRowMajor != 0};
}

void race_direct(const SparseProblem& problem) {
  const Mat dense = problem.X;
  const auto slopes = [](const auto& model) { return Vec(model.coefficients()); };
  const auto by_hand = [&] {
    Vec result(dense.cols());
    peers::eigen_sparse_normal_equation(arrays_of(problem.X), problem.y.data(), result.data());
    return result;
  };
  duel("`fit`, " + shape(dense.rows(), dense.cols()) + ", 10 a row", 0,
       {native(
            "linreg", [&] { return linreg::fit(problem.X, problem.y); }, slopes),
        native("Eigen's sparse normal equation", by_hand, [](const Vec& all) { return all; }),
        native("`fit` of a dense copy", [&] { return linreg::fit(dense, problem.y); }, slopes)});
}

/// Every solver stops at the same relative gradient. The last column shows that the answers agree.
void race_sparse(const char* work, const auto& X, const Vec& y) {
  constexpr double tolerance = 1e-10;
  const auto slopes = [](const Vec& all) { return all; };
  duel(work, 2,
       {native(
            "linreg",
            [&] {
              return Vec(linreg::fit_iterative(X, y, {.intercept = false, .tolerance = tolerance})
                             .coefficients());
            },
            slopes),
        native(
            "Eigen's LSCG",
            [&] {
              Vec result(X.cols());
              peers::eigen_lscg(arrays_of(X), y.data(), tolerance, result.data());
              return result;
            },
            slopes),
        python().peer("SciPy's lsmr", concat("lsmr ", X.cols(), " ", tolerance))});
}

void race_lasso(const std::string& work, const SparseProblem& problem, const Vec& y) {
  const Eigen::SparseMatrix<double> X = problem.X;
  r().with(problem.entries, y).share("penalties", linreg::lasso_path(X, y).penalties);
  duel(work, 2,
       {native(
            "linreg", [&] { return linreg::lasso_path(X, y); },
            [](const auto& path) { return Vec(path.coefficients.rightCols(1)); }),
        r().peer("glmnet", concat("sparse_lasso_path ", X.cols()))});
}

}  // namespace

void sparse_section() {
  duel_table("Sparse X");
  for (const Index cols : {Index{50}, Index{200}, Index{1000}})
    race_direct(SparseProblem(100'000, cols, 10));

  const SparseProblem sparse(1'000'000, 50'000, 10);
  python().with(sparse.entries, sparse.y);
  race_sparse("`fit_iterative`, 1,000,000 × 50,000, 10 a row",
              Eigen::SparseMatrix<double>(sparse.X), sparse.y);
  race_sparse("by rows", sparse.X, sparse.y);

  const SparseProblem square(100'000, 100'000, 20);
  race_lasso("`lasso_path`, 100,000 × 100,000, 20 a row, 100 true slopes", square,
             square.X.leftCols(100) * Random(2).normal(100) + Random(3).normal(100'000));
}

}  // namespace bench
