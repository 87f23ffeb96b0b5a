// A program for Windows usually includes its header first, with all its macros.
#include <windows.h>

#include "linreg/formula.hpp"
#include "linreg/io/json.hpp"

int main() {
  const auto table = linreg::Table().with("x", {1, 2, 3}).with("y", {3, 5, 7});
  const char far* const formula = "y ~ x";
  return linreg::fit(table, formula).coefficient("x") == 2 ? 0 : 1;
}
