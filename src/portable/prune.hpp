#pragma once

// The test of a prune. Like a search, it filters in float and rechecks what is borderline in
// double. Lengths in float are fractions of the largest cutoff. docs/exactness.md bounds the error.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>

#include <plesio/detail/dispatch.hpp>
#include <plesio/detail/list/mark_pairs.hpp>

#include "geometry/images.hpp"
#include "geometry/lattice.hpp"
#include "search/common_kernels.hpp"

namespace plesio::detail::portable {

using search::Site;

struct WriteSite {
  search::Pruning args;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    int const i = static_cast<int>(n);
    rules::PairTest const& test = args.pairs.test;
    Vector const x = test.i_set.positions(i);
    auto const relative = [&](int k) {
      double const value = x[k] / args.largest_cutoff;
      return std::fabs(value) < 1e18 ? static_cast<float>(value) : NAN;
    };
    float size = test.rules.kinds > 0 ? test.i_set.attributes[i].key.kind : 0;
    if (test.rules.radii) size = test.i_set.attributes[i].relative_radius;
    args.sites[i] = {relative(0), relative(1), relative(2), size};
  }
};

/// The reduced lattice, with zeros for open axes.
struct FloatLattice {
  Triple<float> vectors[3];
  Triple<float> duals[3];
  /// Half the shortest period, but at most 4. Within it an image is the nearest.
  float nearest;
  /// The factor by which taking whole periods off a displacement can magnify its error.
  float magnification;
};

