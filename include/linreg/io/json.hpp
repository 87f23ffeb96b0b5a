// Saves and loads models, pipelines, scalers and moments as versioned JSON. Needs nlohmann_json.
// What is loaded predicts, and gives intervals, bit for bit as what was saved.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include "linreg/detail/json/models.hpp"
#include "linreg/detail/json/preprocessing.hpp"
#include "linreg/detail/json/replace_file.hpp"

namespace linreg {

/// Any model, `Features`, `Pipeline`, `StandardScaler` or `Moments`.
template <class T>
concept Saveable = requires { detail::Codec<T>::kind(); };

namespace detail {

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

}  // namespace detail

/// If this throws, a file that was at `path` is as it was.
template <Saveable T>
void save(const T& value, const std::filesystem::path& path) {
  const detail::Json json{{"format", "linreg"},
                          {"version", detail::format_version},
                          {"kind", detail::Codec<T>::kind()},
                          {"content", detail::Codec<T>::write(value)}};
  try {
    detail::replace_file(path, json.dump(1) + "\n");
  } catch (const detail::Json::type_error&) {
    detail::fail("cannot save to ", path.string(), ": a name or a label is not UTF-8");
  }
}

/// `T` is the type that was saved, such as `LinearModel<double>`.
template <Saveable T>
T load(const std::filesystem::path& path) {
  return detail::read_saved(path, [](const std::string& kind, const detail::Node& content) {
    if (kind != detail::Codec<T>::kind())
      detail::fail("this file holds a ", kind, ", not a ", detail::Codec<T>::kind());
    return detail::Codec<T>::read(content);
  });
}

/// Whether `load<T>` is the one for this file.
template <Saveable T>
bool holds(const std::filesystem::path& path) {
  return detail::read_saved(path, [](const std::string& kind, const detail::Node&) {
    return kind == detail::Codec<T>::kind();
  });
}

}  // namespace linreg
