// Every public function on shapes that nothing was tuned for, to show where one falls out of line.
#include "../tests/support/every_call.hpp"
#include "peers.hpp"

namespace bench {
namespace {

using Times = std::vector<std::pair<std::string, double>>;

template <class Matrix>
Times survey(Index rows, Index cols) {
  Times times;
  const auto time = [&](const char* name, const auto& work) {
    times.emplace_back(name, native("", work, [](const auto&) { return Vec(); }).turn().seconds);
  };
  linreg::test::EveryCall<Matrix>(rows, cols).all(time, scratch_folder() / "model.json");
  return times;
}

}  // namespace

void survey_section() {
  std::vector<std::string> headings{"Work"};
  std::vector<Times> columns;
  for (const auto& [rows, cols] : {std::pair<Index, Index>{150, 3}, {300'007, 11}, {5003, 59}}) {
    headings.insert(headings.end(), {shape(rows, cols), "by rows", "float"});
    columns.push_back(survey<Mat>(rows, cols));
#if !defined(__clang_analyzer__)  // clang-tidy would take minutes to check the same code again
    columns.push_back(survey<RowMat>(rows, cols));
    columns.push_back(survey<Eigen::MatrixXf>(rows, cols));
#endif
  }
  table("Every function, in one turn each", headings);
  for (std::size_t k = 0; k < columns[0].size(); ++k) {
    std::vector<std::string> cells{columns[0][k].first};
    for (const Times& times : columns) cells.push_back(duration(times[k].second));
    row(cells);
  }
}

}  // namespace bench
