#include "linreg/detail/data/input.hpp"
#include "linreg/detail/kernels/elementwise.hpp"
#include "linreg/detail/kernels/sweep.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

namespace linreg::test::vector_kernels_tests {

using namespace detail;

template <class Data>
void check_kernels(const Data& X, InstructionSet isa, double tolerance) {
  using Scalar = typename Data::Scalar;
  Random random(5);
  const Index n = X.rows();
  const Index p = X.cols();
  const Vec slopes = random.normal(p);
  const Vec centre = random.normal(p);
  const Vec w = random.uniforms(n, 1, 2);
  const Vec spread = random.uniforms(p, 1, 2);
  const Vector<Scalar> y = random.normal(n).cast<Scalar>();
  const Mat Z = X.template cast<double>().rowwise() - centre.transpose();
  const Vec r = (Z * slopes - y.template cast<double>()).array() + 2;
  const auto x = read_rows(X);
  CAPTURE(n, p, name_of(isa));

  Vec out(n);
  const Vec targets = y.template cast<double>();
  const Sweep<double> job{slopes.data(), centre.data(), 2, targets.data(), w.data(), out.data()};
  const StoredColumns<Scalar> stored(x, "X");
  CHECK(relative_error(sweep_columns<false>({2, isa}, ColumnRange(stored, 0, p), job).squares,
                       r.cwiseAbs2().dot(w)) < 1e-13);
  out.setZero();
  const auto totals = sweep_columns<true>({2, isa}, stored, job);
  CHECK(distance(out, r) < 1e-13);
  CHECK(relative_error(totals.squares, r.cwiseAbs2().dot(w)) < 1e-13);
  CHECK(std::abs(totals.sum - r.dot(w)) < 1e-13 * r.cwiseAbs().dot(w));
  CHECK(distance(Eigen::Map<const Vec>(totals.gradient.data(), p),
                 Z.transpose() * r.cwiseProduct(w)) < 1e-12);

  Mat sums = Mat::Zero(p, 2);
  sum_columns<Scalar>(isa, x, centre.data(), &sums(0, 0), &sums(0, 1));
  CHECK(distance(sums, columns({Z.colwise().sum().transpose(),
                                Z.colwise().squaredNorm().transpose()})) < 1e-13);

  MatrixLike<Data> mapped(n, p);
  const double norm =
      map_columns<Map::z_score, Scalar>(isa, x, view_of(mapped), centre.data(), spread.data());
  const Mat scores = Z * spread.cwiseInverse().asDiagonal();
  CHECK(distance(mapped.template cast<double>(), scores) < tolerance);
  CHECK(relative_error(norm, scores.cwiseAbs().sum()) < 1e-12);

  Vector<Scalar> squares(n);
  const double dot = dispatch(isa, [&]<class Isa>() LINREG_INLINE_LAMBDA {
    multiply_run<Isa>(y.data(), y.data(), squares.data(), n);
    return dot_run<Isa>(y.data(), y.data(), n);
  });
  CHECK(relative_error(dot, y.template cast<double>().squaredNorm()) < 1e-13);
  CHECK(squares == y.cwiseAbs2());
}

TEST_CASE("sweeps, sums and maps are right around every block edge") {
  for (const InstructionSet isa : instruction_sets()) {
    for (const Index rows : {1, 3, 7, 8, 9, 31, 32, 33, 257, 1023, 1025, 4097}) {
      for (const Index cols : {1, 2, 7, 8, 9, 17, 40}) {
        const Mat X = Random(6).normal(rows, cols);
        check_kernels(X, isa, 1e-15);
        check_kernels(RowMat(X), isa, 1e-15);
        check_kernels(Matrix<float>(X.cast<float>()), isa, 1e-7);
        check_kernels(MatrixLike<RowMat, float>(X.cast<float>()), isa, 1e-7);
      }
    }
  }
}

}  // namespace linreg::test::vector_kernels_tests
