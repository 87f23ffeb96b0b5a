#include "native_peers.hpp"

#include <gsl/gsl_multilarge.h>
#include <omp.h>

#include <Eigen/Dense>
#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCore>
#include <algorithm>
#include <vector>

extern "C" {
void dposv_(const char*, const int*, const int*, double*, const int*, double*, const int*, int*);
void dgels_(const char*, const int*, const int*, const int*, double*, const int*, double*,
            const int*, double*, const int*, int*);
void dgelsd_(const int*, const int*, const int*, double*, const int*, double*, const int*, double*,
             const double*, int*, double*, const int*, int*, int*);
void dsyrk_(const char*, const char*, const int*, const int*, const double*, const double*,
            const int*, const double*, double*, const int*);
void dgemv_(const char*, const int*, const int*, const double*, const double*, const int*,
            const double*, const int*, const double*, double*, const int*);
}

namespace peers {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Output = Eigen::Map<VectorXd>;

constexpr int one = 1;
constexpr double unit = 1;
constexpr double zero = 0;

void with_matrix(Data data, const auto& use) {
  const Eigen::Map<const VectorXd> y(data.y, data.rows);
  const Eigen::OuterStride<> stride(data.stride);
  if (data.by_rows)
    return use(
        Eigen::Map<const RowMatrix, 0, Eigen::OuterStride<>>(data.x, data.rows, data.cols, stride),
        y);
  use(Eigen::Map<const MatrixXd, 0, Eigen::OuterStride<>>(data.x, data.rows, data.cols, stride), y);
}

/// Overwrites both arguments, and leaves the solution at the head of `b`.
void solve_by_qr(MatrixXd& A, VectorXd& b) {
  const auto m = static_cast<int>(A.rows());
  const auto n = static_cast<int>(A.cols());
  int info = 0;
  int size = -1;
  double best = 0;
  dgels_("N", &m, &n, &one, A.data(), &m, b.data(), &m, &best, &size, &info);
  size = static_cast<int>(best);
  VectorXd work(size);
  dgels_("N", &m, &n, &one, A.data(), &m, b.data(), &m, work.data(), &size, &info);
}

}  // namespace

// Both normal equations take the quickest way to an intercept: raw products, corrected by the sums.
void eigen_normal_equation(Data data, double* slopes) {
  with_matrix(data, [&](const auto& X, const auto& y) {
    const auto n = static_cast<double>(data.rows);
    const VectorXd sums = data.by_rows ? VectorXd(X.transpose() * VectorXd::Ones(data.rows))
                                       : VectorXd(X.colwise().sum().transpose());
    MatrixXd gram = -sums * sums.transpose() / n;
    if (data.cols <= 4 && !data.by_rows) {
      gram.triangularView<Eigen::Lower>() += X.transpose().lazyProduct(X);
    } else if (data.cols < 16) {
      gram.noalias() += X.transpose() * X;
    } else {
      gram.selfadjointView<Eigen::Lower>().rankUpdate(X.transpose());
    }
    Output(slopes, data.cols) =
        Eigen::LLT<Eigen::Ref<MatrixXd>>(gram).solve(X.transpose() * y - sums * y.mean());
  });
}

// What a good programmer would write: X is read once, a block at a time, and each thread has a sum.
void eigen_blocked(Data data, double* slopes) {
  with_matrix(data, [&](const auto& X, const auto& y) {
    const Index p = data.cols;
    const Index block = std::min<Index>(data.rows, p <= 10 ? 512 : 256);
    MatrixXd gram = MatrixXd::Zero(p + 2, p + 2);
#pragma omp parallel if (data.rows * (p + 2) * (p + 10) > 300'000)
    {
      MatrixXd sum = MatrixXd::Zero(p + 2, p + 2);
      MatrixXd panel = MatrixXd::Ones(block, p + 2);
#pragma omp for schedule(static) nowait
      for (Index first = 0; first < data.rows; first += block) {
        auto z = panel.topRows(std::min(block, data.rows - first));
        z.middleCols(1, p) = X.middleRows(first, z.rows());
        z.col(p + 1) = y.segment(first, z.rows());
        if (p > 10) {
          sum.selfadjointView<Eigen::Lower>().rankUpdate(z.transpose());
          continue;
        }
        for (Index j = 0; j <= p; ++j) {
          for (Index i = j; i <= p + 1; ++i) sum(i, j) += z.col(i).dot(z.col(j));
        }
      }
#pragma omp critical
      gram += sum;
    }
    const VectorXd with_y = gram.row(p + 1).head(p + 1);
    Output(slopes, p) = gram.topLeftCorner(p + 1, p + 1).ldlt().solve(with_y).tail(p);
  });
}

