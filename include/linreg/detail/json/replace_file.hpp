// Replaces a file so that an error, a crash or a power cut leaves the old one or the new one whole:
// the text goes to a draft beside it, then to the disk, and only then takes its name.
#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <system_error>

#include "linreg/detail/base/fail.hpp"

#if defined(__unix__) || defined(__APPLE__)
#define LINREG_POSIX
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace linreg::detail {

[[noreturn]] inline void fail_with_errno() {
  throw std::system_error(errno, std::generic_category());
}

inline void write_text(const std::filesystem::path& path, const std::string& text) {
  std::ofstream out(path, std::ios::binary);
  out << text;
  out.close();
  if (!out) fail_with_errno();
}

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

/// A rename needs no leave to write to the file itself, so that is checked here.
inline void check_replaceable(const std::filesystem::path& path) {
  using std::filesystem::perms;
  const std::filesystem::file_status status = std::filesystem::status(path);
  if (!is_regular_file(status))
    fail<Error>("cannot save to ", path.string(), ": it is not a regular file");
  constexpr perms writable = perms::owner_write | perms::group_write | perms::others_write;
  if ((status.permissions() & writable) == perms::none || !may_write(path))
    fail<Error>("cannot save to ", path.string(), ": it is read-only");
}

/// The one way to keep an owner whom this user cannot give files to. The draft is the spare copy.
inline void overwrite(const std::filesystem::path& path, const std::string& text,
                      const std::filesystem::path& draft) {
  try {
    write_text(path, text);
    if (!flush_to_disk(path)) fail_with_errno();
  } catch (const std::system_error& error) {
    fail<Error>("cannot save to ", path.string(), ": ", error.code().message(),
                "; the new content is whole in ", draft.string());
  }
}

inline void replace_file(const std::filesystem::path& path, const std::string& text) {
  namespace fs = std::filesystem;
  fs::path draft;
  std::error_code ignored;
  try {
    const fs::path target = fs::weakly_canonical(fs::absolute(path));  // through any link
    const bool replaces = fs::exists(target);
    if (replaces) check_replaceable(path);

    // Its own short name, since the target's may be as long as a name can be.
    std::random_device random;
    draft = target.parent_path() / concat(".linreg-", random(), "-", random(), ".tmp");
    write_text(draft, "");
    const bool keeps_owner = !replaces || copy_owner(target, draft);
    // Before the text goes in, which may be private. Some file systems have no permissions.
    if (replaces) fs::permissions(draft, fs::status(target).permissions(), ignored);
    write_text(draft, text);
    if (!flush_to_disk(draft)) fail_with_errno();

    if (keeps_owner) {
      fs::rename(draft, target);
      flush_to_disk(target.parent_path());  // too late to fail: either file is whole
    } else {
      overwrite(target, text, draft);
      fs::remove(draft, ignored);
    }
  } catch (const std::system_error& error) {
    fs::remove(draft, ignored);
    fail<Error>("cannot save to ", path.string(), ": ", error.code().message());
  }
}

}  // namespace linreg::detail
