#include "linreg/io/table.hpp"
#include <locale>
#include <nlohmann/json.hpp>
#include "read_every_way.hpp"
#include "support/catch.hpp"
#include "support/load.hpp"
#include "support/reference.hpp"

namespace linreg::test::table_tests {

TEST_CASE("a file as people save it gives the same table as the clean one") {
  const Mat clean = columns({vec({1.5, -2, 3504}), vec({3, 0.5, 1234.25})});
  for (const char* text :
       {"a,b\n1.5,3\n-2,0.5\n3504,1234.25\n", "a;b\r\n1,5;3\r\n-2;0,5\r\n3504;1.234,25",
        "a\tb\r1.5\t+3\r-2\t.5\r3504.\t1234.25\r",
        "  a    b\n  1.5  3 # note\n -2 \t0.5\n 3504 1234.25 \n",
        "a b\n1,5 3\n-2 0,5\n3504 1234,25\n",
        "\xEF\xBB\xBF\"a\",\"b\"\n\"1.5\",\"3\"\n\xE2\x88\x92"
        "2,5e-1\n3504,\"1,234.25\"\n",
        "# made by hand\n\n A , B ,\n1.5, 3,\n,,\n\n-2, 0.5,\n# more\n3504, 1234.25,\n,,\n",
        "Peak demand of 2020\nsep=;\na;b;;\n1,5;3;;\n-2;0,5;;\n3 504;1234,25;;\n",
        "My own title here\na b\n1.5 3\n-2 0.5\n3504 1234.25\n",
        "Report,,\nname,a,b\nNew York,1.5,3\n\"x, \"\"y\"\"\nz\",-2,0.5\n5\" pipe,3504,1234.25\n",
        "a|b\n1.5|3\n-2|0.5\n3504|1234.25\n"}) {
    CAPTURE(text);
    CHECK(table_of(text).matrix({"a", " B"}) == clean);
  }
  CHECK(table_of("1.5 3\n-2 0.5\n3504 1234.25").matrix({0, 1}) == clean);
  CHECK(table_of("Title\n1.5,3\n-2,0.5\n3504,1234.25").matrix() == clean);
  CHECK(table_of("\xEF\xBB\xBF"
                 "1,2\n3,4")
            .matrix() == columns({vec({1, 3}), vec({2, 4})}));
  CHECK(table_of("Title\nload\n1\n2\n").column("load") == vec({1, 2}));
  CHECK(table_of("a;b\n1,234;0,5\n").column("a")(0) == 1.234);
}

TEST_CASE("numbers keep their digits in any locale") {
  struct Comma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
  };
  const std::locale before = std::locale::global({std::locale::classic(), new Comma});
  const Vec values = table_of("0.000000000000000012345\n2.5\n").column(0);
  std::locale::global(before);
  CHECK(values == vec({1.2345e-17, 2.5}));
}

TEST_CASE("text and gaps do no harm until they are asked for as numbers") {
  for (const char* text : {"1,,3\n4,5,6\n", "1,2x,3\n4,5,6\n", "1,NA,3\n4,5,6\n"}) {
    const Table table = table_of(text);
    CHECK(table.column(2) == vec({3, 6}));
    check_throws([&] { table.column(1); }, {"line 1, column 1"});
  }
  const Table ragged = table_of("x,y\n1,2,3\n4,5,6\n");
  check_throws([&] { ragged.column("x"); }, {"line 2, column 2", "3 values"});
  check_throws([] { table_of("a b c\n1 2 3\n4 5\n6 7 8\n").column("a"); }, {"line 3", "2 values"});
  check_throws([] { table_of("a,b\n\"x\ny\",2\n#c\nz,inf\n").column("b"); },
               {"line 5, column 1 (\"b\")", "\"inf\" is not a number"});
  check_throws([] { table_of("a,a\n1,2\n").column("a"); }, {"2 columns are named"});
  check_throws([] { table_of("a,b\n1,2\n").column("c"); }, {"\"c\"", "\"a\", \"b\""});
  const Categories towns = table_of("town,n\nRome,1\nOslo,2\nRome,3\n").categories("town");
  CHECK(towns.levels == std::vector<std::string>{"Oslo", "Rome"});
  CHECK(towns.codes == vec({1, 0, 1}));
  CHECK(table_of("town,n\nRome,1\n\"Rome \",2\nOslo,3\n").categories("town").codes ==
        vec({1, 1, 0}));
  check_throws([] { table_of("town,n\nRome,1\nNA,2\n").categories("town"); },
               {"line 3", "missing"});
  check_throws([] { table_of("a,b\n1,2\n--3,4\n").column("a"); }, {"line 3", "not a number"});
}

