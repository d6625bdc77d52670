#pragma once

// The parts of the module that have files of their own.

#include <nanobind/nanobind.h>

namespace plesio::detail::python {

void define_index(nanobind::module_& module);
void define_molecule(nanobind::module_& module);
void define_xla(nanobind::module_& module);

}  // namespace plesio::detail::python
