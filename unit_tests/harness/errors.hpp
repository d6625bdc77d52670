#pragma once

#include <gtest/gtest.h>

#include <string>

#include <plesio/error.hpp>

namespace plesio::test {

inline testing::AssertionResult contains(std::string const& text, std::string const& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << text << "\" lacks \"" << part << '"';
}

/// Whether `call` throws an `Exception` whose message has `cause` in it.
template <class Exception = InvalidInput, class Call>
testing::AssertionResult refuses(Call const& call, std::string const& cause) {
  try {
    static_cast<void>(call());
  } catch (Exception const& error) {
    return contains(error.what(), cause);
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace plesio::test
