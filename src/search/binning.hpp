#pragma once

// The steps of the counting sort that makes a `CellGrid`, each for one particle or pencil. Every
// kernel family runs the same steps, and supplies only the loops, the scans and the atomics:
//
//   measure the range -> [claim pencils -> scan] -> count -> scan -> scatter -> pack
//
// The steps in brackets are for a hashed table. The `Preparation` has cleared the bins.

#include <cstdint>

#include <plesio/detail/arithmetic.hpp>

#include "search/cell_grid.hpp"
#include "search/hit_masks.hpp"
#include "search/report.hpp"

namespace plesio::detail::search {

/// How far binning goes. Each includes the ones before.
enum class Depth : std::uint8_t {
  check,  ///< Check each position. `BinScratch::bins` is negative for those that are left out.
  order,  ///< Write `starts` and `indices`.
  pack,   ///< Write the points, the tiles and the optional arrays.
};

/// The coordinates of a particle's `Point`, and its bin. One load brings both.
struct alignas(16) Located {
  float x;
  float y;
  float z;
  int bin;
};

/// The arrays that only the sort itself needs.
struct BinScratch {
  int* slots;    ///< Per particle, if the table is hashed: its pencil's slot.
  int* bins;     ///< Per particle: its bin, or -1.
  int* ranks;    ///< Per particle: its place within the bin, in the order of arrival.
  int* members;  ///< The particles, bin after bin and in that order.
  /// Per particle, only for `Depth::pack`.
  Located* located;
};

/// Lets the device decide whether a build runs: it does if `*word` is `open`, or if there is no
/// word.
struct Gate {
  int const* word;
  int open;

  [[nodiscard]] PLESIO_FUNCTION bool is_closed() const { return word != nullptr && *word != open; }
};

/// Which particles go into a grid.
struct BinInput {
  /// If null, all of them. Otherwise those of the size classes from `first_class` to `last_class`,
  /// which may be `rules::no_size_class`.
  rules::Attributes const* attributes;
  int first_class;
  int last_class;
  /// What decides `Point::size`.
  Cutoffs cutoffs;
  bool is_query;

  BinLimits limits;
  /// Whether `GridStats::range` is set already, to the whole of a periodic box.
  bool has_range;
  Depth depth;
  /// With more `GridStats::crowding` than this, the sort stops and reports that it is deferred.
  double work_limit;
  /// Only CUDA's native kernels heed it.
  Gate gate{};
  /// Whether the threads of a CPU must put the points and the tiles in the same order in every run.
  bool is_repeatable = false;
};

struct BinArgs {
  BinInput input;
  BinScratch scratch;
  WritableGrid grid;
  Report* report;
};

/// How many of some `members` are lower than `i`. It reads the whole quads that they lie in.
PLESIO_FUNCTION int count_lower(int const* members, PointRange range, int i) {
  auto const lower_in = [&](int first) {
    Quad const quad = *reinterpret_cast<Quad const*>(members + first);
    Mask lower = 0;
    for (int n = 0; n < quad_size; ++n)
      lower |= static_cast<Mask>(static_cast<int>(quad.words[n]) < i) << n;
    return lower;
  };
  int const first = range.begin & -quad_size;
  int const last = (range.end - 1) & -quad_size;
  int count = count_bits(lower_in(last) & first_bits(range.end - last)) -
              count_bits(lower_in(first) & first_bits(range.begin - first));
  for (int n = first; n < last; n += quad_size) count += count_bits(lower_in(n));
  return count;
}

/// The pencil that a particle lies in. The system is negative if the particle is left out.
struct PencilKey {
  Cell pencil;
  int system;
};

/// `Atomics` has the static functions `add`, `max` and `compare_exchange`.
template <class Atomics>
struct Binning : BinArgs {
  /// A bin with more particles than this counts towards `GridStats::crowding`.
  static constexpr int crowded_bin = 64;

  [[nodiscard]] PLESIO_FUNCTION int size() const { return input.limits.particles; }

