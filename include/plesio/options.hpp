#pragma once

#include <cstdint>

namespace plesio {

/// How the rows of a list are stored.
enum class Layout : std::uint8_t {
  csr,     ///< Rows follow each other without gaps, and offsets say where each starts.
  padded,  ///< A table with a row per particle, as wide as the longest row needs.
};

/// How candidates are found. The pairs are the same either way.
enum class Algorithm : std::uint8_t {
  automatic,  ///< All pairs for a small system, a tree without a cutoff, and else binned.
  binned,     ///< Search nearby cells, and a tree for the sizes that do not suit them: linear time.
  all_pairs,  ///< Test every pair: quadratic time, but nothing to set up.
  tree,       ///< Search a tree of boxes. A build without a cutoff always does.
};

/// Which implementation runs. The pairs are the same either way.
enum class Kernels : std::uint8_t {
  automatic,  ///< Native where the execution space has them, otherwise portable.
  portable,   ///< Kokkos kernels, on every execution space.
  native,     ///< CUDA kernels on `Kokkos::Cuda`, SIMD ones on the host. An error elsewhere.
};

/// As a number of threads: one for each core that the calling thread may run on, or
/// `OMP_NUM_THREADS` if that is fewer.
inline constexpr int all_cores = -1;

/// What a list holds and how it is built.
struct Options {
  /// Keep one of (i, j, S) and (j, i, -S): the one with i < j, or for a particle's own image the
  /// one whose first non-zero shift is positive. An owned particle keeps all its ghost neighbors,
  /// unless `newton` is set, and an active one all its inactive neighbors.
  bool half = false;

  Layout layout = Layout::csr;

  /// Store each pair's shift. Required where `Box::needs_shifts` is true.
  bool shifts = false;

  /// Order each row by (j, S), which makes the rows the same on every back end.
  bool sorted = false;

  /// Leave out pairs at exactly the cutoff, by comparing squares as vesin does.
  bool strict = false;

  Algorithm algorithm = Algorithm::automatic;
  Kernels kernels = Kernels::automatic;

  /// In a half list, give a pair of an owned particle and a ghost to only one of the two
  /// sub-domains that see it. Needs `Particles::ids`, and does not go with `ghost_rows`.
  bool newton = false;

  /// Give ghosts rows too.
  bool ghost_rows = false;

  /// Put each row's owned neighbors before its ghosts, and list the rows that have ghosts.
  bool split = false;

  /// If positive, a list has fixed room for this many neighbors a row (in CSR, on average), and
  /// builds do not wait for the host. See `Builder::finish`.
  int capacity = 0;

  /// If positive, a row keeps only this many of its entries: the nearest, and of equally near ones
  /// the first by (j, S). It does not go with `half`. With `no_cutoff` they come in that order,
  /// unless `sorted` or `split` asks for another.
  int nearest = 0;

  /// On `Kokkos::Serial`, a `Builder` and `edges` share their work among up to so many threads of
  /// Plesio's own, or `all_cores`. The list is the same for any number. With 0, and on any other
  /// execution space, that space decides.
  int threads = 0;
};

}  // namespace plesio
