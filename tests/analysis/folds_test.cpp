#include "linreg/analysis/folds.hpp"
#include "linreg/linreg.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

namespace linreg::test::folds_tests {

TEST_CASE("a seed gives one split everywhere") {
  CHECK(detail::random_bits(0, 0) == 0xE220A8397B1DCDAF);  // SplitMix64's published first output
  CHECK(train_test_split(100, 0.05, {.seed = 7}).test == std::vector<Index>{6, 11, 46, 68, 86});
  CHECK(train_test_split(10, 0.3, {.shuffle = false}).test == std::vector<Index>{7, 8, 9});
}

TEST_CASE("k folds test each row once, and train on the rest") {
  Vec tested = Vec::Zero(23);
  for (const Split& split : k_fold(23, 5, {.seed = 1})) {
    CHECK((split.test.size() == 4 || split.test.size() == 5));
    Vec used = Vec::Zero(23);
    used(split.train).array() += 1;
    used(split.test).array() += 1;
    tested(split.test).array() += 1;
    CHECK(used == Vec::Ones(23));
  }
  CHECK(tested == Vec::Ones(23));
}

TEST_CASE("time-series folds never train on the future") {
  const std::vector<Split> folds = time_series_folds(10, 2, 1);
  CHECK(folds[0].train == std::vector<Index>{0, 1, 2});
  CHECK(folds[0].test == std::vector<Index>{4, 5, 6});
  CHECK(folds[1].train.back() == 5);
  CHECK(folds[1].test.back() == 9);
  check_throws([] { time_series_folds(10, 2, 4); }, {"gap"});
  check_throws([] { k_fold(3, 4); }, {"4 folds"});
  check_throws([] { train_test_split(10, 1); }, {"test_share"});
}

TEST_CASE("folds whose lists would fill the memory are refused at once") {
  check_throws([] { k_fold(40'000, 40'000); }, {"limit"});
  check_throws([] { time_series_folds(40'000, 39'999); }, {"limit"});
}

TEST_CASE("an error within a fold names the caller's row") {
  Vec level = Vec::Zero(20);
  level.head(8).setOnes();
  level(17) = 2;
  const auto by_level = [](const Mat& X, const Vec& y) {
    const Features features(X, {one_hot(0)});
    return Pipeline(features, fit(features.transform(X), y));
  };
  check_throws([&] { cross_validate(level, ramp(20), k_fold(20, 4), by_level); }, {"row 17 has"});
}

}  // namespace linreg::test::folds_tests
