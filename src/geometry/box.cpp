#include <cmath>

#include <plesio/box.hpp>
#include <plesio/detail/input/erased.hpp>
#include <plesio/error.hpp>
#include <plesio/limits.hpp>

#include "base/message.hpp"
#include "geometry/lattice.hpp"

namespace plesio {
namespace {

namespace geometry = detail::geometry;

void check_vector(Box const& box, int axis) {
  Vector const& v = box.vector(axis);
  char const name = "abc"[axis];
  if (!std::isfinite(v[0]) || !std::isfinite(v[1]) || !std::isfinite(v[2])) {
    throw InvalidInput(detail::message("box vector ", name, " is not finite: ", v));
  }
  if (!box.is_periodic(axis)) return;
  double const length = std::hypot(v[0], v[1], v[2]);
  if (length == 0) {
    throw InvalidInput(detail::message("the periodic box is singular: vector ", name,
                                       " is zero; give it a length or make the axis open"));
  }
  if (length < geometry::smallest_length || length > geometry::largest_length) {
    throw InvalidInput(detail::message("box vector ", name, " has length ", length, ", outside ",
                                       geometry::smallest_length, " to ",
                                       geometry::largest_length));
  }
}

}  // namespace

Box::Box(Vector const& a, Vector const& b, Vector const& c, Triple<bool> const& periodic)
    : vectors_{a, b, c}, periodic_(periodic) {
  for (int axis = 0; axis < 3; ++axis) check_vector(*this, axis);
  if (geometry::orthogonality(*this) < geometry::least_orthogonality) {
    throw InvalidInput(detail::message("the periodic box is singular: the periodic ones among ", a,
                                       ", ", b, " and ", c, " are linearly dependent"));
  }
}

Box Box::from_angles(Vector const& lengths, Vector const& degrees, Triple<bool> const& periodic) {
  constexpr double radians_per_degree = 3.141592653589793 / 180;
  Vector cosines{};
  bool are_angles = true;
  for (int a = 0; a < 3; ++a) {
    if (!(lengths[a] >= 0))
      throw InvalidInput(detail::message("the box's lengths must not be negative: ", lengths));
    // A right angle gives exactly 0.
    cosines[a] = std::sin((90 - degrees[a]) * radians_per_degree);
    are_angles = are_angles && degrees[a] > 0 && degrees[a] < 180;
  }
  double const sine = std::cos((90 - degrees[2]) * radians_per_degree);
  double const y = (cosines[0] - cosines[1] * cosines[2]) / sine;
  double const squared_z = 1 - cosines[1] * cosines[1] - y * y;
  if (!are_angles || !(squared_z > 1e-14))
    throw InvalidInput(detail::message("no box has the angles ", degrees, ", in degrees"));
  return {lengths[0] * Vector{1, 0, 0}, lengths[1] * Vector{cosines[2], sine, 0},
          lengths[2] * Vector{cosines[1], y, std::sqrt(squared_z)}, periodic};
}

bool Box::needs_shifts(double cutoff) const {
  return geometry::needs_shifts(shortest_period(geometry::reduced_lattice(*this)), cutoff);
}

bool detail::check_position_extents(std::uint64_t rows, std::uint64_t columns) {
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

detail::Positions detail::first_positions(Positions positions, int size) {
  if (size < 0 || size > positions.size) {
    throw InvalidInput(message("there are ", size, " particles, but the positions have ",
                               positions.size, " rows"));
  }
  positions.size = size;
  return positions;
}

}  // namespace plesio
