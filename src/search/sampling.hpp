#pragma once

// Estimates a list's length from random pairs, at a cost that does not depend on that length.

#include <climits>
#include <cstdint>

#include <plesio/detail/input/erased.hpp>

#include "geometry/grid.hpp"
#include "rules/pair_test.hpp"
#include "search/search_args.hpp"

namespace plesio::detail::search {

/// What some random pairs say about all.
struct Sample {
  /// An unbiased estimate of the number of entries, and one of a bound on its variance.
  double entries;
  double variance;
  /// The row of one pair that was found, so most likely a long one, in the low 32 bits. The high
  /// ones are random, and a merge keeps the greater. 0 if no pair was found.
  std::uint64_t witness;

  PLESIO_FUNCTION Sample& operator+=(Sample const& more) {
    return *this = {entries + more.entries, variance + more.variance, max(witness, more.witness)};
  }

  [[nodiscard]] double at_least() const { return entries - 5 * std::sqrt(variance); }
  [[nodiscard]] double at_most() const { return entries + 5 * std::sqrt(variance); }
  [[nodiscard]] int witness_row() const { return static_cast<int>(witness & INT_MAX); }
};

/// Draws pairs in groups. Each system has one group, and `shared_groups` more go by their sizes.
class Sampler {
 public:
  static constexpr int group_size = 32;
  static constexpr int any_row = -1;

  /// `geometries` are those of the largest cutoff. With a `row`, all pairs are drawn from that.
  Sampler(rules::PairTest const& test, geometry::Geometry const* geometries, Systems const& systems,
          int shared_groups, int row)
      : test_(test),
        geometries_(geometries),
        systems_(systems),
        shared_groups_(shared_groups),
        own_groups_(row == any_row && systems.given() ? systems.count : 0),
        row_(row) {}

  [[nodiscard]] int groups() const { return own_groups_ + shared_groups_; }

  PLESIO_FUNCTION void draw_group(std::int64_t group, Sample& sample) const {
    Range rows{0, test_.rows};
    Range columns{0, test_.j_set.positions.size};
    double groups = shared_groups_;
    int const system = systems_.given() ? system_of_group(group) : 0;
    if (systems_.given()) {
      rows = columns = {systems_.starts[system], systems_.size_of(system)};
      if (row_ == any_row) {
        groups = 1 + groups_before(rows.first + rows.size) - groups_before(rows.first);
      }
    }
    if (row_ != any_row) rows = {row_, 1};
    double const weight = static_cast<double>(rows.size) * columns.size / (groups * group_size);
    Draws draws{static_cast<std::uint64_t>(group) << 16U};
    for (int n = 0; n < group_size && weight > 0; ++n) {
      int const i = rows.first + draws.below(rows.size);
      int const j = columns.first + draws.below(columns.size);
      double const entries = weight * draw_image(geometries_[system], i, j, draws);
      if (entries == 0) continue;
      sample += {entries, entries * entries, (draws.next() | 1U) << 32U | static_cast<unsigned>(i)};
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
    if (row_ != any_row) return systems_.system_of[row_];
    if (group < own_groups_) return static_cast<int>(group);
    return systems_.system_of[(group - own_groups_) * systems_.particles / shared_groups_];
  }

  [[nodiscard]] PLESIO_FUNCTION int groups_before(int particle) const {
    return static_cast<int>(
        divide_up<std::int64_t>(std::int64_t{particle} * shared_groups_, systems_.particles));
  }

  /// Bad particles are reported by the build.
  PLESIO_FUNCTION static bool is_sound(geometry::Geometry const& geometry,
                                       rules::ParticleSet const& set, int i) {
    return (set.attributes == nullptr ||
            set.attributes[i].key.size_class != rules::no_size_class) &&
           geometry.locate(set.positions(i)).valid;
  }

  /// Tests one of the images of `j` that may be near `i`. If row `i` holds it, returns how many
  /// there were to choose from, and otherwise 0.
  PLESIO_FUNCTION double draw_image(geometry::Geometry const& geometry, int i, int j,
                                    Draws& draws) const {
    Triple<int> first{};
    Triple<int> last{};
    if (!test_.has_row(i) || !is_sound(geometry, test_.i_set, i) ||
        !is_sound(geometry, test_.j_set, j) ||
        !near_periods(geometry.grid, test_.i_set.positions(i), test_.j_set.positions(j), first,
                      last)) {
      return 0;
    }
    double images = 1;
    for (int a = 0; a < 3; ++a) {
      int const choices = last[a] - first[a] + 1;
      images *= choices;
      first[a] += draws.below(choices);
    }
    return test_.entry(geometry, i, j, to_box_shift(geometry.grid, first)) != no_neighbor ? images
                                                                                          : 0;
  }

  rules::PairTest test_;
  geometry::Geometry const* geometries_;
  Systems systems_;
  int shared_groups_;
  int own_groups_;
  int row_;
};

}  // namespace plesio::detail::search