void blas_normal_equation(Data data, double* slopes) {
  const auto n = static_cast<int>(data.rows);
  const auto p = static_cast<int>(data.cols);
  const auto stride = static_cast<int>(data.stride);
  const char* const how = data.by_rows ? "N" : "T";
  static VectorXd ones;
  if (ones.size() < n) ones.setOnes(n);
  MatrixXd gram(p, p);
  VectorXd sums(p);
  dsyrk_("L", how, &p, &n, &unit, data.x, &stride, &zero, gram.data(), &p);
  dgemv_(how, data.by_rows ? &p : &n, data.by_rows ? &n : &p, &unit, data.x, &stride, data.y, &one,
         &zero, slopes, &one);
  dgemv_(how, data.by_rows ? &p : &n, data.by_rows ? &n : &p, &unit, data.x, &stride, ones.data(),
         &one, &zero, sums.data(), &one);
  gram.selfadjointView<Eigen::Lower>().rankUpdate(sums, -1.0 / n);
  Output(slopes, p) -= sums * Eigen::Map<const VectorXd>(data.y, n).mean();
  int info = 0;
  dposv_("L", &p, &one, gram.data(), &p, slopes, &p, &info);
}

void lapack_qr(Data data, double* slopes) {
  with_matrix(data, [&](const auto& X, VectorXd y) {
    MatrixXd A(data.rows, data.cols + 1);
    A << VectorXd::Ones(data.rows), X;
    solve_by_qr(A, y);
    Output(slopes, data.cols) = y.segment(1, data.cols);
  });
}

void lapack_qr_of_design(Data data, double* theta) {
  with_matrix(data, [&](MatrixXd A, VectorXd y) {
    solve_by_qr(A, y);
    Output(theta, data.cols) = y.head(data.cols);
  });
}

void lapack_svd(Data data, double* slopes) {
  with_matrix(data, [&](MatrixXd A, const auto& y) {
    A.rowwise() -= A.colwise().mean().eval();
    const auto m = static_cast<int>(data.rows);
    const auto n = static_cast<int>(data.cols);
    const int longer = std::max(m, n);
    VectorXd b = VectorXd::Zero(longer);
    b.head(m) = y.array() - y.mean();
    VectorXd values(m);
    const double cut_off = 1e-12;
    int rank = 0;
    int info = 0;
    int size = -1;
    int integers = 0;
    double best = 0;
    dgelsd_(&m, &n, &one, A.data(), &m, b.data(), &longer, values.data(), &cut_off, &rank, &best,
            &size, &integers, &info);
    size = static_cast<int>(best);
    VectorXd work(size);
    Eigen::VectorXi integer_work(integers);
    dgelsd_(&m, &n, &one, A.data(), &m, b.data(), &longer, values.data(), &cut_off, &rank,
            work.data(), &size, integer_work.data(), &info);
    Output(slopes, n) = b.head(n);
  });
}

void gsl_streamed(Data data, Index chunk, double* slopes) {
  const auto width = static_cast<std::size_t>(data.cols + 1);
  gsl_multilarge_linear_workspace* const space =
      gsl_multilarge_linear_alloc(gsl_multilarge_linear_normal, width);
  RowMatrix A(chunk, width);
  VectorXd b(chunk);
  with_matrix(data, [&](const auto& X, const auto& y) {
    for (Index first = 0; first < data.rows; first += chunk) {
      A << VectorXd::Ones(chunk), X.middleRows(first, chunk);
      b = y.segment(first, chunk);
      gsl_matrix_view rows =
          gsl_matrix_view_array(A.data(), static_cast<std::size_t>(chunk), width);
      gsl_vector_view targets = gsl_vector_view_array(b.data(), static_cast<std::size_t>(chunk));
      gsl_multilarge_linear_accumulate(&rows.matrix, &targets.vector, space);
    }
  });
  VectorXd theta(width);
  gsl_vector_view solution = gsl_vector_view_array(theta.data(), width);
  double residual = 0;
  double norm = 0;
  gsl_multilarge_linear_solve(0, &solution.vector, &residual, &norm, space);
  gsl_multilarge_linear_free(space);
  Output(slopes, data.cols) = theta.tail(data.cols);
}

