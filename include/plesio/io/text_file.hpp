#pragma once

#include <string>
#include <string_view>

namespace plesio::io {

/// Writes a file that appears whole or not at all, like every other that Plesio writes. Throws
/// `Error`, naming the file and the cause, if it cannot be written.
void write_text(std::string const& path, std::string_view text);

/// Throws the `Error` that writing any file to `path` would for want of a folder or a permission,
/// so that a program can ask before its work. It changes nothing.
void check_writable(std::string const& path);

}  // namespace plesio::io
