#pragma once

#include <string>

namespace plesio::runner {

/// Text from a file or a command line, as valid UTF-8 that a terminal or a plot only shows. Control
/// characters are spelled as in JSON, such as \u001b.
std::string printable(std::string const& text);

/// Writes one line to standard error.
void tell(std::string const& text);

}  // namespace plesio::runner
