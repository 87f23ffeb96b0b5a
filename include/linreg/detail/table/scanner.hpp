// Cuts text into records and fields, by RFC 4180 and with any line end.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "linreg/detail/base/spelling.hpp"
#include "linreg/io/table_options.hpp"

namespace linreg::detail {

inline constexpr Index most_line_bytes = Index{1} << 26;
inline constexpr Index most_table_columns = 1'000'000;

constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }

inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    if (text.starts_with(no_break_space)) text.remove_prefix(no_break_space.size());
    if (text.ends_with(no_break_space)) text.remove_suffix(no_break_space.size());
  }
  return text;
}

/// Whether two texts differ at most in the case of ASCII letters.
inline bool same_letters(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower_case, lower_case);
}

/// How many lines end within `text`. CR LF is one line end.
inline Index count_lines(std::string_view text) {
  Index count = 0;
  for (std::size_t at = text.find('\n'); at != text.npos; at = text.find('\n', at + 1)) ++count;
  for (std::size_t at = text.find('\r'); at != text.npos; at = text.find('\r', at + 1)) {
    count += text.substr(at + 1, 1) == "\n" ? 0 : 1;
  }
  return count;
}

struct Field {
  std::string_view raw;  ///< without its quotes, but with any inner ones still doubled
  bool quoted = false;

  /// With its quotes, so that fields which are written alike have the same text.
  std::string_view written() const {
    return quoted ? std::string_view(raw.data() - 1, raw.size() + 2) : raw;
  }
  static Field of_written(std::string_view text) {
    const bool quoted = text.size() > 1 && text.front() == '"' && text.back() == '"';
    return {quoted ? text.substr(1, text.size() - 2) : text, quoted};
  }
  std::string text() const {
    std::string result;
    for (std::size_t i = 0; i < raw.size(); i += quoted && raw[i] == '"' ? 2U : 1U)
      result += raw[i];
    return result;
  }
};

struct Scanner {
  const char* at;
  const char* end;
  char separator;  ///< a space stands for runs of blanks
  bool comments = true;
  const char* open_quote =
      nullptr;  ///< set where a quote runs over a line end and never closes properly

  bool at_record_end() const { return at == end || is_line_end(*at); }

  void skip_padding() {
    while (at != end && is_blank(*at) && (*at != separator || separator == ' ')) ++at;
  }
  void skip_line() {
    while (!at_record_end()) ++at;
    if (at != end) at += std::string_view(at, end).starts_with("\r\n") ? 2 : 1;
  }

  /// Moves to the next record, past comments and empty lines. False at the end of the text.
  bool find_record() {
    while (at != end) {
      skip_padding();
      if (!at_record_end() && !at_comment()) return true;
      skip_line();
    }
    return false;
  }

  /// Moves past the separator after a field. False if the record has ended instead.
  bool next_field() {
    if (separator == ' ') {
      skip_padding();
      if (!at_record_end() && !at_comment()) return true;
    } else if (!at_record_end()) {
      ++at;
      return true;
    }
    skip_line();
    return false;
  }

  bool at_field_end() const {
    return at_record_end() || *at == separator || (separator == ' ' && *at == '\t');
  }

  Field field() {
    skip_padding();
    const char* const start = at;
    if (at != end && *at == '"') {
      const char* close = std::find(at + 1, end, '"');
      while (end - close > 1 && close[1] == '"') close = std::find(close + 2, end, '"');
      const bool one_line = std::none_of(start, close, is_line_end);
      if (close != end) {
        at = close + 1;
        if (separator != ' ') skip_padding();
        if (at_field_end()) return {{start + 1, close}, true};
      }
      // A stray quote within a line is just text, but one that swallows lines would lose rows.
      if (close == end || !one_line) {
        open_quote = start;
        at = end;
        return {};
      }
      at = start;
    }
    while (!at_field_end()) ++at;
    return {trimmed({start, at})};
  }

  /// The fields of the record at hand; one more than the limit at most.
  std::vector<Field> record() {
    std::vector<Field> fields;
    do {
      const Field next = field();
      if (std::ssize(fields) <= most_table_columns) fields.push_back(next);
    } while (next_field());
    return fields;
  }

 private:
  /// Spreadsheets write errors such as #N/A into cells, and such a row is no comment.
  bool at_comment() const {
    if (*at != '#' || !comments) return false;
    const std::string_view rest(at, end);
    return std::ranges::none_of(
        std::initializer_list<std::string_view>{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!",
                                                "#NAME?", "#NULL!"},
        [&](std::string_view error) { return rest.starts_with(error); });
  }
};

}  // namespace linreg::detail
