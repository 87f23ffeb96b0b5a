// A folder that lasts as long as a test.
#pragma once

#include <filesystem>
#include <random>

#include "linreg/detail/base/text.hpp"

namespace linreg::test {

struct ScratchFolder {
  std::filesystem::path path =
      std::filesystem::temp_directory_path() / detail::concat("linreg-", std::random_device()());
  ScratchFolder() { std::filesystem::create_directory(path); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path); }
};

}  // namespace linreg::test
