// The peers that are C++ or C, and the machine's own limits. They live in a shared library that is
// compiled with -O3 -march=native, behind raw pointers, so that none of it mixes with linreg's -O2.
#pragma once

#include <cstddef>

#define PEER __attribute__((visibility("default")))

namespace peers {

using Index = std::ptrdiff_t;

struct Data {
  const double* x;
  Index rows;
  Index cols;
  bool by_rows;
  Index stride;  ///< between columns, or rows
  const double* y;
};

/// Each writes `cols` slopes, and fits an intercept too.
PEER void eigen_normal_equation(Data data, double* slopes);
PEER void eigen_blocked(Data data, double* slopes);
PEER void blas_normal_equation(Data data, double* slopes);
PEER void lapack_qr(Data data, double* slopes);
PEER void lapack_svd(Data data, double* slopes);
PEER void gsl_streamed(Data data, Index chunk, double* slopes);

/// These write the intercept first, if there is one, and take X as the whole design.
PEER void eigen_qr(Data data, double* theta);
PEER void lapack_qr_of_design(Data data, double* theta);
PEER void eigen_descent(Data data, double rate, int iterations, double* theta);

/// The last slope of each of some problems that lie one after another, in a few fixed sizes.
PEER void small_fits(Index rows, Index cols, const double* x, const double* y, Index problems,
                     bool by_qr, double* slopes);
/// These take 4 columns, stored by columns, and write a column for each slope.
PEER void group_fits(Data data, Index group_rows, double* slopes);
PEER void series_fits(Data data, Index series, double* slopes);
PEER void rolling_fits(Data data, Index window, double* slopes);

enum class Step { dot, predict, loss, gradient, learn_scale, scale, add_bias, quadratic };

/// What the textbook's steps work on. `pair` is the first two columns of x, stored as x is.
template <class Scalar>
struct StepData {
  Index rows;
  Index cols;
  bool by_rows;
  const Scalar *x, *pair, *y, *theta, *u, *v, *mean, *sd;
};
/// One step as a plain Eigen expression. Returns the last number of its result.
PEER double eigen_step(Step step, const StepData<double>& data);
PEER double eigen_step(Step step, const StepData<float>& data);

struct Sparse {
  Index rows;
  Index cols;
  const int* starts;
  const int* indices;
  const double* values;
  bool by_rows;
};
/// It takes X by rows, and fits an intercept too.
PEER void eigen_sparse_normal_equation(Sparse x, const double* y, double* slopes);
PEER void eigen_lscg(Sparse x, const double* y, double tolerance, double* slopes);

/// Reads `count` doubles once, on all cores.
PEER double read_once(const double* data, Index count);
/// Writes `count` doubles once, on all cores.
PEER void fill_once(double* data, Index count);
/// Does this many multiply-adds in registers, on all cores.
PEER double multiply_adds(double count);

}  // namespace peers