TEST_CASE("rows that lack a column in use can be dropped, and are counted") {
  const Table table =
      table_of("a,b,c\n1,2,\n?,3,4\n#N/A,1,1\n5,***,6\n7,-9.99,8\n9,10,x\n", {.missing = {-9.99}});
  check_throws([&] { table.column("a"); }, {"line 3", "missing", "drop_missing"});
  const Table kept = table.drop_missing({"a", "b"});
  CHECK(kept.dropped_rows() == 4);
  CHECK(kept.column("b") == vec({2, 10}));
  CHECK(kept.line(1) == 7);
  CHECK(table_of("a,b\n1,2\nM,3\n4,5\n", {.missing_texts = {"M"}}).drop_missing().rows() == 2);
}

TEST_CASE("an ambiguous file names the place, the cause and the option that settles it") {
  const char* const thousands = "a;b\n1,234;1\n2,500;2\n";
  check_throws([&] { table_of(thousands).column("a"); },
               {"line 2, column 0", "1234", "1.234", "decimal"});
  CHECK(table_of(thousands, {.decimal = '.'}).column("a") == vec({1234, 2500}));
  CHECK(table_of(thousands, {.decimal = ','}).column("a") == vec({1.234, 2.5}));
  check_throws([] { table_of("a;b\n1.234;0,5\n").column("a"); }, {"decimal"});
  check_throws([] { table_of("a;b\n987;1\n1.234;2\n").column("a"); }, {"line 3", "decimal"});
  CHECK(table_of("a;b\n0.987;1\n1.234;2\n").column("a") == vec({0.987, 1.234}));

  const char* const totals = "name,n\nx,1\ny,2\nTotal,3\n";
  check_throws([&] { table_of(totals); }, {"line 4, column 0", "totals_row"});
  check_throws([] { table_of("a,b\n1,2\n2,3\n3,4\n4,5\n10,14\n"); }, {"line 6", "totals_row"});
  CHECK(table_of(totals, {.totals_row = true}).rows() == 2);
  CHECK(table_of(totals, {.totals_row = false}).rows() == 3);

  const char* const units = "t,load\ndegC,GW\n1,2\n3,4\n";
  check_throws([&] { table_of(units); }, {"line 2, column 1", "units", "skip_rows"});
  CHECK(table_of(units, {.skip_rows = 1}).rows() == 2);

  const char* const years = "country,2019,2020\nx,1.5,2\n";
  check_throws([&] { table_of(years); }, {"line 1", "header"});
  CHECK(table_of(years, {.header = true}).column("2019")(0) == 1.5);
  check_throws([] { table_of("load\n1,5\n2,25\n"); }, {"line 2", "separator"});
  check_throws([] { table_of("load\n1 234\n2 345\n"); }, {"line 2", "separator"});
  CHECK(table_of("load\n1,5\n2,25\n", {.separator = ';'}).column(0) == vec({1.5, 2.25}));
}

