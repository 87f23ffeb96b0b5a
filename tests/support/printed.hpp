// Holds what the docs' code prints, to compare it with what they show.
#pragma once

#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>

#include "catch.hpp"

namespace linreg::test {

class Printed {
 public:
  Printed() = default;
  Printed(const Printed&) = delete;
  Printed& operator=(const Printed&) = delete;
  ~Printed() { std::cout.rdbuf(console_); }

  /// Of all since the last check. If it differs, it is left in the folder `printed`.
  void check(const std::string& block, const std::string& shown) {
    const std::string text = text_.str();
    text_.str("");
    if (text != shown) {
      std::filesystem::create_directory("printed");
      std::ofstream("printed/" + block + ".txt") << text;
    }
    std::cout.rdbuf(console_);  // where Catch2 reports
    CAPTURE(block);
    CHECK(text == shown);
    std::cout.rdbuf(&text_);
  }

 private:
  std::stringbuf text_;
  std::streambuf* console_ = std::cout.rdbuf(&text_);
};

}  // namespace linreg::test
