// Other people's data, which is not part of the project. Tests that need it carry the tag
// [reference], and CTest reports them as skipped unless LINREG_REFERENCE_DATA names its folder.
#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "files.hpp"
#include "linreg/io/table.hpp"

namespace linreg::test {

inline std::filesystem::path reference_file(const std::string& name) {
  return std::filesystem::path(LINREG_REFERENCE_DATA) / name;
}
inline Table reference_table(const std::string& name) { return read_table(reference_file(name)); }

/// One of NIST's linear sets, with its certified results.
struct NistSet {
  Mat X;
  Vec y;
  Vec estimates;
  Vec standard_errors;
  double residual_sd = 0;
  double r_squared = 0;
  bool intercept = false;

  explicit NistSet(const std::filesystem::path& path) {
    const Mat data = read_table(path, {.skip_lines = 60}).matrix();
    y = data.col(0);
    X = data.rightCols(data.cols() - 1);
    std::ifstream in(path);
    std::string line;
    std::vector<double> certified;
    for (int number = 1; number < 60 && std::getline(in, line); ++number) {
      std::istringstream words(line);
      std::string first;
      if (number < 30 || !(words >> first)) continue;
      if (first == "R-Squared") words >> r_squared;
      if (first == "Standard" && line.find_first_of("0123456789") != std::string::npos)
        words >> first >> residual_sd;
      if (first[0] != 'B') continue;
      intercept = intercept || first == "B0";
      for (double value = 0; words >> value;) certified.push_back(value);
    }
    const Eigen::Map<Mat> pairs(certified.data(), 2, std::ssize(certified) / 2);
    estimates = pairs.row(0);
    standard_errors = pairs.row(1);
  }

  bool is_polynomial() const { return estimates.size() > X.cols() + 1; }
};

inline const std::vector<std::string> nist_names{"Norris",   "Pontius",  "NoInt1",   "NoInt2",
                                                 "Filip",    "Longley",  "Wampler1", "Wampler2",
                                                 "Wampler3", "Wampler4", "Wampler5"};

}  // namespace linreg::test
