// How the library throws.
#pragma once

#include <initializer_list>

#include "linreg/core/errors.hpp"
#include "linreg/detail/base/text.hpp"

namespace linreg::detail {

template <class Exception>
[[noreturn, gnu::cold, gnu::noinline]] void throw_joined(std::initializer_list<TextPart> parts) {
  throw Exception(join(parts));
}

/// Throws `Exception`, out of line, so that a check costs its caller one branch.
template <class Exception = InvalidInput, class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) {
  throw_joined<Exception>({parts...});
}

}  // namespace linreg::detail
