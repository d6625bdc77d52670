#pragma once

// The kernels of following.hpp. They hold the one rule for when a rebuild is due.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>

#include <plesio/detail/dispatch.hpp>

#include "search/following.hpp"

namespace plesio::detail::portable {

/// What the kernels share.
template <class Arguments = search::Following>
struct Follower : Arguments {
  [[nodiscard]] KOKKOS_FUNCTION int particle_of(std::int64_t p) const {
    return this->copies.order != nullptr ? this->copies.order[p] : static_cast<int>(p);
  }
  [[nodiscard]] KOKKOS_FUNCTION Box box_of(std::int64_t system) const {
    return this->systems.given() ? this->systems.boxes[system] : this->box;
  }

  [[nodiscard]] KOKKOS_FUNCTION Shift flags_of(std::int64_t p) const {
    return this->saved.image_flags != nullptr ? this->saved.image_flags[p] : Shift{};
  }

  KOKKOS_FUNCTION void put_point(void* points, std::int64_t p, Vector const& x, int index) const {
    if (this->copies.per_unit == 0) {
      static_cast<compact::Point<double>*>(points)[p] = {x, index};
    } else {
      static_cast<compact::Point<float>*>(points)[p] = {{units(x[0]), units(x[1]), units(x[2])},
                                                        index};
    }
  }

  KOKKOS_FUNCTION void place_image(std::int64_t n) const {
    search::Copies const& to = this->copies;
    if (to.images == nullptr || n >= to.table.size()) return;
    to.image_shifts[n] = to.table.shift_of(static_cast<int>(n));
    put_point(to.images, n, combine(to.image_shifts[n], periodic_vectors(this->box)), 0);
  }

  KOKKOS_FUNCTION void place(std::int64_t p, int i, Vector const& x, Vector const& wrapped,
                             Shift const& flags) const {
    search::Copies const& to = this->copies;
    if (to.points != nullptr) {
      put_point(to.points, p, wrapped, i);
    } else if (to.order != nullptr) {
      to.planes.xy[p] = {wrapped[0], wrapped[1]};
      to.planes.z[p] = wrapped[2];
    }
    if (to.given != nullptr && (to.order == nullptr || flags != Shift{})) to.given[p] = x;
  }

  [[nodiscard]] KOKKOS_FUNCTION std::uint64_t fingerprint(int i) const {
    Columns const& all = this->particles;
    std::uint64_t hash = this->systems.given() ? this->systems.system_of[i] : 0;
    if (all.types.given()) hash = mixed(hash, all.types(i));
    if (all.groups.given()) hash = mixed(hash, all.groups(i));
    if (all.ids.given()) hash = mixed(hash, all.ids(i));
    if (all.molecules.given()) hash = mixed(hash, all.molecules(i));
    for (std::int64_t n = i; n < all.active.rows; n += all.positions.size)
      hash = mixed(hash, all.active(n));
    if (i >= all.special_counts.rows) return hash;
    for (int level = 0; level < 3; ++level) hash = mixed(hash, all.special_counts(i, level));
    auto const partners =
        static_cast<int>(min<std::int64_t>(all.special_counts(i, 2), all.special_partners.columns));
    // Several loads are in flight together.
    constexpr int batch = 6;
    for (int first = 0; first < partners; first += batch) {
      std::uint64_t sum = 0;
      for (int n = 0; n < batch; ++n)
        sum = sum * 0x9E3779B97F4A7C15U + all.special_partners(i, min(first + n, partners - 1));
      hash = mixed(hash, sum);
    }
    return hash;
  }

  KOKKOS_FUNCTION void ask_for_rebuild() const {
    int const epoch = this->guard.epoch;
    if (!this->checks || this->state->due == epoch) return;
    // The host's memory is far away, so only one thread writes there.
    if (spaces::Atomics::exchange(&this->state->due, epoch) == epoch) return;
    if (this->answer != nullptr) *this->answer = 1;
    if (this->news != nullptr && !this->is_in_graph) this->news->due = true;
  }

