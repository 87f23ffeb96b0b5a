#include <iostream>
#include <linreg/linreg.hpp>

int main() {
  const Eigen::MatrixXd X{{31, 1.2}, {18, 0.9}, {25, 1.5}, {36, 1.1}, {22, 0.7}, {28, 1.8}};
  const Eigen::VectorXd peak{{3.3, 2.2, 2.9, 3.7, 2.5, 3.2}};
  const auto model = linreg::fit(X, peak);
  std::cout << linreg::summarize(model, {"temperature", "population"});
  std::cout << "Tomorrow: " << model.predict({33, 1.4}) << " GW\n";
}
