// Saves and loads models, pipelines, scalers and moments as versioned JSON. Needs nlohmann_json.
// What is loaded predicts, and gives intervals, bit for bit as what was saved.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <filesystem>
#include <string>
#include <type_traits>
#include <variant>

#include "linreg/detail/json/curves.hpp"
#include "linreg/detail/json/document.hpp"
#include "linreg/detail/json/formula.hpp"
#include "linreg/detail/json/linear.hpp"
#include "linreg/detail/json/objectives.hpp"
#include "linreg/detail/json/preprocessing.hpp"
#include "linreg/detail/json/replace_file.hpp"

namespace linreg {

/// Any model, `Features`, `Pipeline`, `StandardScaler` or `Moments`.
template <class T>
concept Saveable = requires { detail::Codec<std::remove_cvref_t<T>>::kind(); };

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

/// `T` is the type that was saved, such as `LinearModel<double>` or `decltype(model)`.
template <Saveable T>
std::remove_cvref_t<T> load(const std::filesystem::path& path) {
  return std::get<0>(detail::read_one_of<std::remove_cvref_t<T>>(path));
}

/// Whichever of these types was saved. It reads the file once, so that may be a pipe.
template <Saveable... Types>
std::variant<Types...> load_one_of(const std::filesystem::path& path) {
  return detail::read_one_of<Types...>(path);
}

/// Whether `load<T>` is the one for this file.
template <Saveable T>
bool holds(const std::filesystem::path& path) {
  return detail::read_saved(path, [](const std::string& kind, const detail::Node&) {
    return kind == detail::Codec<std::remove_cvref_t<T>>::kind();
  });
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
