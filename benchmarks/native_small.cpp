// Many small fits, as a good programmer would write them: fixed sizes, and OpenMP.
#include <Eigen/Dense>
#include <algorithm>
#include <cmath>

#include "native_peers.hpp"

namespace peers {
namespace {

/// The normal equations of [1 X], a row at a time.
template <int P>
struct RunningEquations {
  using Row = Eigen::Matrix<double, P + 1, 1>;
  Eigen::Matrix<double, P + 1, P + 1> products = decltype(products)::Zero();
  Row with_y = Row::Zero();

  void add(const Data& data, Index i, double y, double sign = 1) {
    Row row;
    row(0) = 1;
    for (int j = 0; j < P; ++j) row(1 + j) = data.x[i + j * data.stride];
    products.noalias() += (sign * row) * row.transpose();
    with_y += sign * y * row;
  }
  void solve(double* slopes, Index problem, Index problems) const {
    const Row theta = products.llt().solve(with_y);
    for (int j = 0; j < P; ++j) slopes[problem + j * problems] = theta(1 + j);
  }
};

template <int N, int P>
void solve_each(const double* x, const double* y, Index problems, bool by_qr, double* slopes) {
  for (Index k = 0; k < problems; ++k) {
    Eigen::Matrix<double, N, P + 1> A;
    A << Eigen::Matrix<double, N, 1>::Ones(), Eigen::Matrix<double, N, P>::Map(x + k * N * P);
    const auto b = Eigen::Matrix<double, N, 1>::Map(y + k * N);
    Eigen::Matrix<double, P + 1, 1> theta;
    if (by_qr) {
      theta = A.colPivHouseholderQr().solve(b);
    } else {
      theta = A.transpose().lazyProduct(A).eval().llt().solve(A.transpose().lazyProduct(b));
    }
    slopes[k] = theta(P);
  }
}

}  // namespace

void small_fits(Index rows, Index cols, const double* x, const double* y, Index problems,
                bool by_qr, double* slopes) {
  if (rows == 5 && cols == 2) solve_each<5, 2>(x, y, problems, by_qr, slopes);
  if (rows == 20 && cols == 3) solve_each<20, 3>(x, y, problems, by_qr, slopes);
  if (rows == 50 && cols == 2) solve_each<50, 2>(x, y, problems, by_qr, slopes);
  if (rows == 50 && cols == 4) solve_each<50, 4>(x, y, problems, by_qr, slopes);
  if (rows == 100 && cols == 8) solve_each<100, 8>(x, y, problems, by_qr, slopes);
}

void group_fits(Data data, Index group_rows, double* slopes) {
  const Index groups = data.rows / group_rows;
#pragma omp parallel for
  for (Index k = 0; k < groups; ++k) {
    RunningEquations<4> equations;
    for (Index i = k * group_rows; i < (k + 1) * group_rows; ++i) equations.add(data, i, data.y[i]);
    equations.solve(slopes, k, groups);
  }
}

void series_fits(Data data, Index series, double* slopes) {
#pragma omp parallel for
  for (Index k = 0; k < series; ++k) {
    RunningEquations<4> equations;
    for (Index i = 0; i < data.rows; ++i) {
      const double y = data.y[i + k * data.rows];
      if (!std::isnan(y)) equations.add(data, i, y);
    }
    equations.solve(slopes, k, series);
  }
}

void rolling_fits(Data data, Index window, double* slopes) {
  constexpr Index run = 1 << 15;
  const Index windows = data.rows - window + 1;
#pragma omp parallel for
  for (Index first = 0; first < windows; first += run) {
    RunningEquations<4> equations;
    for (Index i = first; i < first + window - 1; ++i) equations.add(data, i, data.y[i]);
    for (Index k = first; k < std::min(first + run, windows); ++k) {
      equations.add(data, k + window - 1, data.y[k + window - 1]);
      equations.solve(slopes, k, windows);
      equations.add(data, k, data.y[k], -1);
    }
  }
}

}  // namespace peers
