// The project's own files.
#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "data.hpp"

namespace linreg::test {

inline std::filesystem::path project_file(const std::string& name) {
  return std::filesystem::path(LINREG_SOURCE_DIR) / name;
}

inline std::string text_of(const std::filesystem::path& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

inline Vec numbers_in(std::istream&& words) {
  std::vector<double> values;
  for (double value = 0; words >> value;) values.push_back(value);
  return Eigen::Map<Vec>(values.data(), std::ssize(values));
}

/// What R or Python found, by the scripts in tests/expected/.
inline Vec expected(const std::string& key) {
  for (const char* name : {"tests/expected/from_r.txt", "tests/expected/from_python.txt"}) {
    std::ifstream in(project_file(name));
    for (std::string line; std::getline(in, line);) {
      if (line.starts_with(key + " "))
        return numbers_in(std::istringstream(line.substr(key.size())));
    }
  }
  throw Error("no expected value for " + key);
}

/// From lines of a key, a tab and numbers, with NA as NaN.
inline std::map<std::string, Vec> keyed_numbers(const std::string& name) {
  std::map<std::string, Vec> found;
  std::ifstream in(project_file(name));
  for (std::string key, rest; std::getline(in, key, '\t') && std::getline(in, rest);) {
    std::istringstream words(rest);
    std::vector<double> values;
    for (std::string word; words >> word;)
      values.push_back(word.starts_with('N') ? nan : numbers_in(std::istringstream(word))(0));
    found[key] = Eigen::Map<Vec>(values.data(), std::ssize(values));
  }
  return found;
}

}  // namespace linreg::test
