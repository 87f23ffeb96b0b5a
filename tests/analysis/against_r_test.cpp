#include "support/against_r.hpp"

#include "support/reference.hpp"

namespace linreg::test::against_r_tests {

TEST_CASE("the statistics agree with R's lm and sandwich", "[reference]") {
  const Mat wine = reference_table("tables/winequality-red.csv").matrix();
  check_against_r("wine", wine.leftCols(11), wine.col(11), true);
  const Mat diabetes = reference_table("tables/diabetes.tsv").matrix();
  check_against_r("diabetes_weighted", diabetes.leftCols(10), diabetes.col(10), true,
                  Vec(diabetes.col(0) / 50));
  const Table air = reference_table("tables/airquality.csv").drop_missing();
  check_against_r("air_origin", air.matrix({"Solar.R", "Wind", "Temp"}), air.column("Ozone"),
                  false);
  const Table cars = reference_table("tables/auto-mpg.data").drop_missing();
  check_against_r("cars", cars.matrix({1, 2, 3, 4, 5, 6}), cars.column(0), true);
}

}  // namespace linreg::test::against_r_tests