TEST_CASE("totals and means are noticed above notes, among the rows, and by their numbers") {
  const std::string rows = "name,x,y\na,1,2\nb,2,4\nc,3,7\nd,4,8\ne,5,9\n";
  for (const char* end : {"Total,15,30\n\nSource: ONS,,\n", "Total,15,30\nMean,3,6\n",
                          "Average,3,6\n", ",15,6\n", "Total revenue,15,\n", "All,15,6.0\n"}) {
    CAPTURE(end);
    check_throws([&] { table_of(rows + end); }, {"line 7", "totals_row"});
    CHECK(table_of(rows + end, {.totals_row = true}).drop_missing({"x"}).column("x") == ramp(5, 1));
  }
  std::string subtotals = rows + "Subtotal,15,30\n";
  for (int i = 0; i < 20; ++i) subtotals += "f,1,1\n";
  check_throws([&] { table_of(subtotals); }, {"line 7", "totals_row"});
  CHECK(table_of(subtotals, {.totals_row = true}).rows() == 25);
  CHECK(table_of(rows + "Average,1,9\nTotal Recall,2,2\n").rows() == 7);
  CHECK(table_of("grade,height\nAverage,160\nGood,180\nAverage,170\n").rows() == 3);

  check_throws([&] { table_of(rows + "(5 rows)\n").column("x"); },
               {"line 7", "skip_last_rows to 1"});
  CHECK(table_of(rows + "(5 rows)\n", {.skip_last_rows = 1}).column("x") == ramp(5, 1));
}

TEST_CASE("numbers that name the columns never pass for a row") {
  for (const char* text :
       {"Country,2000,2005,2010\nA,1.5,2.5,3.5\nB,2.5,3.1,4\n", "id,2019\nA,1.5\nB,2.5\n",
        "Country,2020,2019\nA,15,2500000\nB,900000,3\n",
        "sample,400,410.5,420\na,0.1,0.2,0.3\nb,0.2,0.3,0.5\n", "0,1,2\n5,2,3\n7,4,9\n",
        ",0\n4,1\n", "0,1\n5.0,2.5\n7.2,4.4\n"}) {
    CAPTURE(text);
    check_throws([&] { table_of(text); }, {"line 1", "header"});
  }
  CHECK(table_of(",0\n0,1.5\n1,2.5\n").column("0") == vec({1.5, 2.5}));
  for (const char* text :
       {"0,1\n1,3\n2,5\n", "1999,2000\n2000,2001\n2001,2003\n", "2104,3\n1600,3\n2400,4\n"})
    CHECK(table_of(text).rows() == 3);
}

TEST_CASE("a line that starts with # is a comment, unless it could be a row") {
  for (const char* text :
       {"id,x\n#1,1\n#2,2\nA3,3\n", "id,x\n1,1\n####,2\n3,3\n", "id;x\n1;1\n#WERT!;2\n3;3"}) {
    CAPTURE(text);
    check_throws([&] { table_of(text); }, {"column 0", "comments"});
    CHECK(table_of(text, {.comments = false}).column("x") == ramp(3, 1));
    CHECK(table_of(text, {.comments = true}).rows() < 3);
  }
  CHECK(table_of("a,x\n1,1\n#5,7\n# b,8\n#note\n2,2\n").column("x") == ramp(2, 1));
  for (const char* text :
       {"# made by NumPy\n# n x\n7 1\n8 2\n", "#,x\n7,1\n8,2\n", "#n\tx\n7\t1\n8\t2\n"})
    CHECK(table_of(text).column("x") == ramp(2, 1));
}

TEST_CASE("one odd row does not decide the form of a file") {
  const Table remark = table_of("site,x,y,\nA,1,2,\nB,2,4,\nD,,,broken\nE,3,9,\n");
  CHECK(remark.drop_missing({"x"}).column("x") == ramp(3, 1));
  for (const char* text :
       {"x y\n1 2\n2 4\n3 7\nNA NA\n", "x;y\n1,0;2,5\n2,0;4,1\n3,0;7,2\nQuelle: DWD, 2020\n"})
    CHECK(table_of(text).drop_missing({"y"}).column("x") == ramp(3, 1));
}

TEST_CASE("R's header, which has no name for the row labels, lines up with its columns") {
  for (const char* text :
       {"\"x\" \"y\"\n\"1\" 1 5\n\"2\" 2 6\n", "\"x\"\t\"y\"\n\"Ford\"\t1\t5\n\"Fiat\"\t2\t6\n",
        "\"x\"\n\"1\" 1\n\"2\" 2\n"}) {
    CAPTURE(text);
    CHECK(table_of(text).names()[0].empty());
    CHECK(table_of(text).column("x") == ramp(2, 1));
  }
  check_throws([] { table_of("city,t\nRome,21,5\nOslo,3,2\n").column("t"); },
               {"line 2", "3 values"});
}

