#include "linreg/linreg.hpp"
#include "support/catch.hpp"
#include "support/reference.hpp"

namespace linreg::test::experiments_tests {

const Vec start = vec({0.5488135039273248, 0.7151893663724195, 0.6027633760716439});

Descent<double> descend(const Mat& A, const Vec& y, double rate) {
  return gradient_descent(A, y, start.head(A.cols()),
                          {.learning_rate = rate, .iterations = 100, .keep_history = true});
}

/// Whether the figures agree to the `decimals` that were published.
bool rounds_to(const Vec& found, std::initializer_list<double> published, int decimals) {
  return (found - vec(published)).cwiseAbs().maxCoeff() <= 0.51 * std::pow(10, -decimals);
}

/// These depend only on means and covariances, which the bundled data shares with the original.
void check_peak_demand(const Mat& data) {
  const Mat X = data.leftCols(2);
  const Vec y = data.col(2);
  const Mat A = add_bias(X.col(0));
  CHECK(relative_error(loss(A, y, start.head(2)), 144.05159786255672) < 1e-13);
  CHECK(rounds_to(gradient(A, y, start.head(2)), {16.0079445, 459.96770081}, 8));
  const auto one = descend(A, y, 1e-4);
  CHECK(rounds_to(one.theta_history.row(0), {0.54721271, 0.6691926}, 8));
  CHECK(rounds_to(one.theta, {0.52732144, 0.09027749}, 8));
  CHECK(relative_error(one.loss_history(99), 0.09087253295782578) < 1e-12);
  const auto two = descend(add_bias(X), y, 1e-4);
  CHECK(rounds_to(two.theta, {0.52593585, 0.06715361, 0.57583208}, 8));
  CHECK(relative_error(two.loss_history(99), 0.10300473270580186) < 1e-12);

  const StandardScaler scaler(X);
  CHECK(rounds_to(scaler.mean(), {25.617, 1.131}, 12));
  CHECK(rounds_to(scaler.scale(), {8.864843399632, 0.360671595777}, 12));
  const Mat Z = add_bias(scaler.transform(X));
  const auto scaled = descend(Z, y, 0.1);
  CHECK(rounds_to(scaled.theta, {2.861813561851, 0.704242862393, 0.040978171114}, 12));
  CHECK(relative_error(scaled.loss_history(99), 0.08591601385802586) < 1e-12);
  const Vec theta = normal_equation(Z, y);
  CHECK(rounds_to(theta, {2.861875, 0.704299060807, 0.040920106599}, 12));
  CHECK(rounds_to(parameters(fit(X, y)), {0.698323234096, 0.07944856204, 0.113455306927}, 12));
  const Eigen::RowVector2d tomorrow(40, 3.3);
  CHECK(rounds_to(predict(add_bias(scaler.transform(tomorrow)), theta), {4.250668228541}, 12));
  const auto line = fit(X.col(0), y);
  CHECK(rounds_to(parameters(line), {0.804543330758, 0.080311186682}, 12));
  CHECK(rounds_to(line.predict(vec({8, 45})),
                  {0.804543330758 + 8 * 0.080311186682, 0.804543330758 + 45 * 0.080311186682}, 10));

  // The tutorial's three mistakes.
  const StandardScaler pooled(X.reshaped());
  CHECK(rounds_to(vec({pooled.mean()(0), pooled.scale()(0)}), {13.374, 13.756773431659038}, 12));
  const Mat P = add_bias(pooled.transform(X.reshaped()).reshaped(80, 2));
  const Vec pooled_theta = normal_equation(P, y);
  CHECK(rounds_to(pooled_theta, {3.27821958, 1.09295587, 1.56077895}, 8));
  const auto slow = descend(P, y, 1e-4);
  CHECK(rounds_to(slow.theta, {0.5706561, 0.7361843, 0.58334256}, 8));
  CHECK(relative_error(slow.loss_history(99), 2.437467533944245) < 1e-12);
  CHECK(rounds_to(
      predict(add_bias(StandardScaler(tomorrow).transform(tomorrow.transpose()).transpose()),
              pooled_theta),
      {2.81}, 2));
}

TEST_CASE("the bundled data gives the published figures") {
  check_peak_demand(read_table(project_file("data/data.txt")).matrix());
}

TEST_CASE("the original data gives the published figures", "[reference]") {
  const Mat data = reference_table("peak-demand/data.txt").matrix();
  check_peak_demand(data);
  CHECK(rounds_to(predict(add_bias(data.col(0)), start.head(2)).head(5),
                  {27.89765487, 26.67468106, 24.09284744, 19.56569876, 14.8883603}, 8));
}

TEST_CASE("polynomials of the original data have the exact residual sums", "[reference]") {
  const Mat data = reference_table("peak-demand/data1.txt").matrix();
  const Vec x = data.col(0);
  const Vec y = data.col(1);
  CHECK(rounds_to(fit_polynomial(x, y, 1).coefficients(), {0.660056428803, 0.116574100369}, 12));
  CHECK(rounds_to(fit_polynomial(x, y, 2).coefficients(),
                  {-2.382613083846, 0.396394371642, -0.005618075417}, 12));
  for (const auto& [degree, sum] : {std::pair{2, 15.95925575095561},
                                    {10, 13.409205802022402},
                                    {30, 10.059781140069209},
                                    {50, 5.561611734754003},
                                    {73, 2.4103860455263724},
                                    {79, 0.0},
                                    {193, 0.0}}) {
    CAPTURE(degree);
    CHECK(relative_error((fit_polynomial(x, y, degree).predict(x) - y).squaredNorm(), sum) < 1e-9);
  }
}

}  // namespace linreg::test::experiments_tests