  /// Where particle `i` lies. The place is not valid if the particle is bad or not of this grid.
  [[nodiscard]] PLESIO_FUNCTION geometry::Place place_of(int i, Vector const& position) const {
    bool const takes_all = input.first_class == 0 && input.last_class == rules::no_size_class;
    if (input.attributes != nullptr && !takes_all) {
      int const size_class = input.attributes[i].key.size_class;
      if (size_class < input.first_class || size_class > input.last_class) return {};
    }
    geometry::Place const place = grid.geometries.of(i).locate(position);
    if (!place.valid) {
      report->errors.template record<Atomics>({rules::InputError::position, input.is_query, i});
    }
    return place;
  }

  [[nodiscard]] PLESIO_FUNCTION geometry::Place place_of(int i) const {
    return place_of(i, grid.positions(i));
  }

  PLESIO_FUNCTION void check(int i) const { scratch.bins[i] = place_of(i).valid ? 0 : -1; }

  PLESIO_FUNCTION void measure(int i, CellRange& range) const {
    geometry::Place const place = place_of(i);
    if (place.valid) range.include(place.cell);
  }

  PLESIO_FUNCTION void clear_slot(BinTable const& table, int slot) const {
    grid.first_bins[slot] = 0;
    if (slot < table.slots) grid.key_particles[slot] = no_key;
  }

  [[nodiscard]] PLESIO_FUNCTION PencilKey key_of(BinTable const& table, int i) const {
    geometry::Place const place = place_of(i);
    return {table.pencil_of(place.cell), place.valid ? grid.geometries.system_of(i) : -1};
  }

  /// Finds or takes the slot of particle `i`'s pencil, and counts so many `particles` there.
  [[nodiscard]] PLESIO_FUNCTION int claim(BinTable const& table, PencilKey const& key, int i,
                                          int particles) const {
    if (key.system < 0) return 0;
    int slot = table.first_slot(key.pencil, key.system);
    for (;; slot = table.next_slot(slot)) {
      int const holder = Atomics::compare_exchange(grid.key_particles + slot, no_key, i);
      if (holder == no_key || grid.lies_in(table, holder, key.pencil, key.system)) break;
    }
    Atomics::add(grid.first_bins + slot, particles);
    return slot;
  }

  /// Writes the bin of particle `i`, or -1, and returns it. The particle lies at `position`.
  [[nodiscard]] PLESIO_FUNCTION int locate(BinTable const& table, int i,
                                           Vector const& position) const {
    geometry::Place const place = place_of(i, position);
    if (!place.valid) return scratch.bins[i] = -1;
    Geometry const& geometry = grid.geometries.of(i);
    int const slice = table.slice_of(place);
    Cell const pencil = table.pencil_of(place.cell);
    int const bin = table.hashed ? grid.hashed_bin(geometry.grid, scratch.slots[i], slice)
                                 : table.line_of(pencil) + table.bin_in_line(pencil, slice);
    if (input.depth == Depth::pack) {
      double const along = (place.cell[0] & (geometry::pencil_cells - 1)) + place.within[0];
      Vector const v = combine(Vector{along - 0.5 * geometry::pencil_length(geometry.grid),
                                      place.within[1] - 0.5, place.within[2] - 0.5},
                               geometry.floats.edges);
      scratch.located[i] = {static_cast<float>(v[0]), static_cast<float>(v[1]),
                            static_cast<float>(v[2]), bin};
      // Each write would take the cache line from all other threads.
      if (place.image_flags != Shift{} && !grid.stats->any_outside) grid.stats->any_outside = true;
    }
    return scratch.bins[i] = bin;
  }

  /// What `locate` has written for a particle that has a bin.
  [[nodiscard]] PLESIO_FUNCTION Located located(int i) const {
    return input.depth == Depth::pack ? scratch.located[i] : Located{0, 0, 0, scratch.bins[i]};
  }

  /// Counts a particle in `bin`, and returns how many came before it.
  [[nodiscard]] PLESIO_FUNCTION int count_in(int bin) const {
    return bin >= 0 ? Atomics::add(grid.starts + bin, 1) : 0;
  }

  /// `start` is that of the particle's `bin`.
  PLESIO_FUNCTION void scatter(int i, int bin, int start, int rank) const {
    if (bin < 0) {
      if (grid.point_of != nullptr) grid.point_of[i] = -1;
      return;
    }
    scratch.members[start + rank] = i;
    if (rank != crowded_bin) return;
    auto const members = static_cast<std::uint64_t>(grid.starts[bin + 1] - start);
    Atomics::add(&grid.stats->crowding, members * members);
  }

