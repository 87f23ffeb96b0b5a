// The textbook's steps beside the plain Eigen expression that a user would write.
#include <linreg/linreg.hpp>

#include "peers.hpp"

namespace bench {
namespace {

template <class Matrix>
std::vector<std::string> race_steps(Index rows, Index cols, const std::string& label) {
  using Scalar = typename Matrix::Scalar;
  using Column = linreg::Vector<Scalar>;
  using Row = linreg::RowVector<Scalar>;
  const Problem problem(rows, cols);
  const Matrix X = problem.X.cast<Scalar>();
  const Column y = problem.y.cast<Scalar>();
  const Column theta = Column::Ones(cols);
  const Column u = X.reshaped().head(X.size() / 2);
  const Column v = X.reshaped().tail(X.size() / 2);
  const Matrix pair = X.leftCols(2);
  const linreg::StandardScaler scaler(X);
  const Row mean = scaler.mean().transpose().template cast<Scalar>();
  const Row sd = scaler.scale().transpose().template cast<Scalar>();
  const peers::StepData<Scalar> data{rows,        cols,        Matrix::IsRowMajor, X.data(),
                                     pair.data(), y.data(),    theta.data(),       u.data(),
                                     v.data(),    mean.data(), sd.data()};
  const bool large = X.size() > 1'000'000;
  const Vec source = Vec::Ones(large ? 2 * X.size() : 0);

  std::vector<std::string> cells{label};
  // The floor reads the input once, and fills a fresh result once.
  const auto compare = [&](Index read, Index written, peers::Step step, auto ours) {
    constexpr Index per_double = sizeof(double) / sizeof(Scalar);
    const auto last = [](const auto& result) { return Vec(numbers_of(result).tail(1)); };
    std::vector<Contestant> contestants{native("linreg", ours, last), native("Eigen", [&] {
                                          return peers::eigen_step(step, data);
                                        })};
    if (large) {
      contestants.push_back(native("floor", [&] {
        auto fresh = linreg::detail::allocate<Vec>(written / per_double, 1);
        peers::fill_once(fresh.data(), fresh.size());
        return peers::read_once(source.data(), read / per_double);
      }));
    }
    const auto results = race(contestants);
    if (results[1].difference > (std::same_as<Scalar, float> ? 1e-2 : 1e-9))
      throw linreg::Error("linreg and Eigen disagree on " + label);
    cells.push_back(
        against(results[1].seconds / results[0].seconds, 1) +
        (large ? "; " + against(results[0].seconds / results[2].seconds, 1.3, true) : ""));
  };
  using enum peers::Step;
  compare(X.size(), 0, dot, [&] { return linreg::dot(u, v); });
  compare(X.size(), rows, predict, [&] { return linreg::predict(X, theta); });
  compare(X.size() + rows, 0, loss, [&] { return linreg::loss(X, y, theta); });
  compare(X.size() + rows, 0, gradient, [&] { return linreg::gradient(X, y, theta); });
  compare(X.size(), 0, learn_scale, [&] { return linreg::StandardScaler(X).scale()(cols - 1); });
  compare(X.size(), X.size(), scale, [&] { return scaler.transform(X); });
  compare(X.size(), X.size() + rows, add_bias, [&] { return linreg::add_bias(X); });
  compare(2 * rows, 5 * rows, quadratic, [&] { return linreg::polynomial_features(pair, 2); });
  return cells;
}

}  // namespace

void textbook_section() {
  table("Speed-up over the Eigen expression; and on large data, time over that of moving the bytes",
        {"Data", "`dot`", "`predict`", "`loss`", "`gradient`", "Scaler, learning",
         "Scaler, transform", "`add_bias`", "`polynomial_features`"});
  for (const auto& [rows, cols] : {std::pair<Index, Index>{80, 3}, {3000, 13}, {2'000'000, 11}}) {
    row(race_steps<Mat>(rows, cols, shape(rows, cols)));
    row(race_steps<RowMat>(rows, cols, "by rows"));
    row(race_steps<Eigen::MatrixXf>(rows, cols, "float"));
  }

  duel_table("Gradient descent");
  const Problem problem(1'000'000, 16);
  duel("1,000,000 × 16, 100 iterations", 50,
       {native("linreg",
               [&] {
                 return linreg::gradient_descent(problem.X, problem.y,
                                                 {.learning_rate = 0.1, .iterations = 100})
                     .theta;
               }),
        compiled("Eigen loop", data_of(problem.X, problem.y), [](peers::Data data, double* theta) {
          peers::eigen_descent(data, 0.1, 100, theta);
        })});
}

}  // namespace bench