  /// Ends the epoch, so that the graph's other kernels do nothing.
  KOKKOS_FUNCTION void give_up(rules::FirstError const& error) const {
    bool const is_bad = error.any() && error.error != rules::InputError::outgrown;
    this->state->epoch = 0;
    this->news->failure = is_bad ? GraphFailure::bad_input : GraphFailure::outgrown;
    if (is_bad) this->news->error = error;
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION std::uint32_t units(double length) const {
    double count = length * this->copies.per_unit;
    if (!(std::fabs(count) < 0x1p62))
      count = std::fabs(count) < 0x1p85 ? std::fmod(count, 0x1p32) : 0;
    return static_cast<std::uint32_t>(static_cast<std::int64_t>(count));
  }
};

/// Comes before the others. Thread n serves system n, and periodic image n.
struct PlaceFrames : Follower<> {
  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    bool const serves = guard.admits(false);
    if (n == 0 && answer != nullptr) *answer = static_cast<int>(forces || !serves);
    if (!serves || saved.frames == nullptr) return;
    if (n == 0) state->due = 0;
    if (n < (systems.given() ? systems.count : 1)) place_frame(static_cast<int>(n));
    if (moves) place_image(n);
  }

  KOKKOS_FUNCTION void place_frame(int system) const {
    Box const built = saved.frames[system].built;
    Box const now = box_of(system);
    bool const is_alike = geometry::have_same_axes(built, now);
    auto strain = is_alike ? geometry::Strain::between(built, now) : geometry::Strain{};
    // Mixed precision cannot hold the vector of a listed pair that is stretched further.
    if (!is_alike || strain.most > 2) strain.least = 0;
    search::Frame frame{geometry::Wrapping(now), allowed(strain), built, strain, {}};
    if (strain.any() && !ignores_drift) frame.drift = drift_of(frame, system);
    saved.frames[system] = frame;
  }

  /// The mean displacement of a sample. Any drift would be safe to leave out.
  [[nodiscard]] KOKKOS_FUNCTION Vector drift_of(search::Frame const& frame, int system) const {
    constexpr int most_samples = 32;
    int const start = systems.given() ? systems.starts[system] : 0;
    std::int64_t const size = systems.given() ? systems.size_of(system) : particles.positions.size;
    auto const samples = static_cast<int>(min<std::int64_t>(size, most_samples));
    Vector first{};
    Vector mean{};
    for (int n = 0; n < samples; ++n) {
      std::int64_t const p = start + n * size / samples;
      Vector own = frame.wrapping.wrap(particles.positions(particle_of(p)), flags_of(p)) -
                   frame.carried(saved.positions[p]);
      if (n == 0) first = own;
      if (saved.image_flags != nullptr)
        own += frame.wrapping.translation(frame.wrapping.nearest_shift(own - first));
      mean += own / samples;
    }
    return mean;
  }
};

/// Moves each point to its particle. A rebuild is due if one has moved and grown too much.
template <bool is_plain>
struct FollowParticles : Follower<> {
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto const& frame_of([[maybe_unused]] int i) const {
    if constexpr (is_plain) {
      return plain;
    } else {
      return saved.frames[systems.given() ? systems.system_of[i] : 0];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t p) const {
    if (part != Part::all && (particle_of(p) >= particles.owned) != (part == Part::border)) return;
    if (guard.admits(p == 0) && (!follow(p, flags_of(p)) || forces)) look_again(p);
  }

  /// Returns whether the list serves the particle.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool follow(std::int64_t p, Shift const& flags) const {
    int const i = particle_of(p);
    auto const& frame = frame_of(i);
    Vector const x = particles.positions(i);
    Vector const wrapped = frame.wrapping.wrap(x, flags);
    Vector const away = wrapped - frame.carried(saved.positions[p]);
    double const extent = frame.wrapping.extent(x, flags);
    double limit = frame.allowed - 0x1p-45 * extent;
    if (saved.radii != nullptr) {
      double const radius = particles.radii(i);
      double const growth = radius >= 0 ? max(radius - saved.radii[i], 0.0) : HUGE_VAL;
      double const reach = 2 * saved.radii[i];
      limit -= frame.lost(reach) + 0x1p-45 * reach + growth;
      if (growth > skin / 2) limit = -HUGE_VAL;
      // A rebuild in a graph keeps the radii of the last one outside it, so it would not help.
      if (growth > skin / 2 && is_in_graph && checks) give_up({});
    }
    bool const serves =
        plesio::dot(away, away) <= limit * std::fabs(limit) && extent <= largest_extent;
    if (moves) place(p, i, x, wrapped, flags);
    return serves;
  }

