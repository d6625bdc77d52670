#pragma once

#include <cuda_runtime_api.h>

#include <initializer_list>
#include <iosfwd>

namespace plesio::cuda {

/// One architecture's row of the table that the native kernels are compiled with. The values follow
/// measurement, and may change from one release to the next.
struct Tuning {
  /// The oldest compute capability that the row serves, such as 90 for 9.0.
  int architecture;
  int warp_size;

  /// Threads per block in binning and scans, in the binned search and its fill, and in the
  /// all-pairs search.
  int bin_block_size;
  int build_block_size;
  int pair_block_size;

  /// The resident blocks of the binned search, counting and filling, that the compiler must leave
  /// registers for.
  int count_blocks;
  int fill_blocks;
  /// The lanes that share a row in the all-pairs search.
  int threads_per_particle;

  /// The threads per block and the resident blocks of the binned search with cutoffs by type or
  /// radius, which needs more registers and shared memory.
  int ruled_block_size;
  int ruled_blocks;
};

namespace detail {

// Only the row for 9.0 is measured. The others are scaled to their shared memory.
inline constexpr Tuning tuning_table[] = {
    // arch, warp, bin, build, pair, count, fill, threads, ruled
    {0, 32, 256, 128, 128, 1, 1, 32, 64, 3},    // 64 KiB of shared memory
    {80, 32, 256, 128, 128, 4, 4, 32, 64, 6},   // 164 KiB
    {86, 32, 256, 128, 128, 2, 2, 32, 64, 4},   // 100 KiB
    {90, 32, 256, 128, 128, 5, 5, 32, 64, 8},   // 228 KiB
    {120, 32, 256, 128, 128, 2, 2, 32, 64, 4},  // 100 KiB
};

constexpr bool is_block_size(int threads, int warp_size) {
  return threads >= warp_size && threads <= 1024 && threads % warp_size == 0;
}

/// The first restriction that `row` breaks, or null.
constexpr char const* broken_restriction(Tuning const& row) {
  if (row.warp_size != 32) return "a ballot and a tile have 32 lanes";
  if (!is_block_size(row.bin_block_size, row.warp_size) ||
      !is_block_size(row.build_block_size, row.warp_size) ||
      !is_block_size(row.ruled_block_size, row.warp_size) ||
      !is_block_size(row.pair_block_size, row.warp_size)) {
    return "a block is 1 to 32 whole warps";
  }
  if (row.bin_block_size > 512) return "a scan stages 56 bytes a thread in shared memory";
  for (int const threads :
       {row.count_blocks * row.build_block_size, row.fill_blocks * row.build_block_size,
        row.ruled_blocks * row.ruled_block_size}) {
    if (threads < 1 || threads > 1024) {
      return "the resident blocks must leave each thread 64 registers";
    }
  }
  if (row.threads_per_particle < 1 || row.warp_size % row.threads_per_particle != 0) {
    return "threads per particle must divide a warp";
  }
  return nullptr;
}

constexpr bool is_valid_table() {
  int previous = -1;
  for (Tuning const& row : tuning_table) {
    if (row.architecture <= previous || broken_restriction(row) != nullptr) return false;
    previous = row.architecture;
  }
  return true;
}

static_assert(is_valid_table(), "a tuning row is out of order or fails broken_restriction()");

}  // namespace detail

/// The row for a compute capability, such as 90 for 9.0.
[[nodiscard]] constexpr Tuning tuning_for(int architecture) {
  Tuning found = detail::tuning_table[0];
  for (Tuning const& row : detail::tuning_table) {
    if (row.architecture <= architecture) found = row;
  }
  return found;
}

/// What the code that runs on a device was compiled with.
struct CompiledTuning {
  /// The compiler's target, which is older than the device if the driver translated it.
  int architecture;
  Tuning tuning;
};

/// Asks the current device, through a kernel on `stream`, and waits for the answer.
/// Throws `Error` if the library has no code for that GPU.
[[nodiscard]] CompiledTuning compiled_tuning(cudaStream_t stream = nullptr);

std::ostream& operator<<(std::ostream& out, Tuning const& tuning);

/// Prints the tuning table, and each native kernel's occupancy on the current device.
void print_kernels(std::ostream& out);

}  // namespace plesio::cuda
