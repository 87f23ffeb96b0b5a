#include <iostream>
#include <linreg/io/table.hpp>
#include <linreg/solvers/fit.hpp>

int main(int /*argc*/, char** argv) {
  const linreg::Table table = linreg::read_table(argv[1]);
  std::cout << linreg::fit(table.matrix({0, 1}), table.column(2)).predict({40, 3.3}) << " GW\n";
}
