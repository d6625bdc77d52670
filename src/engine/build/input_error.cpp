#include "engine/build/pipeline.hpp"

#include <cmath>

#include "base/message.hpp"
#include "rules/check_input.hpp"

namespace plesio::detail::engine {
namespace {

/// One system's geometry on the host. Throws `InvalidInput` if it is not usable.
geometry::Geometry checked_geometry(Stream const& stream, Systems const& systems, int system,
                                    geometry::Search const& search) {
  int const* const start = systems.starts + system;
  try {
    return geometry::checked_geometry(stream.read(systems.boxes + system),
                                      stream.read(start + 1) - stream.read(start), search);
  } catch (InvalidInput const& error) {
    throw InvalidInput(message("system ", system, ": ", error.what()));
  }
}

}  // namespace

void throw_position_error(Stream const& stream, Positions const& positions,
                          rules::FirstError const& found, std::string const& limit) {
  Vector position{};
  for (int k = 0; k < (positions.is_planar ? 2 : 3); ++k) {
    std::int64_t const n = positions.start_of(found.index) + k * positions.axis_stride;
    position[k] = stream.read(Reals{positions.data, 1, 0, 0, 0, positions.is_double}, n);
  }
  char const* const noun = found.is_query ? "query " : "particle ";
  if (!std::isfinite(position[0]) || !std::isfinite(position[1]) || !std::isfinite(position[2])) {
    throw rules::FoundError(
        found, message("the position of ", noun, found.index, " is NaN or infinite: ", position));
  }
  throw rules::FoundError(
      found, message(noun, found.index, " at ", position, " is too far out to be wrapped ",
                     "into the periodic box exactly: coordinates must stay within ", limit));
}

void throw_build_error(Call const& call, Request const& request, rules::FirstError const& found) {
  bool const is_box = found.error == rules::InputError::box;
  if (!is_box && found.error != rules::InputError::position) rules::throw_input_error(found);
  search::Input const& input = request.input;
  double range = HUGE_VAL;
  for (auto const& planned : request.plan.grids) {
    geometry::Geometry geometry = planned.geometry;
    if (input.systems.given()) {
      int const system =
          is_box ? found.index : call.stream.read(input.systems.system_of + found.index);
      geometry = checked_geometry(call.stream, input.systems, system, planned.search);
    }
    range = min(range, geometry.grid.range);
  }
  if (is_box) rules::throw_input_error(found);
  Columns const& columns = found.is_query ? *input.queries : input.particles;
  throw_position_error(call.stream, columns.positions, found,
                       message(Rough{range / 2}, " of each other"));
}

}  // namespace plesio::detail::engine
