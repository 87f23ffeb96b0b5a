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
#include "linreg/detail/platform/files.hpp"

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
