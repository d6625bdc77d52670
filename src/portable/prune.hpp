#pragma once

// The test of a prune. Like a search, it filters in float and settles what is close in double.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>

#include <plesio/detail/marks.hpp>

#include "geometry/images.hpp"
#include "geometry/lattice.hpp"

namespace plesio::detail {

/// All that the filter reads of a neighbor. Lengths are reaches: fractions of the largest cutoff.
struct alignas(16) Site {
  float x;
  float y;
  float z;
  /// Its radius or its type, if cutoffs depend on one.
  float kind;
};

struct WriteSite {
  Job job;
  double largest_cutoff;
  Site* sites;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    int const i = static_cast<int>(n);
    Vector const x = job.own.positions(i);
    auto const reach = [&](int k) {
      double const value = x[k] / largest_cutoff;
      return std::fabs(value) < 1e18 ? static_cast<float>(value) : NAN;
    };
    float kind = job.extra.types > 0 ? job.own.facts[i].type : 0;
    if (job.extra.radii) kind = job.own.facts[i].reach;
    sites[i] = {reach(0), reach(1), reach(2), kind};
  }
};

/// The reduced lattice in reaches, with zeros for open axes.
struct FloatLattice {
  Triple<float> vectors[3];
  Triple<float> duals[3];
  /// Half the shortest period, but at most 4. Within it an image is the nearest.
  float nearest;
  /// The factor by which taking whole periods off a displacement can magnify its error.
  float magnification;
};

inline FloatLattice float_lattice(Box const& box, double largest_cutoff) {
  Lattice const lattice = reduced_lattice(box);
  FloatLattice result{};
  result.nearest = static_cast<float>(min(shortest_period(lattice) / 2 / largest_cutoff, 4.0));
  // Rounding takes off no more than twice a displacement's part along each vector, and each of the
  // few operations on those rounds by 2^-24 of their sum. The slack allows 2^-21.
  double magnification = 1;
  for (int a = 0; a < 3; ++a) {
    if (!lattice.periodic[a] || length(lattice.vectors[a]) > 1e18 * largest_cutoff) continue;
    magnification += 2 * lattice.skew * length(lattice.vectors[a]) * length(lattice.duals[a]);
    for (int k = 0; k < 3; ++k) {
      result.vectors[a][k] = static_cast<float>(lattice.vectors[a][k] / largest_cutoff);
      result.duals[a][k] = static_cast<float>(lattice.duals[a][k] * largest_cutoff);
    }
  }
  result.magnification = static_cast<float>(magnification);
  return result;
}

template <bool on_host, bool cutoffs_vary>
struct IsNear {
  Job job;
  Rows source;
  Site const* sites;
  FloatLattice lattice;

  BitTable bits;

  static constexpr int batch = on_host ? Marks::word_size : 8;

  class Test {
   public:
    KOKKOS_FUNCTION Test(IsNear const& near, int i)
        : near_(near),
          own_(near.sites[i]),
          entries_(near.source.indices + near.source.at(i, 0)),
          i_(i),
          count_(near.source.counts[i]) {}

    [[nodiscard]] KOKKOS_FUNCTION int count() const { return count_; }

    /// Tests a batch at a time without branches: a GPU has its loads in flight together, and a CPU
    /// compares it in vectors.
    [[nodiscard]] KOKKOS_FUNCTION std::uint32_t word(int first, int size) const {
      float const error = slack();
      float const nearest = near_.lattice.nearest;
      std::uint32_t kept = 0;
      std::uint32_t doubts = near_.job.rules.shifts ? ~0U : 0;
      for (int base = 0; base < size && !near_.job.rules.shifts; base += batch) {
        float squares[batch]{};
        float reaches[batch]{};
        for (int n = 0; n < (on_host ? size : +batch); ++n) {
          Site const other = near_.sites[index_at(first + (on_host ? n : min(base + n, size - 1)))];
          squares[n] = square(difference(other));
          if (cutoffs_vary) reaches[n] = reach(other);
        }
        std::uint32_t inside = 0;
        std::uint32_t outside = 0;
        for (int n = 0; n < batch; ++n) {
          // GCC would keep a const in memory, and then not vectorize.
          // NOLINTNEXTLINE(misc-const-correctness)
          Verdict verdict = filter(squares[n], cutoffs_vary ? reaches[n] : 1, error, nearest);
          inside |= near_.bits.template bit_if<on_host>(verdict.inside, n);
          outside |= near_.bits.template bit_if<on_host>(verdict.outside, n);
        }
        kept |= inside << static_cast<unsigned>(base);
        doubts |= (~(inside ^ outside) & ~0U >> (Marks::word_size - batch))
                  << static_cast<unsigned>(base);
      }
      std::uint32_t const valid = ~0U >> static_cast<unsigned>(Marks::word_size - size);
      kept &= valid & ~doubts;
      for (doubts &= valid; doubts != 0; doubts &= doubts - 1) {
        if (settle(first + lowest_bit(doubts))) kept |= doubts & -doubts;
      }
      return kept;
    }