TEST_CASE("new rows get the codes of the training rows' categories") {
  const Categories trained = table_of("c,y\nred,1\nblue,2\ngreen,4\n").categories("c");
  CHECK(table_of("c,y\nred,0\ngreen,0\n").codes("c", trained.levels) == vec({2, 1}));
  check_throws([&] { table_of("c,y\nred,0\npink,0\n").codes("c", trained.levels); },
               {"line 3", "pink"});
}

TEST_CASE("dates are days since 1970, in any order that the file settles") {
  for (const char* text :
       {"2017-01-02\n2017-03-31", "20170102\n20170331", "2/1/2017\n31/3/2017",
        "01/02/2017\n03/31/2017", "02.01.2017\n31.03.2017", "2-Jan-2017\n\"March 31, 2017\"",
        "2017-01-02T00:00:00Z\n2017/03/31 12:00 AM"}) {
    CAPTURE(text);
    CHECK(table_of(std::string("day\n") + text).dates("day") == vec({17168, 17256}));
  }
  CHECK(table_of("t,v\n1970-01-02 18:00,1\n").dates("t")(0) == 1.75);
  check_throws([] { table_of("d\n1/2/2017\n").dates("d"); }, {"line 2, column 0", "date_order"});
  CHECK(table_of("d\n1/2/2017\n", {.date_order = DateOrder::month_first}).dates("d")(0) == 17168);
  check_throws([] { table_of("d\n13/2/2017\n2/13/2017\n").dates("d"); },
               {"line 3", "other way round"});
  check_throws([] { table_of("d\n2017-02-30\n").dates("d"); }, {"not a date"});
}

TEST_CASE("chunks and threads give the rows of the whole, wherever the cuts fall") {
  std::string text = "n,note\r\n";
  constexpr Index count = 60'000;
  for (Index i = 0; i < count; ++i)
    text += detail::concat(i, ",\"", i % 3 == 0 ? "1,2\n3,4\n5,6\n7,8" : "plain", "\"\r\n");
  CHECK(table_of(text).column("n") == ramp(count));
  std::istringstream in(text + "Total,x");
  TableReader reader(in, {.totals_row = true});
  Index seen = 0;
  while (const auto chunk = reader.next(777)) {
    REQUIRE(chunk->column("n") == ramp(chunk->rows(), static_cast<double>(seen)));
    if (chunk->rows() > 0) REQUIRE(chunk->line(0) == 2 + seen + 3 * ((seen + 2) / 3));
    seen += chunk->rows();
  }
  CHECK(seen == count);
}

