#pragma once

// Puts what kernels have found wrong in the words of the Python package. Each throws
// `InvalidInput`.

#include <string>

#include "base/message.hpp"
#include "kernels.hpp"
#include "rules/check_input.hpp"

namespace plesio::detail::python {

/// Why `Box` refuses the cell of a system.
inline std::string fault_of_cell(Stream const& stream, Cells const& cells, int system) {
  Triple<Vector> vectors{};
  Triple<bool> periodic = cells.periodic;
  for (int a = 0; a < 3; ++a) {
    for (int k = 0; k < 3 && cells.vectors.given(); ++k) {
      vectors[a][k] =
          stream.read(cells.vectors, system * cells.stride + a * cells.vectors.row_stride +
                                         k * cells.vectors.column_stride);
    }
    if (cells.flags == nullptr) continue;
    periodic[a] =
        stream.read(cells.flags + system * cells.flag_strides[0] + a * cells.flag_strides[1]) != 0;
  }
  try {
    Box const box(vectors[0], vectors[1], vectors[2], periodic);
    return message("the periodic box is nearly singular: its volume is ", box.volume());
  } catch (InvalidInput const& error) {
    return error.what();
  }
}

inline std::string cause_of(rules::FoundError const& error) {
  if (error.found.error != rules::InputError::type) return error.what();
  return message("the type of particle ", error.found.index, " is outside 0 to ", max_types - 1);
}

[[noreturn]] inline void throw_findings(Stream const& stream, Structures const& given,
                                        Findings const& findings) {
  if (findings.bad_system == 0) {
    int const system = INT_MAX - findings.bad_cell;
    throw InvalidInput(message(given.system.given() ? message("system ", system, ": ") : "",
                               fault_of_cell(stream, given.cells, system)));
  }
  int const i = INT_MAX - findings.bad_system;
  std::int64_t const system = stream.read(given.system, i * given.system.row_stride);
  std::string const start = message("particle ", i, " is in system ", system);
  if (system < 0) throw InvalidInput(message(start, ", but systems count from 0"));
  if (system >= given.systems) {
    throw InvalidInput(message(start, ", but the last system is ", given.systems - 1));
  }
  throw InvalidInput(message(start, ", after a particle of a later one: sort them by system"));
}

/// Names the system of the particle that `error` is about.
[[noreturn]] inline void throw_in_system(Stream const& stream, Structures const& given,
                                         BatchArrays const& batch, rules::FoundError const& error) {
  if (error.found.error == rules::InputError::box) {
    throw InvalidInput(message("system ", error.found.index,
                               ": the box is too small or too skewed for the cutoff: check the "
                               "cutoff and its unit"));
  }
  if (!given.system.given()) throw InvalidInput(cause_of(error));
  int const system = stream.read(batch.system_of + error.found.index);
  throw InvalidInput(message("system ", system, ", which starts at particle ",
                             stream.read(batch.starts + system), ": ", cause_of(error)));
}

}  // namespace plesio::detail::python