void eigen_qr(Data data, double* theta) {
  with_matrix(data, [&](const MatrixXd& A, const VectorXd& y) {
    Output(theta, data.cols) = A.colPivHouseholderQr().solve(y);
  });
}

void eigen_descent(Data data, double rate, int iterations, double* theta) {
  with_matrix(data, [&](const auto& A, const auto& y) {
    Output parameters(theta, data.cols);
    parameters.setZero();
    VectorXd residual(data.rows);
    for (int k = 0; k < iterations; ++k) {
      residual = -y;
      residual.noalias() += A * parameters;
      parameters.noalias() -= rate / static_cast<double>(data.rows) * (A.transpose() * residual);
    }
  });
}

void eigen_sparse_normal_equation(Sparse x, const double* y, double* slopes) {
  const Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor>> A(
      x.rows, x.cols, x.starts[x.rows], x.starts, x.indices, x.values);
  const Eigen::Map<const VectorXd> b(y, x.rows);
  const VectorXd sums = A.transpose() * VectorXd::Ones(x.rows);
  MatrixXd gram = A.transpose() * A;
  gram.noalias() -= sums * (sums.transpose() / static_cast<double>(x.rows));
  Output(slopes, x.cols) = gram.llt().solve(A.transpose() * b - sums * b.mean());
}

void eigen_lscg(Sparse x, const double* y, double tolerance, double* slopes) {
  const auto solve = [&]<class Matrix>(const Matrix*) {
    const Eigen::Map<const Matrix> A(x.rows, x.cols, x.starts[x.by_rows ? x.rows : x.cols],
                                     x.starts, x.indices, x.values);
    Eigen::LeastSquaresConjugateGradient<Matrix> solver(A);
    Output(slopes, x.cols) =
        solver.setTolerance(tolerance).solve(Eigen::Map<const VectorXd>(y, x.rows));
  };
  if (x.by_rows) return solve(static_cast<Eigen::SparseMatrix<double, Eigen::RowMajor>*>(nullptr));
  solve(static_cast<Eigen::SparseMatrix<double>*>(nullptr));
}

double read_once(const double* data, Index count) {
  double sum = 0;
#pragma omp parallel reduction(+ : sum) if (count > 50'000)
  {
    // Several streams at once, and one element of each cache line.
    const Index quarter = count / omp_get_num_threads() / 4;
    const double* const own = data + 4 * quarter * omp_get_thread_num();
    for (Index i = 0; i < quarter; i += 8)
      sum += (own[i] + own[i + quarter]) + (own[i + 2 * quarter] + own[i + 3 * quarter]);
  }
  return sum;
}

void fill_once(double* data, Index count) {
#pragma omp parallel
  {
    const Index share = count / omp_get_num_threads();
    std::fill_n(data + share * omp_get_thread_num(), share, 1.0);
  }
}

double multiply_adds(double count) {
  using Packet = Eigen::internal::packet_traits<double>::type;
  constexpr int chains = 12;
  double sum = 0;
#pragma omp parallel reduction(+ : sum) if (count > 3e5)
  {
    const auto steps = static_cast<Index>(count / omp_get_num_threads() / chains /
                                          int{Eigen::internal::packet_traits<double>::size});
    const Packet small = Eigen::internal::pset1<Packet>(1 / count);
    Packet values[chains];
    for (int k = 0; k < chains; ++k) values[k] = Eigen::internal::pset1<Packet>(k);
    for (Index step = 0; step < steps; ++step) {
      for (Packet& value : values) value = Eigen::internal::pmadd(value, small, value);
    }
    for (const Packet& value : values) sum += Eigen::internal::predux(value);
  }
  return sum;
}

}  // namespace peers
