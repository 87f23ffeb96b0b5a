// Numbers and names as text, for messages and tables.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>

#include "linreg/detail/platform/compiler.hpp"

namespace linreg::detail {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
/// Whether a byte of UTF-8 is not the first of its character.
constexpr bool is_continuation_byte(char c) { return (c & 0xC0) == 0x80; }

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

/// A string or a number. One type for both lets one function join any message, where a template for
/// each would be compiled again and again.
class TextPart {
 public:
  TextPart(const char* text) : text_(text) {}
  TextPart(std::string_view text) : text_(text) {}
  TextPart(const std::string& text) : text_(text) {}
  TextPart(std::integral auto whole) : kind_(Kind::whole), whole_(static_cast<long long>(whole)) {}
  TextPart(std::floating_point auto real) : kind_(Kind::real), real_(static_cast<double>(real)) {}

  void append_to(std::string& text) const {
    if (kind_ == Kind::text) {
      text += text_;
    } else {
      text += kind_ == Kind::whole ? std::to_string(whole_) : number_text(real_);
    }
  }

 private:
  enum class Kind { text, whole, real };

  Kind kind_ = Kind::text;
  std::string_view text_;
  long long whole_ = 0;
  double real_ = 0;
};

LINREG_NOINLINE inline std::string join(std::initializer_list<TextPart> parts) {
  std::string text;
  for (const TextPart& part : parts) part.append_to(text);
  return text;
}

/// Strings and numbers, joined.
template <class... Parts>
std::string concat(const Parts&... parts) {
  return join({parts...});
}

/// A user's text as a message may quote it: short, and with nothing that a terminal would act on.
inline std::string quoted_cell(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 60);
  while (length > 0 && length < text.size() && is_continuation_byte(text[length])) --length;
  return concat("\"", printable(std::string(text.substr(0, length))),
                length < text.size() ? "...\"" : "\"");
}

}  // namespace linreg::detail
