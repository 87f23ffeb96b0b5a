// The examples' numbers and names as text, whatever the locale.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <string>
#include <string_view>

namespace example {

/// To `digits` significant digits.
inline std::string text(double value, int digits = 6) {
  std::array<char, 32> room{};
  return {room.data(),
          std::to_chars(room.data(), &room.back(), value, std::chars_format::general, digits).ptr};
}

/// Likewise, but as in 79,560 and never with an exponent.
inline std::string readable(double value, int digits) {
  const double size = std::abs(value);
  if (!(size > 1e-9 && size < 1e18)) return text(value, digits);
  const int decimals = digits - 1 - static_cast<int>(std::floor(std::log10(size)));
  const double unit = std::pow(10, -decimals);
  std::array<char, 48> room{};
  std::string result(room.data(),
                     std::to_chars(room.data(), &room.back(), std::round(size / unit) * unit,
                                   std::chars_format::fixed, std::max(decimals, 0))
                         .ptr);
  for (std::size_t end = std::min(result.find('.'), result.size()); end > 3; end -= 3)
    result.insert(end - 3, ",");
  return (value < 0 ? "-" : "") + result;
}

/// Strings and numbers, joined. The numbers are exact.
template <class... Parts>
std::string joined(const Parts&... parts) {
  std::string result;
  const auto append = [&]<class Part>(const Part& part) {
    if constexpr (std::is_arithmetic_v<Part>) {
      std::array<char, 32> room{};
      result.append(room.data(), std::to_chars(room.data(), &room.back(), part).ptr);
    } else {
      result += part;
    }
  };
  (append(parts), ...);
  return result;
}

/// A name from a user's file, with nothing in it that a terminal would act on.
inline std::string in_quotes(std::string name) {
  std::ranges::replace_if(name, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return '"' + name + '"';
}

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

}  // namespace example