  /// Once every particle is scattered.
  [[nodiscard]] PLESIO_FUNCTION bool is_deferred() const {
    return static_cast<double>(grid.stats->crowding) > input.work_limit || report->deferred;
  }

  /// Finds each particle's point, by counting the lower members of its bin:
  /// atomics leave those in an order that varies from run to run. That is quadratic in the
  /// size of a bin, but so is the number of pairs within it. Several particles go together, so that
  /// a GPU has their loads in flight at once.
  template <int count>
  PLESIO_FUNCTION void rank_by_index(int const (&particles)[count], PointRange const (&bins)[count],
                                     int (&points)[count]) const {
    constexpr int few = 6;
    for (int k = 0; k < count; ++k) points[k] = bins[k].begin;
    for (int n = 0; n < few; ++n) {
      for (int k = 0; k < count; ++k) {
        int const member = bins[k].begin + n;
        points[k] +=
            static_cast<int>(member < bins[k].end && scratch.members[member] < particles[k]);
      }
    }
    for (int k = 0; k < count; ++k) {
      if (bins[k].begin + few < bins[k].end) {
        points[k] += count_lower(scratch.members, {bins[k].begin + few, bins[k].end}, particles[k]);
      }
    }
  }

  /// Writes particle `i` as point `p`.
  PLESIO_FUNCTION void pack(int i, int p, Located const& own) const {
    grid.indices[p] = i;
    if (input.depth != Depth::pack) return;
    float particle_size = 0;
    if (input.attributes != nullptr) {
      rules::Attributes const attributes = input.attributes[i];
      if (input.cutoffs == Cutoffs::by_radius) particle_size = attributes.relative_radius;
      if (input.cutoffs == Cutoffs::by_kind) particle_size = attributes.key.kind;
      if (grid.exclusion_keys != nullptr) grid.exclusion_keys[p] = attributes.key;
    }
    grid.points[p] = {own.x, own.y, own.z, particle_size};
    if (grid.point_of != nullptr) grid.point_of[i] = p;
    if (grid.image_flags == nullptr) return;
    grid.image_flags[p] = {grid.stats->any_outside ? grid.locate(i).image_flags : Shift{}, i};
  }

  /// How many pencils `cut_tiles` takes, some of which may be empty.
  PLESIO_FUNCTION static int pencils(BinTable const& table) {
    if (table.hashed) return table.slots;
    return table.bins > 0 ? table.line_pencils() * table.extents[1] * table.extents[2] : 0;
  }

  /// Cuts pencil `n` into tiles of at most `most` points. The order of the tiles varies from run to
  /// run, but no row depends on it.
  PLESIO_FUNCTION void cut_tiles(BinTable const& table, int n, int most) const {
    PointRange const pencil = pencil_points(table, n);
    if (pencil.begin == pencil.end) return;
    PencilCut const cut(pencil, most);
    int const first = Atomics::add(&grid.stats->tiles, cut.tiles);
    for (int k = 0; k < cut.tiles; ++k) grid.tiles[first + k] = cut.tile(k);
  }

  /// Takes one of `GridStats::samples`.
  PLESIO_FUNCTION void sample_order(int sample) const {
    if (size() < 2) return;
    auto const i = static_cast<int>(std::int64_t{size() - 1} * sample / GridStats::samples);
    Cell const a = grid.locate(i).cell;
    Cell const b = grid.locate(i + 1).cell;
    bool far = false;
    for (int k = 0; k < 3; ++k) far |= a[k] > b[k] + 1 || b[k] > a[k] + 1;
    if (far) Atomics::add(&grid.stats->scattered, 1);
  }

  [[nodiscard]] PLESIO_FUNCTION PointRange pencil_points(BinTable const& table, int n) const {
    if (table.hashed) return {grid.starts[grid.first_bins[n]], grid.starts[grid.first_bins[n + 1]]};
    int const line = n / table.line_pencils();
    Cell pencil = table.pencil_of(table.lowest);
    pencil[0] += n % table.line_pencils() * geometry::pencil_cells;
    pencil[1] += line % table.extents[1];
    pencil[2] += line / table.extents[1];
    return grid.points_in(table, pencil, 0, 0, geometry::pencil_cells * slices_per_cell - 1);
  }
};

}  // namespace plesio::detail::search
