// What the example programs share: their arguments, their errors and their way of printing.
#pragma once

#include <CLI/CLI.hpp>
#include <exception>
#include <filesystem>
#include <iostream>
#include <string>

#include "plot.hpp"

namespace example {

/// Parses the arguments and runs `body`. Errors go to stderr, with a non-zero exit status.
int run(CLI::App& app, int argc, char** argv, const auto& body) {
  CLI11_PARSE(app, argc, argv);
  try {
    body();
    if (!std::cout.flush()) throw linreg::Error("the output could not be written");
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << "\n";
    return 1;
  }
}

/// Where a tutorial finds its data and puts its pictures.
struct Folders {
  std::filesystem::path data = LINREG_DATA_DIR;
  std::filesystem::path pictures = "pictures";

  void add_pictures_option(CLI::App& app) {
    app.add_option("--pictures", pictures, "The folder for the pictures")->capture_default_str();
  }
  void add_options(CLI::App& app) {
    app.add_option("folder", data,
                   "The folder of the original data files; by default, the bundled synthetic ones");
    add_pictures_option(app);
  }
  std::filesystem::path announce(const std::string& name) const {
    std::cout << "Data: "
              << (data == LINREG_DATA_DIR ? "the bundled synthetic " + name
                                          : (data / name).string())
              << "\n";
    return data / name;
  }
};

inline std::string text(const Values& values, int digits = 6) {
  std::string result;
  for (const double value : values) result += (result.empty() ? "(" : ", ") + text(value, digits);
  return result + ")";
}

inline void heading(const std::string& title) { std::cout << "\n" << title << "\n"; }

inline void show(const std::string& label, const std::string& value) {
  constexpr std::size_t width = 38;
  std::cout << "  " << label << std::string(label.size() < width ? width - label.size() : 1, ' ')
            << value << "\n";
}

}  // namespace example