inline FloatLattice float_lattice(Box const& box, double largest_cutoff) {
  geometry::Lattice const lattice = geometry::reduced_lattice(box);
  FloatLattice result{};
  result.nearest = static_cast<float>(min(shortest_period(lattice) / 2 / largest_cutoff, 4.0));
  // Rounding takes off no more than twice a displacement's part along each vector, and each of the
  // few operations on those rounds by 2^-24 of their sum. The slack allows 2^-21.
  double magnification = 1;
  for (int a = 0; a < 3; ++a) {
    if (!lattice.periodic[a] || geometry::length(lattice.vectors[a]) > 1e18 * largest_cutoff)
      continue;
    magnification += 2 * lattice.skew * geometry::length(lattice.vectors[a]) *
                     geometry::length(lattice.duals[a]);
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
  search::ListedPairs pairs;
  int const* checks;
  Site const* sites;
  FloatLattice lattice;

  BitTable bits;

  static constexpr int batch = on_host ? KeepMask::word_size : 8;

  class Test {
   public:
    KOKKOS_FUNCTION Test(IsNear const& near, int i)
        : near_(near),
          own_(near.sites[i]),
          entries_(near.pairs.rows.indices + near.pairs.rows.at(i, 0)),
          i_(i),
          count_(near.pairs.rows.counts[i]) {}

    [[nodiscard]] KOKKOS_FUNCTION int count() const { return count_; }

    /// Tests a batch at a time without branches: a GPU has its loads in flight together, and a CPU
    /// compares it in vectors.
    [[nodiscard]] KOKKOS_FUNCTION std::uint32_t word(int first, int size) const {
      float const error = slack();
      float const nearest = near_.lattice.nearest;
      std::uint32_t kept = 0;
      std::uint32_t borderline = has_shifts() ? ~0U : 0;
      for (int base = 0; base < size && !has_shifts(); base += batch) {
        float squares[batch]{};
        float cutoffs[batch]{};
        for (int n = 0; n < (on_host ? size : +batch); ++n) {
          Site const other = near_.sites[index_at(first + (on_host ? n : min(base + n, size - 1)))];
          squares[n] = square(difference(other));
          if (cutoffs_vary) cutoffs[n] = cutoff(other);
        }
        std::uint32_t inside = 0;
        std::uint32_t outside = 0;
        for (int n = 0; n < batch; ++n) {
          // GCC would keep a const in memory, and then not vectorize.
          // NOLINTNEXTLINE(misc-const-correctness)
          Verdict verdict = filter(squares[n], cutoffs_vary ? cutoffs[n] : 1, error, nearest);
          inside |= near_.bits.template bit_if<on_host>(verdict.inside, n);
          outside |= near_.bits.template bit_if<on_host>(verdict.outside, n);
        }
        kept |= inside << static_cast<unsigned>(base);
        borderline |= (~(inside ^ outside) & ~0U >> (KeepMask::word_size - batch))
                      << static_cast<unsigned>(base);
      }
      std::uint32_t const valid = ~0U >> static_cast<unsigned>(KeepMask::word_size - size);
      kept &= valid & ~borderline;
      for (borderline &= valid; borderline != 0; borderline &= borderline - 1) {
        if (recheck(first + lowest_bit(borderline))) kept |= borderline & -borderline;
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
    KOKKOS_FUNCTION static float magnitude(Site const& site) {
      return std::fabs(site.x) + std::fabs(site.y) + std::fabs(site.z);
    }

    /// Rounding two positions moves a distance r by at most 2^-24 (2 |x| + r), and the arithmetic,
    /// that of a cutoff included, by less than 2^-21 r. Only r up to 4 is trusted.
    [[nodiscard]] KOKKOS_FUNCTION float slack() const { return 0x1p-21F * (magnitude(own_) + 5); }

    [[nodiscard]] KOKKOS_FUNCTION bool has_shifts() const {
      return near_.pairs.rows.shifts != nullptr;
    }
    [[nodiscard]] KOKKOS_FUNCTION int index_at(int k) const {
      return index_of(entries_[on_host ? k : k * near_.pairs.rows.column_stride]);
    }
    [[nodiscard]] KOKKOS_FUNCTION Triple<float> difference(Site const& other) const {
      return {other.x - own_.x, other.y - own_.y, other.z - own_.z};
    }

    KOKKOS_FUNCTION static float square(Triple<float> const& d) {
      return d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
    }
    [[nodiscard]] KOKKOS_FUNCTION float cutoff(Site const& other) const {
      return cutoffs_vary ? near_.cutoff(own_.size, other.size) : 1;
    }

    KOKKOS_FUNCTION static Verdict filter(float squared, float limit, float error, float nearest) {
      bool const inside = squared < signed_square(limit - error);
      bool const beyond = squared > signed_square(limit + error);
      bool const is_nearest = squared < signed_square(nearest - error);
      return {inside, static_cast<bool>(beyond & is_nearest)};
    }

    /// Most borderline entries lie across the box's boundary, and are certain once a period is
    /// taken off.
    [[nodiscard]] KOKKOS_FUNCTION bool recheck(int k) const {
      int const j = index_at(k);
      if (has_shifts()) {
        return near_.holds(i_, j, near_.pairs.rows.shift(near_.pairs.rows.at(i_, k)));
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
      float const error = cell.magnification * (slack() + 0x1p-21F * magnitude(other));
      Verdict const verdict = filter(square(d), cutoff(other), error, cell.nearest);
      return verdict.inside != verdict.outside ? verdict.inside : near_.has_near_image(i_, j);
    }

    IsNear const& near_;
    Site own_;
    int const* entries_;
    int i_;
    int count_;
  };

  KOKKOS_FUNCTION Test operator()(int i) const { return {*this, i}; }

  [[nodiscard]] KOKKOS_FUNCTION float cutoff(float a, float b) const {
    rules::PairRules const& rules = pairs.test.rules;
    if (rules.radii) return combined(rules.combine, a, b);
    return rules.relative_cutoffs[static_cast<int>(a) * rules.kinds + static_cast<int>(b)];
  }

  [[nodiscard]] KOKKOS_FUNCTION bool holds(int i, int j, Shift const& shift) const {
    return pairs.test.is_near(i, j, pairs.test.displacement(pairs.geometries.of(i), i, j, shift));
  }

  [[nodiscard]] KOKKOS_FUNCTION bool has_near_image(int i, int j) const {
    bool found = false;
    if (checks[i] < 0 || checks[j] < 0) return found;
    Positions const& x = pairs.test.i_set.positions;
    for_each_near_image(pairs.geometries.all->grid, x(i), x(j),
                        [&](Shift const& shift) { found = found || holds(i, j, shift); });
    return found;
  }
};

template <class ExecutionSpace>
void mark_near(ExecutionSpace const& exec, search::Pruning const& args) {
  constexpr bool on_host = runs_on_host<ExecutionSpace>;
  spaces::for_each("plesio::sites", exec, args.pairs.test.i_set.positions.size, WriteSite{args});
  FloatLattice const lattice = float_lattice(args.box, args.largest_cutoff);
  if (args.pairs.test.rules.cutoffs_vary()) {
    mark_pairs(exec, args.kept,
               IsNear<on_host, true>{args.pairs, args.checks, args.sites, lattice, {}});
  } else {
    mark_pairs(exec, args.kept,
               IsNear<on_host, false>{args.pairs, args.checks, args.sites, lattice, {}});
  }
}

}  // namespace plesio::detail::portable
