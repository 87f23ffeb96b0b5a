// `std::from_chars` for doubles, which libc++ lacks before version 20 and on most Apple systems.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <string>
#include <system_error>

#include "linreg/detail/platform/compiler.hpp"

namespace linreg::detail {

/// Reads no "inf" or "nan". The digits go to `strtod` without their point, which it would take from
/// the locale.
inline std::from_chars_result read_double_by_strtod(
    const char* first, const char* last, double& value,
    std::chars_format format = std::chars_format::general) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const bool negative = first != last && *first == '-';
  const char* const whole = first + (negative ? 1 : 0);
  const char* const point = std::find_if_not(whole, last, is_digit);
  const char* const fraction = point != last && *point == '.' ? point + 1 : point;
  const char* stop = std::find_if_not(fraction, last, is_digit);
  std::string digits(whole, point);
  digits.append(fraction, stop);
  if (digits.empty()) return {first, std::errc::invalid_argument};

  long long exponent = fraction - stop;
  if (format != std::chars_format::fixed && last - stop > 1 && (*stop == 'e' || *stop == 'E')) {
    const char* const power = stop + (stop[1] == '+' || stop[1] == '-' ? 2 : 1);
    unsigned size = std::numeric_limits<unsigned>::max();  // which stays if it is larger still
    const char* const end = std::from_chars(power, last, size).ptr;
    if (end != power) exponent += (stop[1] == '-' ? -1LL : 1LL) * size;
    stop = end != power ? end : stop;
  }
  const bool is_zero = digits.find_first_not_of('0') == digits.npos;
  const double size =
      std::strtod(digits.append("e").append(std::to_string(exponent)).c_str(), nullptr);
  constexpr std::uint64_t infinite = 0x7FF0'0000'0000'0000;
  if (bits_of(size) == infinite || (bits_of(size) == 0 && !is_zero))
    return {stop, std::errc::result_out_of_range};
  value = negative ? -size : size;
  return {stop, std::errc{}};
}

LINREG_INLINE std::from_chars_result read_double(
    const char* first, const char* last, double& value,
    std::chars_format format = std::chars_format::general) {
#if defined(__cpp_lib_to_chars) || \
    (defined(_LIBCPP_VERSION) && _LIBCPP_VERSION >= 200000 && !defined(__APPLE__))
  return std::from_chars(first, last, value, format);
#else
  return read_double_by_strtod(first, last, value, format);
#endif
}

}  // namespace linreg::detail
