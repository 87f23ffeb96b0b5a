// The library's way into its own public classes. Each keeps what users have no business with in a
// private member called `state_`, has private constructors for it, and makes `Access` its friend.
#pragma once

#include <utility>

namespace linreg::detail {

struct Access {
  template <class Public>
  static auto& state(Public& object) {
    return object.state_;
  }

  template <class Public, class... Arguments>
  static Public make(Arguments&&... arguments) {
    return Public(std::forward<Arguments>(arguments)...);
  }
};

}  // namespace linreg::detail
