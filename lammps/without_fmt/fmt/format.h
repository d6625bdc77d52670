// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// Debian leaves out the copy of fmt that LAMMPS's headers include. They need only these names, for
// templates that the styles do not use.

#include <cstring>
#include <string>

// NOLINTBEGIN(readability-identifier-naming): they are fmt's.
namespace fmt {

struct string_view {};
struct format_args {};

template <class... Arguments, class Format>
format_args make_args_checked(Format const& format, Arguments const&... arguments);

}  // namespace fmt
// NOLINTEND(readability-identifier-naming)