  /// The caller may have wrapped the particle.
  KOKKOS_FUNCTION void look_again(std::int64_t p) const {
    Shift flags = flags_of(p);
    if (saved.image_flags != nullptr) {
      int const i = particle_of(p);
      auto const& frame = frame_of(i);
      Vector const away =
          frame.wrapping.wrap(particles.positions(i), flags) - frame.carried(saved.positions[p]);
      Vector const wider = triple_cast<double>(flags) - frame.shift_for(away);
      if (dot(wider, wider) < 0x1p58) flags = triple_cast<int>(wider);
      if (moves) saved.image_flags[p] = flags;
    }
    if (!follow(p, flags) || forces) ask_for_rebuild();
  }
};

struct CompareMembers : Follower<> {
  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    if (guard.admits(false) && fingerprint(static_cast<int>(i)) != saved.fingerprints[i])
      ask_for_rebuild();
  }
};

/// Ends a rebuild. It pads the points of a compact list with a block.
struct RememberParticles : Follower<search::Remembering> {
  KOKKOS_FUNCTION void operator()(std::int64_t p) const {
    if (is_in_graph) {
      restart(p);
      return;
    }
    if (p == 0) *state = {0, guard.epoch};
    if (p < max(systems.count, 1)) saved.frames[p].built = box_of(p);
    place_image(p);
    double const extent = remember(p);
    if (copies.order == nullptr || !(extent > usual_extent)) return;
    constexpr double most = 1 << 12;
    spaces::raise(&compact.totals().extent_exponent,
                  static_cast<int>(min(std::log2(extent / usual_extent) + 1, most)));
  }

  /// In a graph, the rebuild may not have run, or may have failed.
  KOKKOS_FUNCTION void restart(std::int64_t p) const {
    bool const is_compact = outcome == nullptr;
    if (is_compact ? compact.output.report->deferred : !guard.admits(false)) return;
    bool const is_complete = is_compact ? compact.is_complete() : !outcome->emptied;
    if (is_complete && remember(p) > largest_extent) give_up({});
    if (p > 0) return;
    state->due = 0;
    auto const error =
        is_compact ? compact.output.report->errors.first()
                   : rules::FirstError::from_code(outcome->error_code, outcome->error_index);
    if (!is_complete || error.any()) give_up(error);
  }

  /// Returns the point's extent.
  [[nodiscard]] KOKKOS_FUNCTION double remember(std::int64_t p) const {
    if (p >= particles.positions.size) {
      if (copies.order == nullptr || p >= particles.positions.size + search::block_size) return 0;
      copies.order[p] = 0;
      place(p, 0, {}, {}, {});
      return 0;
    }
    auto const [flags, i] = copies.order != nullptr ? compact.args.i_grid.image_flags[p]
                                                    : search::ImageFlags{{}, static_cast<int>(p)};
    Vector const x = particles.positions(i);
    Vector const wrapped = plain.wrapping.wrap(x, flags);
    if (copies.order != nullptr) copies.order[p] = i;
    if (saved.image_flags != nullptr) saved.image_flags[p] = flags;
    saved.positions[p] = wrapped;
    place(p, i, x, wrapped, flags);
    // These go by particle, and so take this thread's number for one.
    if (saved.radii != nullptr && !is_in_graph) saved.radii[p] = particles.radii(p);
    if (saved.fingerprints != nullptr) saved.fingerprints[p] = fingerprint(static_cast<int>(p));
    return plain.wrapping.extent(x, flags);
  }
};

}  // namespace plesio::detail::portable
