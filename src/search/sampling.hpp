#pragma once

// Estimates a list's length from random pairs, at a cost that does not depend on that length.

#include <cstdint>

#include "geometry/images.hpp"

namespace plesio::detail {

/// What some random pairs say about all.
struct Sample {
  /// An unbiased estimate of the number of entries, and one of a bound on its variance.
  double entries;
  double variance;
  /// The row of one pair that was found, so most likely a long one, in the low 32 bits. The high
  /// ones are random, and a merge keeps the greater. 0 if no pair was found.
  std::uint64_t witness;

  [[nodiscard]] double at_least() const { return entries - 5 * std::sqrt(variance); }
  [[nodiscard]] double at_most() const { return entries + 5 * std::sqrt(variance); }
  [[nodiscard]] int witness_row() const { return static_cast<int>(witness & INT_MAX); }
};

/// Draws pairs in groups. Each system has one group, and `shared_groups` more go by their sizes.
class Sampler {
 public:
  static constexpr int group_size = 32;
  static constexpr int any_row = -1;

  /// `job` has the geometry of the largest cutoff. With a `row`, all pairs are drawn from that.
  Sampler(Job const& job, int shared_groups, int row)
      : job_(job),
        shared_groups_(shared_groups),
        own_groups_(row == any_row && job.systems.given() ? job.systems.count : 0),
        row_(row) {}

  [[nodiscard]] int groups() const { return own_groups_ + shared_groups_; }

  PLESIO_FUNCTION void draw_group(std::int64_t group, Sample& sample) const {
    Job job = job_;
    Range rows{0, job.rows.size};
    Range columns{0, job.other.positions.size};
    double groups = shared_groups_;
    if (job.systems.given()) {
      int const system = system_of_group(group);
      if (!job.geometries[system].usable) return;
      job.focus(system);
      rows = columns = {job.systems.starts[system], job.systems.size_of(system)};
      if (row_ == any_row)
        groups = 1 + groups_before(rows.first + rows.size) - groups_before(rows.first);
    }
    if (row_ != any_row) rows = {row_, 1};
    double const weight = static_cast<double>(rows.size) * columns.size / (groups * group_size);
    Draws draws{static_cast<std::uint64_t>(group) << 16U};
    for (int n = 0; n < group_size && weight > 0; ++n) {
      int const i = rows.first + draws.below(rows.size);
      int const j = columns.first + draws.below(columns.size);
      double const entries = weight * draw_image(job, i, j, draws);
      if (entries == 0) continue;
      sample.entries += entries;
      sample.variance += entries * entries;
      sample.witness = max(sample.witness, (draws.next() | 1U) << 32U | static_cast<unsigned>(i));
    }
  }

 private:
  struct Range {
    int first;
    int size;
  };

  struct Draws {
    std::uint64_t counter;

    PLESIO_FUNCTION std::uint64_t next() { return hash_of(static_cast<std::int64_t>(++counter)); }
    PLESIO_FUNCTION int below(int size) { return static_cast<int>(next() * size >> 32U); }
  };

  [[nodiscard]] PLESIO_FUNCTION int system_of_group(std::int64_t group) const {
    Systems const& systems = job_.systems;
    if (row_ != any_row) return systems.system_of[row_];
    if (group < own_groups_) return static_cast<int>(group);
    return systems.system_of[(group - own_groups_) * systems.particles / shared_groups_];
  }

  [[nodiscard]] PLESIO_FUNCTION int groups_before(int particle) const {
    return static_cast<int>(
        divide_up<std::int64_t>(std::int64_t{particle} * shared_groups_, job_.systems.particles));
  }

  /// Bad particles are reported by the build.
  PLESIO_FUNCTION static bool is_sound(Job const& job, Side const& side, int i) {
    return (side.facts == nullptr || side.facts[i].size_class != no_class) &&
           locate(job.grid, job.origin(job.grid, job.system), side.positions(i)).valid;
  }

  /// Tests one of the images of `j` that may be near `i`. If row `i` holds it, returns how many
  /// there were to choose from, and otherwise 0.
  PLESIO_FUNCTION static double draw_image(Job const& job, int i, int j, Draws& draws) {
    if (!job.has_row(i) || !is_sound(job, job.own, i) || !is_sound(job, job.other, j)) return 0;
    Triple<int> first{};
    Triple<int> last{};
    if (!near_periods(job.grid, job.own.positions(i), job.other.positions(j), first, last))
      return 0;
    double images = 1;
    for (int a = 0; a < 3; ++a) {
      int const choices = last[a] - first[a] + 1;
      images *= choices;
      first[a] += draws.below(choices);
    }
    Shift const shift = to_box_shift(job.grid, first);
    bool const held = job.extra.any
                          ? judge(job, i, j, 0, HUGE_VALF, [&] { return shift; }) != no_neighbor
                          : is_plain_pair(job, i, j, shift, false);
    return held ? images : 0;
  }

  Job job_;
  int shared_groups_;
  int own_groups_;
  int row_;
};

}  // namespace plesio::detail
