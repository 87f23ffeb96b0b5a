// The envelope of a saved file: its format, its version and its kind.
#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "linreg/detail/json/values.hpp"

namespace linreg::detail {

/// Raised whenever the meaning of a file changes. Every earlier version stays readable.
inline constexpr Index format_version = 1;

/// Calls `read(kind, content)` on a saved file, and puts its name on any error.
auto read_saved(const std::filesystem::path& path, const auto& read) {
  std::error_code error;
  std::ifstream in(path, std::ios::binary);
  if (!in || std::filesystem::is_directory(path, error))
    fail("cannot open ", path.string(),
         std::filesystem::exists(path, error) ? "" : ": there is no such file");
  try {
    const Json json = Json::parse(in);
    const Node root(json, "");
    if (!json.is_object() || !json.contains("format") || json["format"] != "linreg")
      fail("this is not a file that linreg saved");
    if (root["version"].integer(1) > format_version) {
      fail("this file has format version ", root["version"].integer(),
           ", but this linreg reads up to ", format_version, "; use a newer one");
    }
    return read(root["kind"].text(), root["content"]);
  } catch (const Json::exception& cause) {
    fail(path.string(), ": this is not complete JSON, and may have been cut short: ", cause.what());
  } catch (const InvalidInput& cause) {
    fail(path.string(), ": ", cause.what());
  }
}

template <class... Types>
std::variant<Types...> read_one_of(const std::filesystem::path& path) {
  return read_saved(path, [](const std::string& kind, const Node& content) {
    std::optional<std::variant<Types...>> value;
    std::string wanted;
    const auto attempt = [&]<class Type>(std::in_place_type_t<Type> type) {
      if (kind == Codec<Type>::kind()) value.emplace(type, Codec<Type>::read(content));
      wanted += concat(wanted.empty() ? "" : " or a ", Codec<Type>::kind());
    };
    (attempt(std::in_place_type<Types>), ...);
    if (!value) fail("this file holds a ", kind, ", not a ", wanted);
    return std::move(*value);
  });
}

}  // namespace linreg::detail
