// The exceptions that linreg throws. A call that throws leaves its objects as they were.
#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <stdexcept>
#include <string>
#include <string_view>

namespace linreg {

/// The base of every linreg exception.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument or a file that cannot be used. The message names it, and the place or the sizes.
class InvalidInput : public Error {
 public:
  using Error::Error;
};

/// An iterative solver diverged, or ran out of iterations that the caller had not limited.
class NotConverged : public Error {
 public:
  using Error::Error;
};

namespace detail {

/// A number as text, whatever the locale: to `digits` significant digits, or exactly if that is 0.
inline std::string number_text(double value, int digits = 0) {
  std::array<char, 32> text{};
  char* const first = text.data();
  char* const last = first + text.size();
  return {first, digits == 0
                     ? std::to_chars(first, last, value).ptr
                     : std::to_chars(first, last, value, std::chars_format::general, digits).ptr};
}

/// A user's text with nothing in it that would break a line, or that a terminal would act on.
inline std::string printable(std::string text) {
  for (char& c : text) c = static_cast<unsigned char>(c) < ' ' || c == '\x7F' ? ' ' : c;
  return text;
}

inline void append(std::string& text, std::string_view part) { text += part; }
void append(std::string& text, std::integral auto part) { text += std::to_string(part); }
void append(std::string& text, std::floating_point auto part) {
  text += number_text(static_cast<double>(part));
}

/// Strings and numbers, joined.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

/// Throws `Exception`, out of line, so that a check costs its caller one branch.
template <class Exception = InvalidInput, class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) {
  throw Exception(concat(parts...));
}

}  // namespace detail
}  // namespace linreg
