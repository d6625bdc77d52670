#pragma once

#include <optional>
#include <string_view>

#include "io/text.hpp"

namespace plesio::detail::io {

/// The cell that some programs write on the comment line of a plain XYZ frame, if there is one. It
/// refuses numbers that may be a cell, unless the `selection` tells whether they are.
std::optional<Triple<Vector>> cell_in_comment(std::string_view comment, Line const& line,
                                              Selection const& selection);

}  // namespace plesio::detail::io
