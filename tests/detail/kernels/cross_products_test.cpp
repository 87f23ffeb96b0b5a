#include "linreg/detail/kernels/cross_products.hpp"
#include "linreg/detail/data/input.hpp"
#include "support/catch.hpp"
#include "support/exact.hpp"

namespace linreg::test::cross_products_tests {

using namespace detail;

/// The worst error of any sum, relative to the norms of its two columns.
template <class Data>
double kernel_error(const Data& X, const Vec& y, const Vec& w, double origin, bool double_word,
                    InstructionSet isa) {
  const auto x = read_rows(X);
  const StoredColumns<typename Data::Scalar> x_columns(x, "X");
  const StoredColumns<double> y_column(view_of(y), "y");
  const StoredColumns<double> w_column(view_of(w), "w");
  const Dataset data{x_columns, y_column, w.size() > 0 ? &w_column : nullptr};
  const Index width = data.width();
  Frame frame(width);
  std::fill_n(frame.origin.data() + 1, width - 1, origin);
  const WordMatrix found = cross_products(data, frame, double_word, {2, isa});

  const auto z = [&](Index i, Index j) {
    return j == 0 ? Quad{1} : (j < width - 1 ? Quad{X(i, j - 1)} : Quad{y(i)}) - origin;
  };
  const auto exact = [&](Index a, Index b) {
    Quad sum = 0;
    for (Index i = 0; i < X.rows(); ++i) sum += (w.size() > 0 ? w(i) : 1) * z(i, a) * z(i, b);
    return sum;
  };
  // Every sum in doubles finds a misplaced tile, and a few in quads find lost digits.
  Mat Z =
      columns({Vec::Constant(X.rows(), origin + 1), X.template cast<double>(), y}).array() - origin;
  if (w.size() > 0) Z = w.cwiseSqrt().asDiagonal() * Z;
  const Mat rough = Z.transpose() * Z;
  double worst = 0;
  for (Index a = 0; a < width; ++a) {
    for (Index b = a; b < width; ++b) {
      const double norms = std::sqrt(rough(a, a) * rough(b, b));
      if (relative_error(found.at(a, b) - rough(a, b), 0) > 1e-12 * norms) return 1;
      if (b != width - 1 && (a + 7 * b) % (1 + width * width / 40) != 0) continue;
      const Quad sum = Quad{found.at(a, b)} + (double_word ? found.at<DoubleWord>(a, b).low : 0);
      worst = std::max(worst, std::abs(static_cast<double>(sum - exact(a, b))) / norms);
    }
  }
  return worst;
}

void check_shape(Index rows, Index cols) {
  Random random(static_cast<std::uint64_t>(rows * 1000 + cols));
  const Mat X = random.normal(rows, cols).array() + 100;
  const Vec y = random.normal(rows).array() + 100;
  const Vec w = random.uniforms(rows, 0.1, 3);
  const RowMat by_rows = X;
  for (const InstructionSet isa : instruction_sets()) {
    CAPTURE(rows, cols, name_of(isa));
    CHECK(kernel_error(X, y, {}, 100, false, isa) < 4e-15);
    CHECK(kernel_error(by_rows, y, w, 100, false, isa) < 4e-15);
    CHECK(kernel_error(by_rows, y, {}, 100, true, isa) < 2e-30);
    CHECK(kernel_error(X, y, {}, 0.1, true, isa) < 2e-30);  // a shift that rounds
    CHECK(kernel_error(X, y, w, 100, true, isa) < 2e-30);
  }
}

TEST_CASE("cross-products are right around every block edge") {
  for (const Index rows : {1, 2, 7, 8, 9, 63, 64, 65, 127, 129, 255, 256, 257, 511, 512, 513}) {
    for (const Index cols : {3, 9, 75}) check_shape(rows, cols);
  }
  for (Index cols = 1; cols <= 26; ++cols) check_shape(21, cols);
  for (Index cols = widest_inner_form - 3; cols <= widest_inner_form + 23; ++cols)
    check_shape(11, cols);
  for (const Index cols :
       {widest_split_by_rows - 2, widest_split_by_rows - 1, 2 * task_cols - 2, 2 * task_cols - 1})
    check_shape(10, cols);
}

TEST_CASE("cross-products are right across runs and tasks") {
  check_shape(16'385, 1);
  check_shape(40'003, 2);
  check_shape(1100, 75);
}

TEST_CASE("cross-products read floats, long doubles and any strides") {
  Random random(3);
  for (const Index cols : {5, 90}) {
    const Mat X = random.normal(154, 2 * cols);
    const Vec y = random.normal(77);
    const Eigen::Map<const Mat, 0, Eigen::Stride<Eigen::Dynamic, 2>> sparse(X.data(), 77, cols,
                                                                            {2 * X.rows(), 2});
    const Matrix<float> floats = sparse.cast<float>();
    for (const InstructionSet isa : instruction_sets()) {
      CHECK(kernel_error(sparse, y, {}, 0, true, isa) < 2e-30);
      CHECK(kernel_error(floats, y, {}, 0, true, isa) < 2e-30);
      CHECK(kernel_error(MatrixLike<RowMat, float>(floats), y, {}, 0, true, isa) < 2e-30);
      CHECK(kernel_error(Matrix<long double>(sparse.cast<long double>() / 3), y, {}, 0, true, isa) <
            2e-30);
    }
  }
}

TEST_CASE("the weights' count and logarithms come with the sums") {
  Random random(4);
  Vec w = random.uniforms(1000, -300, 300).array().exp();
  const double log_sum = w.tail(990).array().log().sum();
  w.head(10).setZero();
  const StoredColumns<double> column(view_of(std::as_const(w)), "w");
  for (const InstructionSet isa : instruction_sets()) {
    WeightTally tally;
    cross_products({column, no_columns(), &column}, Frame(2), false, {1, isa}, &tally);
    CHECK(tally.rows == 990);
    CHECK(relative_error(tally.log_sum, log_sum) < 1e-12);
  }
}

}  // namespace linreg::test::cross_products_tests
