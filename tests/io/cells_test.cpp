// What a table's cells mean: times, amounts and levels.
#include "linreg/io/table.hpp"
#include "support/catch.hpp"
#include "support/load.hpp"
#include "support/reference.hpp"

namespace linreg::test::cells_tests {

TEST_CASE("times keep their seconds, their offset and their written clock") {
  const Table table = table_of(
      "t,v\n2020-01-01 24:00,1\n2020-01-01T09:00+11:00,2\n2020-01-01 09:30:00 -0530,3\n"
      "2020-01-01 1:30 PM +01,4\n");
  const double midnight = 18262 * 86400.0;
  CHECK(table.seconds("t").array().isApprox(midnight + 3600 * vec({24, -2, 15, 12.5}).array(), 0));
  CHECK(table.clock_seconds("t") == (midnight + 3600 * vec({24, 9, 9.5, 13.5}).array()).matrix());
  CHECK(table.dates("t")(0) == 18263);
  for (const char* time : {"24:30", "25:00", "09:00+1", "09:00+11:", "09:00 CET"})
    check_throws([&] { table_of(std::string("t,v\n2020-01-01 ") + time + ",1").dates(0); },
                 {"not a date"});

  std::string day = "t,v\n";
  for (int k = 0; k < 48; ++k)
    day += detail::concat("2020-01-01 ", k / 2, k % 2 ? ":30" : ":00", ",1\n");
  CHECK((table_of(day).seconds("t").array() - midnight).matrix() == 1800 * ramp(48));
}

TEST_CASE("a year of two digits needs the order of the parts") {
  const char* const text = "d,v\n01/02/15,1\n";
  check_throws([&] { table_of(text).dates("d"); }, {"line 2", "date_order", "first_year"});
  const auto day = [](const char* date) { return table_of(std::string("d\n") + date).dates(0); };
  CHECK(table_of(text, {.date_order = DateOrder::day_first}).dates(0) == day("2015-02-01"));
  CHECK(table_of(text, {.date_order = DateOrder::month_first}).dates(0) == day("2015-01-02"));
  CHECK(table_of(text, {.date_order = DateOrder::year_first}).dates(0) == day("2001-02-15"));
  CHECK(table_of("d,v\n1-Feb-15,1\n", {.date_order = DateOrder::day_first, .first_year = 1900})
            .dates(0) == day("1915-02-01"));
}

TEST_CASE("truth values, money, percentages and tiny numbers are numbers") {
  CHECK(table_of("a,b\nTRUE,1\nfalse,1\n\"$110,000\",1\n-€3.50,1\n5%,1\n1e-400,1\n$-2,1\n0.7 %,1\n")
            .column("a") == vec({1, 0, 110000, -3.5, 0.05, 0, -2, 0.007}));
  CHECK(table_of("a;b\n3,50 €;1\n1.200 €;2,5\n").column("a") == vec({3.5, 1200}));
  check_throws([] { table_of("a;b\n1.200 €;2\n").column("a"); }, {"decimal"});
  for (const char* cell : {"1e400", "$", "%", "$5$", "5%%"})
    check_throws([&] { table_of(std::string("a,b\n1,2\n") + cell + ",3").column(0); },
                 {"not a number"});
  check_throws([] { table_of("a,b\n1,2\nmq,3\n").column("a"); }, {"line 3", "missing_texts"});
}

TEST_CASE("levels are neither lost as missing values nor split by their spelling") {
  using Texts = std::vector<std::string>;
  const Table signs = table_of("s,y\n+,1\n-,2\n+,3\n");
  CHECK(signs.drop_missing().categories("s").levels == Texts{"+", "-"});
  CHECK(table_of("s,y\n-,1\n").codes("s", {"+", "-"}) == vec({1}));
  CHECK(table_of("s,y\na,1\n-,2\n").drop_missing().rows() == 1);

  const char* const regions = "r,y\nEU,1\nNA,2\nAS,3\n";
  check_throws([&] { table_of(regions).categories("r"); }, {"line 3", "not_missing"});
  CHECK(table_of(regions, {.not_missing = {"NA"}}).drop_missing().categories("r").codes ==
        vec({1, 2, 0}));

  const char* const sexes = "s,y\nMale,1\nmale,2\nMale,3\n";
  check_throws([&] { table_of(sexes).categories("s"); },
               {"\"male\"", "\"Male\"", "keep_spellings"});
  CHECK(table_of(sexes, {.keep_spellings = true}).categories("s").codes == vec({0, 1, 0}));

  const char* const numbers = "k,y\n1.0,1\n1,2\n2,3\n12345678901234567,4\n12345678901234568,5\n";
  CHECK(table_of(numbers).categories("k").codes == vec({0, 0, 3, 1, 2}));
  CHECK(table_of(numbers, {.keep_spellings = true}).categories("k").levels.size() == 5);
}

TEST_CASE("names and levels that are not UTF-8 are refused") {
  check_throws(
      [] {
        table_of(
            "a,Gr\xF6\xDF"
            "e\n1,2\n");
      },
      {"line 1, column 1", "UTF-8"});
  const Table table = table_of("town,Größe\nK\xF6ln,2\n");
  CHECK(table.column("Größe") == vec({2}));
  check_throws([&] { table.categories("town"); }, {"line 2, column 0", "UTF-8"});
}

TEST_CASE("a table can be made in memory, extended, and cut to some rows") {
  const std::vector<std::string> towns{"Rome", "NA", "", "Rome"};
  const Table table = Table().with("x", vec({1, 2, 3, detail::not_a_number})).with("town", towns);
  CHECK(table.drop_missing().categories("town").levels == std::vector<std::string>{"NA", "Rome"});
  CHECK(table.take({2, 0, 0}).column("x") == vec({3, 1, 1}));
  CHECK(table.with("x", std::vector<bool>{true, false, true, true}).text("x")[1] == "FALSE");
  check_throws([&] { table.take({1, 3}).take({1}).column("x"); }, {"row 3", "\"x\"", "missing"});
  check_throws([&] { (void)table.take({4}); }, {"no row 4"});
  check_throws([&] { (void)table.with("z", {1, 2}); }, {"\"z\" has 2 rows", "4"});
  check_throws([&] { (void)Table().with("z", {1, detail::infinity}); }, {"infinite at row 1"});
  CHECK(Table().with("t", {"1970-01-02", "1970-01-01 12:00"}).dates("t") == vec({1, 0.5}));

  const Table mixed = table_of("a,b\n1,2\n3,x\n").with("c", {5, 6}).with("a", {7, 8});
  CHECK(mixed.take(std::vector<int>{1}).matrix({"a", "c"}) == Mat{{8, 6}});
  check_throws([&] { mixed.take({1}).column("b"); }, {"line 3"});
}

TEST_CASE("the stand-in for from_chars reads what it would") {
  struct Case {
    std::string_view text;
    Index length;
    double value;  ///< 7 where it must be left alone
  };
  for (const auto& [text, length, expected] :
       std::initializer_list<Case>{{"-12.5e-1,3", 8, -1.25},
                                   {".5", 2, 0.5},
                                   {"5.", 2, 5},
                                   {"1e", 1, 1},
                                   {"1e+-2", 1, 1},
                                   {"2E+3x", 4, 2000},
                                   {"0x10", 1, 0},
                                   {"0e99999999999999", 16, 0},
                                   {"4.9406564584124654e-324", 23, 0x1p-1074},
                                   {"9007199254740993.0000001", 24, 0x1p53 + 2},
                                   {"1e999", 5, 7},
                                   {"1e-99999999999", 14, 7},
                                   {"-.", 0, 7},
                                   {"+1", 0, 7},
                                   {"", 0, 7}}) {
    const std::string cell(text);
    CAPTURE(cell);
    double value = 7;
    const auto found = detail::read_double_by_strtod(text.data(), text.data() + text.size(), value);
    CHECK(found.ptr - text.data() == length);
    CHECK(value == expected);
    CHECK((found.ec == std::errc{}) == (expected != 7));
  }
}

}  // namespace linreg::test::cells_tests
