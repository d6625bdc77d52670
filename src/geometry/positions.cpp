#include <plesio/detail/positions.hpp>
#include <plesio/error.hpp>
#include <plesio/limits.hpp>

#include "base/message.hpp"

namespace plesio::detail {

void check_position_extents(std::uint64_t rows, std::uint64_t columns) {
  if (rows > 0 && columns != 3) {
    throw InvalidInput(message("positions have ", columns, " columns, but need 3: x, y and z"));
  }
  if (rows > max_particles) {
    throw InvalidInput(message("positions have ", rows, " rows, but one list holds at most ",
                               max_particles, " particles"));
  }
}

}  // namespace plesio::detail
