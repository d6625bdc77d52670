#pragma once

#include <string>
#include <string_view>

namespace plesio::io {

/// Writes a file that appears whole or not at all, like every other that Plesio writes. Throws
/// `Error`, naming the file and the cause, if it cannot be written.
void write_text(std::string const& path, std::string_view text);

}  // namespace plesio::io
