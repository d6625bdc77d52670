#include <plesio/detail/input/positions.hpp>
#include <plesio/error.hpp>
#include <plesio/limits.hpp>

#include "base/message.hpp"

namespace plesio::detail {

bool check_position_extents(std::uint64_t rows, std::uint64_t columns) {
  if (rows > 0 && columns != 2 && columns != 3) {
    throw InvalidInput(
        message("positions have ", columns, " columns, but need 3, or 2 in a plane"));
  }
  if (rows > max_particles) {
    throw InvalidInput(message("positions have ", rows, " rows, but one list holds at most ",
                               max_particles, " particles"));
  }
  return columns == 2;
}

Positions first_positions(Positions positions, int size) {
  if (size < 0 || size > positions.size) {
    throw InvalidInput(message("there are ", size, " particles, but the positions have ",
                               positions.size, " rows"));
  }
  positions.size = size;
  return positions;
}

}  // namespace plesio::detail
