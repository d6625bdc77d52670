#pragma once

// Text for reports and messages.

#include <locale>
#include <sstream>
#include <string>

namespace plesio::support {

/// Joins `parts`, with numbers to ten digits and the same in every locale.
template <class... Parts>
std::string text_of(Parts const&... parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out.precision(10);
  (out << ... << parts);
  return out.str();
}

}  // namespace plesio::support
