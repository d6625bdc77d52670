#pragma once

#include <stdexcept>

namespace plesio {

/// The base of everything that Plesio throws. `what()` is one line that names the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument or a file is wrong, and the same call will fail again.
class InvalidInput : public Error {
 public:
  using Error::Error;
};

}  // namespace plesio
