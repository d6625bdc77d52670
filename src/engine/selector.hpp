#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "engine/nearest.hpp"
#include "kokkos/views.hpp"
#include "portable/prune.hpp"
#include "portable/select.hpp"

namespace plesio::detail {

/// Owns what it takes to keep some of a list's entries: a bit for each, 16 bytes a particle for a
/// prune, and 8 an entry for the nearest.
template <class ExecutionSpace>
class Selector {
 public:
  /// Room for the marks of `source`, whose sums go to `counts`.
  Marks marks(ExecutionSpace const& exec, Rows const& source, int* counts) {
    constexpr std::int64_t word_size = Marks::word_size;
    std::int64_t const words = source.padded() ? source.size * divide_up(source.capacity, word_size)
                                               : source.size + source.capacity / word_size;
    return {reserve(exec, words_, "plesio::marks", words), counts, source.offsets, source.size};
  }

  /// Marks the entries of `source` that are within the cutoffs of `job`, whose particles are
  /// located.
  void mark_near(ExecutionSpace const& exec, Job const& job, Rows const& source, Box const& box,
                 double largest_cutoff) {
    int const size = job.own.positions.size;
    Site* const sites = reserve(exec, sites_, "plesio::sites", size);
    Kokkos::parallel_for("plesio::sites", range(exec, size), WriteSite{job, largest_cutoff, sites});
    FloatLattice const lattice = float_lattice(box, largest_cutoff);
    Marks const room = marks(exec, source, job.rows.counts);
    if (job.extra.cutoffs_vary()) {
      mark_pairs(exec, room,
                 IsNear<runs_on_host<ExecutionSpace>, true>{job, source, sites, lattice, {}});
    } else {
      mark_pairs(exec, room,
                 IsNear<runs_on_host<ExecutionSpace>, false>{job, source, sites, lattice, {}});
    }
  }

  /// Marks the `wanted` nearest entries of each row, or of those that are `marked`.
  void mark_nearest(ExecutionSpace const& exec, Rows const& source, Separations const& separations,
                    int wanted, int* counts, bool marked) {
    if (static_cast<std::int64_t>(squares_.extent(0)) < source.capacity) {
      reallocate(exec, squares_, "plesio::squared_distances", source.capacity);
    }
    detail::mark_nearest(
        exec, {source, separations, wanted, marks(exec, source, counts), marked, squares_.data()});
  }

 private:
  Kokkos::View<std::uint32_t*, typename ExecutionSpace::memory_space> words_;
  Kokkos::View<Site*, typename ExecutionSpace::memory_space> sites_;
  Kokkos::View<double*, typename ExecutionSpace::memory_space> squares_;
};

}  // namespace plesio::detail
