// What saving a file safely needs of the operating system, beyond <filesystem>.
#pragma once

#include <cerrno>
#include <filesystem>

#include "linreg/detail/platform/compiler.hpp"

#if defined(LINREG_POSIX)
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace linreg::detail {

#if defined(LINREG_POSIX)
inline bool may_write(const std::filesystem::path& path) { return access(path.c_str(), W_OK) == 0; }

/// False if this user may not give the file away.
inline bool copy_owner(const std::filesystem::path& from, const std::filesystem::path& to) {
  struct stat status = {};
  return stat(from.c_str(), &status) == 0 && chown(to.c_str(), status.st_uid, status.st_gid) == 0;
}

/// For a file or a folder. False, with `errno` set, if it failed.
inline bool flush_to_disk(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  const bool flushed = fsync(file) == 0 || errno == EINVAL;  // which says that there is no disk
  return close(file) == 0 && flushed;
}
#else
inline bool may_write(const std::filesystem::path&) { return true; }
inline bool copy_owner(const std::filesystem::path&, const std::filesystem::path&) { return true; }
inline bool flush_to_disk(const std::filesystem::path&) { return true; }
#endif

}  // namespace linreg::detail