TEST_CASE("chunks find the totals, notes and doubtful comments that the whole does") {
  std::string text = "name,n\n";
  for (Index i = 0; i < 20'000; ++i)
    text += i % 999 == 500 ? "Subtotal,7\n#a note, 2, 3\nx,2\n" : "x,2\n";
  const auto sum_in_chunks = [](const std::string& file, const TableOptions& options) {
    std::istringstream in(file);
    TableReader reader(in, options);
    double sum = 0;
    while (const auto chunk = reader.next(53)) sum += chunk->column("n").sum();
    return sum;
  };
  const std::string ended = text + "All,40000\nMean,2\nSource: none\n";
  CHECK(sum_in_chunks(ended, {.totals_row = true, .skip_last_rows = 1}) == 40'000);
  check_throws([&] { sum_in_chunks(ended, {}); }, {"line 502", "totals_row"});
  check_throws([&] { sum_in_chunks(text + "#x,2\nx,2\n", {.totals_row = true}); }, {"comments"});
}

TEST_CASE("what is no table is refused with its cause") {
  check_throws([] { read_table("no/such/file.csv"); }, {"no/such/file.csv", "no such file"});
  check_throws([] { read_table("."); }, {"folder"});
  check_throws([] { table_of("# only this\n\n"); }, {"empty"});
  check_throws([] { table_of(std::string("a\0,\0b\0", 6)); }, {"UTF-8"});
  check_throws([] { table_of("a,b\n1,2\n3,\"x\n4,5\n"); }, {"line 3", "quote"});
  check_throws([] { table_of(std::string(detail::most_line_bytes + 9, 'x')); },
               {"line 1", "limit"});
  std::string late;
  for (int i = 0; i < 40'000; ++i) late += "1,2\n";
  late.append(detail::most_line_bytes, 'x') += ",3\n4,5\n";
  check_throws([&] { table_of(late); }, {"line 40001", "limit"});
  std::string wide;
  for (Index j = 0; j <= detail::most_table_columns; ++j) wide += "1,";
  check_throws([&] { table_of(wide, {.separator = ','}); }, {"limit of 1000000 columns"});
}

TEST_CASE("the fuzzer's corpus is read or refused, and nothing worse") {
  for (const auto& entry : std::filesystem::directory_iterator(project_file("tests/io/corpus"))) {
    CAPTURE(entry.path());
    CHECK(read_every_way(text_of(entry.path())));
  }
}

TEST_CASE("every reference table opens with no options", "[reference]") {
  struct Known {
    const char* file;
    Index rows, columns, column;
    double last;
  };
  for (const Known& known : {Known{"tables/airquality.csv", 153, 7, 3, 11.5},
                             {"tables/auto-mpg.data", 398, 9, 4, 2720},
                             {"tables/co2_mm_mlo.txt", 752, 8, 3, 411.28},
                             {"tables/diabetes.tsv", 442, 11, 8, 4.5951},
                             {"tables/mcycle.csv", 133, 3, 2, 10.7},
                             {"tables/winequality-red.csv", 1599, 12, 7, 0.99549},
                             {"demand/elecdaily.csv", 365, 4, 1, 186.370181072},
                             {"demand/temp_demand.csv", 1826, 3, 2, 1.937984}}) {
    const Table table = reference_table(known.file);
    CAPTURE(known.file);
    REQUIRE(table.rows() == known.rows);
    CHECK(table.columns() == known.columns);
    CHECK(table.column(known.column)(known.rows - 1) == known.last);
  }
  CHECK(reference_table("tables/auto-mpg.data").text(8)[0] == "chevrolet chevelle malibu");
  CHECK(reference_table("demand/temp_demand.csv").dates("date") == ramp(1826, 15706));
}

TEST_CASE("quoted fields read as csv-spectrum says", "[reference]") {
  for (const auto& entry :
       std::filesystem::directory_iterator(reference_file("csv-spectrum/csvs"))) {
    const std::string name = entry.path().stem().string();
    const Table table = read_table(entry.path());
    nlohmann::json rows = nlohmann::json::array();
    for (const std::string& column : table.names()) {
      std::size_t row = 0;
      for (const std::string& cell : table.text(column)) rows[row++][column] = cell;
    }
    CAPTURE(name);
    CHECK(rows.dump() == nlohmann::json::parse(
                             std::ifstream(reference_file("csv-spectrum/json/" + name + ".json")))
                             .dump());
  }
}

TEST_CASE("lines about the source above a table are not its header") {
  const char* const text =
      "\"Source\",\"Survey\",\n\n\"Updated\",\"2020-01-31\",\n\n\"Place\",\"1990\",\"1991\",\n"
      "\"A\",\"1.5\",\"2.5\",\n\"B\",\"3\",\"4\",\n\"C\",\"5\",\"6\",\n";
  check_throws([&] { table_of(text); }, {"line 5", "header"});
  CHECK(table_of(text, {.header = true}).column("1991") == vec({2.5, 4, 6}));
}

TEST_CASE("a stream that is set to throw at its end is read like any other") {
  std::istringstream in("a,b\n1,2\n");
  in.exceptions(std::ios::failbit | std::ios::badbit | std::ios::eofbit);
  CHECK(read_table(in).column("b") == vec({2}));
}

}  // namespace linreg::test::table_tests
