// How the library throws.
#pragma once

#include <initializer_list>
#include <string>

#include "linreg/core/errors.hpp"
#include "linreg/detail/base/text.hpp"
#include "linreg/detail/base/view.hpp"

namespace linreg::detail {

template <class Exception>
[[noreturn]] LINREG_COLD LINREG_NOINLINE void throw_joined(std::initializer_list<TextPart> parts) {
  throw Exception(join(parts));
}

/// Throws `Exception`, out of line, so that a check costs its caller one branch.
template <class Exception = InvalidInput, class... Parts>
[[noreturn]] LINREG_COLD LINREG_NOINLINE void fail(const Parts&... parts) {
  throw_joined<Exception>({parts...});
}

/// An error that names a row, so that whoever chose the rows can give it its first number.
class RowError : public InvalidInput {
 public:
  RowError(const std::string& before, Index row, const std::string& after)
      : InvalidInput(concat(before, "row ", row, after)),
        row_(row),
        before_(before.size()),
        after_(after.size()) {}

  Index row() const { return row_; }
  RowError at_row(Index row) const {
    const std::string text = what();
    return {text.substr(0, before_), row, text.substr(text.size() - after_)};
  }

 private:
  Index row_;
  std::size_t before_;
  std::size_t after_;
};

}  // namespace linreg::detail
