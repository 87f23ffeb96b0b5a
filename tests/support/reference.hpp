// Other people's data, which is not part of the project. Tests that need it carry the tag
// [reference], and CTest reports them as skipped unless LINREG_REFERENCE_DATA names its folder.
#pragma once

#include <filesystem>

namespace linreg::test {

inline std::filesystem::path reference_file(const std::filesystem::path& name) {
  return std::filesystem::path(LINREG_REFERENCE_DATA) / name;
}

}  // namespace linreg::test
