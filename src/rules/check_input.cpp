#include "rules/check_input.hpp"

#include <algorithm>
#include <cmath>

#include <plesio/limits.hpp>

#include "base/message.hpp"
#include "geometry/grid.hpp"

namespace plesio::detail::rules {
namespace {

/// A length that may be zero.
void check_part(char const* name, double value) {
  if (value < 0 || !std::isfinite(value)) {
    throw InvalidInput(message(name, " must be finite and not negative, but is ", value));
  }
  if (value > 0) geometry::check_length(name, value);
}

void check_type(Rules const& rules, int type) {
  if (type >= 0 && type < rules.types) return;
  throw InvalidInput(message("a rule names type ", type, ", but Rules::types is ", rules.types,
                             ": set it to one more than the highest type"));
}

template <class Column>
void check_column(char const* name, Column const& column, int size, bool needed) {
  if (needed && !column.given()) {
    throw InvalidInput(message("the rules need Particles::", name, ", which is not set"));
  }
  if (column.given() && column.rows < size) {
    throw InvalidInput(message("Particles::", name, " has ", column.rows,
                               " entries, but there are ", size, " positions, so particle ",
                               column.rows, " has no match"));
  }
}

void check_special(Columns const& columns) {
  auto const& counts = columns.special_counts;
  auto const& partners = columns.special_partners;
  if (!counts.given() || !partners.given()) {
    throw InvalidInput("the rules need Particles::special_counts and special_partners");
  }
  if (counts.rows != partners.rows || counts.rows < columns.owned ||
      (counts.rows > 0 && counts.columns != 3)) {
    throw InvalidInput(message("special_counts is ", counts.rows, " by ", counts.columns,
                               " and special_partners has ", partners.rows, " rows, but both need",
                               " a row for each of ", columns.owned,
                               " owned particles, and the counts 3 columns"));
  }
}

std::string describe(FirstError const& found) {
  char const* const noun = found.is_query ? "query " : "particle ";
  int const i = found.index;
  switch (found.error) {
    case InputError::position:
      return message("the position of ", noun, i,
                     " is NaN, infinite or too far out to be wrapped exactly");
    case InputError::type:
      return message("the type of ", noun, i, " is outside 0 to Rules::types - 1");
    case InputError::active:
      return message("entry ", i, " of Particles::active is the index of no particle");
    case InputError::special:
      return message("the special counts of ", noun, i,
                     " must be cumulative, and fit a row of special_partners");
    case InputError::box:
      return message("the box of system ", i, " is too small or too skewed for the ",
                     "cutoff: ask for shifts, or check the cutoff and its unit");
    case InputError::edges:
      return "write_edges wrote nothing, because a graph had rebuilt the list with more pairs than "
             "the EdgeViews have room for: size them for the list's capacity";
    case InputError::images:
      return message("the nearest of ", noun, i,
                     " reach at least half the box's shortest period, so a pair can "
                     "have two images: ask for shifts");
    case InputError::remote:
      return message(
          "the nearest of ", noun, i,
          " are so far away that millions of periodic images are as near: give a shorter cutoff");
    case InputError::scale:
      return message("the distances to the nearest of ", noun, i, " are outside ",
                     1 / widest_distance, " to ", widest_distance, ": use another unit");
    case InputError::outgrown:
      return message("the size of ", noun, i, " changed during the build");
    default:
      return message("the radius of ", noun, i, " is negative, NaN or infinite");
  }
}

}  // namespace

void check_threads(int threads) {
  if (threads >= 0 || threads == all_cores) return;
  throw InvalidInput(message("threads must not be negative, but is ", threads));
}

void check_options(Options const& options) {
  check_threads(options.threads);
  if (options.capacity < 0) {
    throw InvalidInput(message("capacity must not be negative, but is ", options.capacity));
  }
  if (options.nearest < 0) {
    throw InvalidInput(message("nearest must not be negative, but is ", options.nearest));
  }
  if (options.nearest > 0 && options.half) {
    throw InvalidInput(
        "a particle need not be among the nearest of its own nearest, so such a list cannot be "
        "half");
  }
  if (options.half && options.newton && options.ghost_rows) {
    throw InvalidInput("a half list with newton holds each pair once, so ghosts cannot have rows");
  }
}

void check_rules(Rules const& rules, bool may_lack_cutoff) {
  if (rules.add_radii && !rules.type_cutoffs.empty()) {
    throw InvalidInput("cutoffs come from radii or from types, but the rules ask for both");
  }
  if (rules.combine != Combine::sum && !rules.add_radii) {
    throw InvalidInput("Rules::combine is about radii, so it needs Rules::add_radii");
  }
  if (rules.add_radii || !rules.type_cutoffs.empty()) {
    check_part("cutoff", rules.cutoff);
  } else if (rules.cutoff == no_cutoff) {
    if (!may_lack_cutoff) {
      throw InvalidInput(
          "the cutoff must be positive and finite, unless a Builder is to find Options::nearest");
    }
  } else {
    geometry::check_length("cutoff", rules.cutoff);
  }
  if (rules.types < 0 || rules.types > max_types) {
    throw InvalidInput(message("there are ", rules.types, " types, outside 0 to ", max_types));
  }
  for (auto const& [a, b, cutoff] : rules.type_cutoffs) {
    check_type(rules, a);
    check_type(rules, b);
    check_part("a type cutoff", cutoff);
  }
  for (auto const& pair : rules.excluded_types) {
    for (int const type : pair) check_type(rules, type);
  }
}

void check_symmetry(Rules const& rules, bool half) {
  if (!half || rules.combine != Combine::own) return;
  throw InvalidInput("with Combine::own a pair may be in only one of its rows, so no list is half");
}

void check_radii(Columns const& columns) {
  check_column("radii", columns.radii, columns.positions.size, false);
}

void check_columns(Columns const& columns, Rules const& rules, Options const& options, bool rows) {
  int const size = columns.positions.size;
  if (columns.owned < 0 || columns.owned > size) {
    throw InvalidInput(
        message(columns.owned, " particles are owned, but there are ", size, " positions"));
  }
  if (columns.active.rows > max_particles) {
    throw InvalidInput(message("Particles::active has more than ", max_particles, " entries"));
  }
  bool const special = std::any_of(rules.special.begin(), rules.special.end(),
                                   [](Special level) { return level != Special::keep; });
  bool const ghosts = columns.owned < size;
  check_column("types", columns.types, size,
               !rules.type_cutoffs.empty() || !rules.excluded_types.empty());
  check_column("groups", columns.groups, size, !rules.excluded_groups.empty());
  check_column("ids", columns.ids, size, ghosts && (special || (options.half && options.newton)));
  check_column("molecules", columns.molecules, size,
               (rules.exclude_intra | rules.exclude_inter) != 0);
  check_column("radii", columns.radii, size, rules.add_radii);
  if (special && rows) check_special(columns);
}

void check_batch_size(Systems const& systems, int positions) {
  if (systems.particles == positions) return;
  throw InvalidInput(message("the batch has ", systems.particles, " particles, but there are ",
                             positions, " positions"));
}

void check_sources(ListShape const& shape, EdgeSources const& sources) {
  Positions const& rows = sources.of_rows();
  Positions const& particles = sources.particles;
  Systems const& systems = sources.systems;
  if (shape.has_queries != sources.queries.has_value()) {
    throw InvalidInput(shape.has_queries ? "the list is of queries, so its vectors need them"
                                         : "the list is not of queries");
  }
  if (particles.size != shape.particles) {
    throw InvalidInput(message("the list is of ", shape.particles, " particles, but there are ",
                               particles.size, " positions"));
  }
  if (systems.given() != shape.is_batch) {
    throw InvalidInput(shape.is_batch ? "the list is of a batch, so its vectors need that batch"
                                      : "the list is of one box, so its vectors need that box");
  }
  if (shape.is_batch) check_batch_size(systems, shape.particles);
  if (rows.size < shape.rows) {
    throw InvalidInput(
        message("the list has ", shape.rows, " rows, but there are positions for ", rows.size));
  }
}

void throw_input_error(FirstError const& found) { throw FoundError(found, describe(found)); }

}  // namespace plesio::detail::rules