   private:
    /// Certain if one of the two holds.
    struct Verdict {
      bool inside;
      bool outside;
    };

    KOKKOS_FUNCTION static float signed_square(float value) { return value * std::fabs(value); }
    KOKKOS_FUNCTION static float size_of(Site const& site) {
      return std::fabs(site.x) + std::fabs(site.y) + std::fabs(site.z);
    }

    /// Rounding two positions moves a distance r by at most 2^-24 (2 |x| + r), and the arithmetic,
    /// that of a reach included, by less than 2^-21 r. Only r up to 4 is trusted.
    [[nodiscard]] KOKKOS_FUNCTION float slack() const { return 0x1p-21F * (size_of(own_) + 5); }

    [[nodiscard]] KOKKOS_FUNCTION int index_at(int k) const {
      return index_of(entries_[on_host ? k : k * near_.source.column_stride]);
    }
    [[nodiscard]] KOKKOS_FUNCTION Triple<float> difference(Site const& other) const {
      return {other.x - own_.x, other.y - own_.y, other.z - own_.z};
    }

    KOKKOS_FUNCTION static float square(Triple<float> const& d) {
      return d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
    }
    [[nodiscard]] KOKKOS_FUNCTION float reach(Site const& other) const {
      return cutoffs_vary ? near_.reach(own_.kind, other.kind) : 1;
    }

    KOKKOS_FUNCTION static Verdict filter(float squared, float limit, float error, float nearest) {
      bool const inside = squared < signed_square(limit - error);
      bool const beyond = squared > signed_square(limit + error);
      bool const is_nearest = squared < signed_square(nearest - error);
      return {inside, static_cast<bool>(beyond & is_nearest)};
    }

    /// Most doubts are about a neighbor across the box's boundary, and end once that is taken off.
    [[nodiscard]] KOKKOS_FUNCTION bool settle(int k) const {
      int const j = index_at(k);
      if (near_.job.rules.shifts) {
        return near_.holds(i_, j, near_.source.shift(near_.source.at(i_, k)));
      }
      FloatLattice const& cell = near_.lattice;
      Site const other = near_.sites[j];
      Triple<float> const whole = difference(other);
      Triple<float> d = whole;
      for (int a = 0; a < 3; ++a) {
        auto const& dual = cell.duals[a];
        float const periods =
            std::rint(whole[0] * dual[0] + whole[1] * dual[1] + whole[2] * dual[2]);
        for (int c = 0; c < 3; ++c) d[c] -= periods * cell.vectors[a][c];
      }
      float const error = cell.magnification * (slack() + 0x1p-21F * size_of(other));
      Verdict const verdict = filter(square(d), reach(other), error, cell.nearest);
      return verdict.inside != verdict.outside ? verdict.inside : near_.has_near_image(i_, j);
    }

    IsNear const& near_;
    Site own_;
    int const* entries_;
    int i_;
    int count_;
  };

  KOKKOS_FUNCTION Test operator()(int i) const { return {*this, i}; }

  [[nodiscard]] KOKKOS_FUNCTION float reach(float a, float b) const {
    ExtraRules const& extra = job.extra;
    if (extra.radii) return a + b + extra.skin_reach;
    return extra.type_reaches[static_cast<int>(a) * extra.types + static_cast<int>(b)];
  }

  [[nodiscard]] KOKKOS_FUNCTION bool holds(int i, int j, Shift const& shift) const {
    double const cutoff =
        cutoffs_vary ? cutoff_of(job, i, job.own.facts[i], j, job.own.facts[j]) : job.extra.cutoff;
    return within(job.extra, cutoff,
                  displacement(job.rules, job.own.positions(i), job.own.positions(j), shift));
  }

  [[nodiscard]] KOKKOS_FUNCTION bool has_near_image(int i, int j) const {
    bool found = false;
    if (!is_binned(job.own.bins, i) || !is_binned(job.own.bins, j)) return found;
    for_each_near_image(job.grid, job.own.positions(i), job.own.positions(j),
                        [&](Shift const& shift) { found = found || holds(i, j, shift); });
    return found;
  }
};

}  // namespace plesio::detail
