// A bar on stderr while a long file is read, if that is a terminal.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <linreg/io/table.hpp>
#include <string>

namespace fit_table {

class ProgressBar {
 public:
  ProgressBar(const std::filesystem::path& file, const linreg::TableReader& reader)
      : reader_(reader) {
    constexpr double long_file = 2e7;
    std::error_code unknown;
    size_ = static_cast<double>(std::filesystem::file_size(file, unknown));
    shown_ = !unknown && size_ > long_file && isatty(STDERR_FILENO) != 0;
  }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  void erase() const {
    if (shown_) std::cerr << "\r\033[K";
  }
  void draw() const {
    constexpr std::size_t width = 40;
    const auto done = static_cast<std::size_t>(
        std::min(1.0, static_cast<double>(reader_.bytes_read()) / size_) * width);
    erase();
    if (shown_)
      std::cerr << "[" << std::string(done, '#') << std::string(width - done, ' ') << "] "
                << 100 * done / width << "%";
  }

 private:
  const linreg::TableReader& reader_;
  double size_;
  bool shown_;
};

}  // namespace fit_table
