// The textbook's steps, as a user would write them in Eigen.
#include <Eigen/Core>

#include "native_peers.hpp"

namespace peers {
namespace {

template <class Result>
double last_of(const Result& result) {
  __asm__ volatile("" : : "r"(result.data()) : "memory");  // so that all of it is computed
  return result(result.rows() - 1, result.cols() - 1);
}

template <int order, class Scalar>
double take_step(Step step, const StepData<Scalar>& data) {
  using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, order>;
  using Column = Eigen::VectorX<Scalar>;
  using Row = Eigen::RowVectorX<Scalar>;
  const auto X = Matrix::Map(data.x, data.rows, data.cols);
  const auto y = Column::Map(data.y, data.rows);
  const auto theta = Column::Map(data.theta, data.cols);
  const auto m = static_cast<Scalar>(data.rows);
  switch (step) {
    case Step::dot:
      return Column::Map(data.u, X.size() / 2).dot(Column::Map(data.v, X.size() / 2));
    case Step::predict:
      return last_of(Column(X * theta));
    case Step::loss:
      return (X * theta - y).squaredNorm() / (2 * m);
    case Step::gradient:
      return last_of(Column(X.transpose() * (X * theta - y) / m));
    case Step::learn_scale: {
      const Row centre = X.colwise().mean();
      return last_of(Row(((X.rowwise() - centre).colwise().squaredNorm() / m).cwiseSqrt()));
    }
    case Step::scale:
      return last_of(Matrix((X.rowwise() - Row::Map(data.mean, data.cols)).array().rowwise() /
                            Row::Map(data.sd, data.cols).array()));
    case Step::add_bias: {
      Matrix result(data.rows, data.cols + 1);
      result << Column::Ones(data.rows), X;
      return last_of(result);
    }
    case Step::quadratic:
      break;
  }
  const auto pair = Matrix::Map(data.pair, data.rows, 2);
  Eigen::MatrixX<Scalar> result(data.rows, 5);
  result << pair, pair.col(0).cwiseAbs2(), pair.col(0).cwiseProduct(pair.col(1)),
      pair.col(1).cwiseAbs2();
  return last_of(result);
}

template <class Scalar>
double in_its_order(Step step, const StepData<Scalar>& data) {
  return data.by_rows ? take_step<Eigen::RowMajor>(step, data)
                      : take_step<Eigen::ColMajor>(step, data);
}

}  // namespace

double eigen_step(Step step, const StepData<double>& data) { return in_its_order(step, data); }
double eigen_step(Step step, const StepData<float>& data) { return in_its_order(step, data); }

}  // namespace peers
