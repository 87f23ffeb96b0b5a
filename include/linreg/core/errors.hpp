// The exceptions that linreg throws. A call that throws leaves its objects as they were.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <stdexcept>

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

/// More columns than a direct fit, or its caller, allows. `fit_iterative` takes more.
class TooManyColumns : public InvalidInput {
 public:
  using InvalidInput::InvalidInput;
};

/// An iterative solver diverged, or ran out of iterations that the caller had not limited.
class NotConverged : public Error {
 public:
  using Error::Error;
};

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
