#pragma once

// Checks a domain's arguments, and puts into words what all ranks must have alike.

#include <string>
#include <string_view>
#include <vector>

#include <plesio/box.hpp>
#include <plesio/detail/input/erased.hpp>
#include <plesio/mpi/detail/erased.hpp>
#include <plesio/mpi/options.hpp>

namespace plesio::detail::mpi {

/// Throws `InvalidInput` if a field has fewer than so many `rows`, or is there twice.
void check_fields(std::vector<FieldRef> const& fields, std::int64_t rows);

/// The first `rows` of `x`. Throws `InvalidInput` unless it has three columns.
Positions positions_in(FieldRows const& x, int rows);

std::string signature_of(std::vector<FieldRef> const& fields);
std::string signature_of(Box const& box, Vector const& origin);
std::string signature_of(plesio::mpi::DomainOptions const& options);
/// With all its digits.
std::string signature_of(double number);

/// Whether MPI says that it takes pointers to a GPU's `memory`, which is "cuda" or "rocm".
bool mpi_takes(std::string_view memory);

}  // namespace plesio::detail::mpi
