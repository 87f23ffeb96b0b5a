#include "linreg/detail/math/order_statistics.hpp"
#include "linreg/detail/math/sort.hpp"

#include "support/catch.hpp"
#include "support/files.hpp"

namespace linreg::test::order_statistics_tests {

using namespace detail;

TEST_CASE("a weighted quantile is that of the values repeated by their weights") {
  Random random(8);
  for (const Index count : {1, 2, 5, 100, 5000, 30'001}) {
    const Vec values =
        count == 5000 ? Vec(random.normal(count).array().round()) : random.normal(count);
    Vec weights = random.uniforms(count, 0, 4).array().floor();
    weights(0) = count == 30'001 ? 20'000 : 2;
    std::vector<double> repeated;
    for (Index i = 0; i < count; ++i)
      repeated.insert(repeated.end(), static_cast<std::size_t>(weights(i)), values(i));
    std::sort(repeated.begin(), repeated.end());
    const double median =
        repeated[(repeated.size() - 1) / 2] / 2 + repeated[repeated.size() / 2] / 2;
    CHECK(weighted_quantile(count, values, weights, 0.5) == median);
    CHECK(weighted_quantile(count, values, weights, 0.0123457) ==
          repeated[static_cast<std::size_t>(0.0123457 * weights.sum())]);
  }
}

TEST_CASE("sorting by distribution sorts, whatever the spread") {
  Random random(1);
  for (const Index count : {0, 1, 25, 5000, 70'000}) {
    const Vec normal = random.normal(count);
    for (const Vec& column :
         {normal, Vec(normal.array().round()), Vec((150 * normal).array().exp()),
          Vec(3e307 * normal), Vec(1e-320 * normal)}) {
      std::vector<double> values(column.begin(), column.end());
      std::vector<double> expected = values;
      std::ranges::sort(expected);
      detail::sort_numbers(values);
      CHECK(values == expected);
    }
  }
}

}  // namespace linreg::test::order_statistics_tests
