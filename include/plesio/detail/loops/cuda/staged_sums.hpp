#pragma once

// Sums over a compact list on CUDA. A thread block serves one brick. It *stages* the brick's
// candidates in shared memory, each in its periodic image, so that an entry is an address there.

#include <cuda_pipeline.h>
#include <cuda_runtime.h>

#include <cstdint>
#include <cstring>
#include <type_traits>

#include <plesio/detail/loops/compact_list.hpp>

#if defined(__NVCC__) && CUDART_VERSION >= 12040
#define PLESIO_REGISTER_LIMIT(registers) __maxnreg__(registers)
#else
#define PLESIO_REGISTER_LIMIT(registers) __launch_bounds__(StagedLaunch::most_threads)
#endif

namespace plesio::detail::compact {

/// Starts a copy into shared memory that passes through no register.
template <class T>
__device__ void start_copy(T* shared, void const* global) {
  __pipeline_memcpy_async(shared, global, sizeof(T));
}

/// The element for an `entry` that has no level. Its address takes one instruction.
template <class T>
__device__ T element_of(T const* array, unsigned entry) {
  return *reinterpret_cast<T const*>(reinterpret_cast<char const*>(array) +
                                     entry * (sizeof(T) >> level_bits));
}

/// So many `slots` of shared memory. `get` takes an entry without its level.
template <class Scalar>
class Stage;

/// Loads of 16 and 8 bytes meet fewer bank conflicts than those of a whole point, and the index
/// costs nothing unless it is used.
template <>
class Stage<double> {
 public:
  static constexpr int slot_bytes = sizeof(double2) + sizeof(double) + sizeof(int);

  __device__ Stage(uint4* memory, int slots)
      : xy_(reinterpret_cast<double2*>(memory)),
        z_(reinterpret_cast<double*>(xy_ + slots)),
        indices_(reinterpret_cast<int*>(z_ + slots)) {}

  __device__ void fetch(unsigned slot, List<double> const& list, unsigned point) const {
    start_copy(xy_ + slot, list.planes.xy + point);
    start_copy(z_ + slot, list.planes.z + point);
    start_copy(indices_ + slot, list.order + point);
  }

  __device__ void move(unsigned slot, Vector const& by) const {
    double2 const xy = xy_[slot];
    xy_[slot] = {xy.x + by[0], xy.y + by[1]};
    z_[slot] += by[2];
  }

  [[nodiscard]] __device__ Point<double> get(unsigned entry) const {
    double2 const xy = element_of(xy_, entry);
    return {{xy.x, xy.y, element_of(z_, entry)}, element_of(indices_, entry)};
  }

 private:
  double2* xy_;
  double* z_;
  int* indices_;
};

template <>
class Stage<float> {
 public:
  static constexpr int slot_bytes = sizeof(uint4);

  __device__ Stage(uint4* memory, int /*slots*/) : points_(memory) {}

  __device__ void fetch(unsigned slot, List<float> const& list, unsigned point) const {
    start_copy(points_ + slot, list.points_from(0) + point);
  }

  __device__ void move(unsigned slot, Triple<std::uint32_t> const& by) const {
    uint4 const point = points_[slot];
    points_[slot] = {point.x + by[0], point.y + by[1], point.z + by[2], point.w};
  }

  [[nodiscard]] __device__ Point<float> get(unsigned entry) const {
    uint4 const point = element_of(points_, entry);
    return {{point.x, point.y, point.z}, static_cast<int>(point.w)};
  }

 private:
  uint4* points_;
};

/// The part of a row that one lane takes: one pack out of each `1 << lane_bits`.
struct RowShare {
  Pack const* first;
  int stride;
  /// The entries from its first pack to the row's end, and from one of its packs to the next.
  int entries;
  int step;
};

template <class Scalar, bool cutoffs_vary, class Sum, class Add, class Store>
struct StagedSums {
  /// As many as leave shared memory to limit the resident bricks. The rare paths would take more.
  static constexpr int registers = sizeof(Scalar) == sizeof(double) || sizeof(Sum) > 32 ? 80 : 48;

  List<Scalar> list;
  Add add;
  Store store;
  StagedLaunch launch;
  /// The square of the largest cutoff, less and plus the borderline width.
  Scalar inner;
  Scalar outer;

  __device__ void operator()(uint4* memory) const {
    if (!list.guard.admits(blockIdx.x == 0 && threadIdx.x == 0)) return;
    unsigned const row = threadIdx.x >> launch.lane_bits;
    auto const part = static_cast<int>(threadIdx.x - (row << launch.lane_bits));
    auto const lane = static_cast<int>(row % tile_size);
    std::int64_t const number = std::int64_t{blockIdx.x} * list.brick_tiles + row / tile_size;
    Tile const tile = list.tiles[number];
    bool const has_row = (tile.rows >> lane & 1U) != 0;
    Point<Scalar> const own = list.point_at(has_row ? tile.first + lane : 0);
    Sum sum{};
    if (tile.is_shared && tile.blocks <= launch.blocks) {
      int const count =
          tile.has_entries(lane) ? list.counts[tile.first_segment * tile_size + lane] : 0;
      RowShare const share{list.packs + tile.first_pack + (lane + part * tile.size),
                           tile.size << launch.lane_bits, count - part * pack_size,
                           pack_size << launch.lane_bits};
      Pack const first = share.entries > 0 ? load_once(share.first) : 0;
      Stage<Scalar> const stage(memory, launch.blocks * block_size);
      fill(stage, list.blocks + tile.first_block, tile.blocks);
      __syncthreads();
      bool const has_borderline = add_certain(stage, share, first, own, sum);
      if constexpr (is_double) {
        if (has_borderline) add_borderline(stage, share, list.tiles[number], lane, own, sum);
      }
      add_parts(sum);
    } else if (has_row && part == 0) {
      list.for_items(number * tile_size + lane, 0, {}, [&](Pair<Scalar> const& pair) {
        add(pair, sum);
        return true;
      });
    }
    if (has_row && part == 0) store(static_cast<int>(own.index), sum);
  }

 private:
  static constexpr bool is_double = std::is_same_v<Scalar, double>;

  static constexpr unsigned all_lanes = ~0U;

  /// The list is much larger than the cache, and must not push the points out.
  __device__ static Pack load_once(Pack const* pack) {
    Pack value = 0;
    asm volatile("ld.global.cs.u64 %0, [%1];" : "=l"(value) : "l"(pack));
    return value;
  }

  /// The warps take the blocks in turn. Each lane looks one up, and then all copy each.
  __device__ void fill(Stage<Scalar> const& stage, Block const* blocks, int count) const {
    auto const warps = static_cast<int>(blockDim.x / block_size);
    auto const lane = static_cast<int>(threadIdx.x % block_size);
    for (auto first = static_cast<int>(threadIdx.x / block_size); first < count;
         first += block_size * warps) {
      auto const slot = [&](int k) { return (first + k * warps) * block_size + lane; };
      bool const exists = first + lane * warps < count;
      Block const own = exists ? blocks[first + lane * warps] : Block{0, list.home_image};
      int const taken = __popc(__ballot_sync(all_lanes, exists));
#pragma unroll 2
      for (int k = 0; k < taken; ++k) {
        stage.fetch(slot(k), list, __shfl_sync(all_lanes, own.first, k) + lane);
      }
      __pipeline_commit();
      auto const image = list.image_at(own.image);
      __pipeline_wait_prior(0);
      for (unsigned rest = __ballot_sync(all_lanes, own.image != list.home_image); rest != 0;
           rest &= rest - 1) {
        int const k = __ffs(static_cast<int>(rest)) - 1;
        auto const of_block = [&](int axis) { return __shfl_sync(all_lanes, image[axis], k); };
        stage.move(slot(k), {of_block(0), of_block(1), of_block(2)});
      }
    }
  }

  /// Only the lowest 16 bits of `entry` count.
  [[nodiscard]] __device__ Pair<Scalar> pair_at(Stage<Scalar> const& stage,
                                                Point<Scalar> const& own, unsigned entry) const {
    // The compiler would shift first, and then mask once for each array.
    unsigned plain = 0;
    asm("and.b32 %0, %1, %2;" : "=r"(plain) : "r"(entry), "n"(0xFFFF & ~level_mask));
    Pair<Scalar> pair = list.pair_of(own, stage.get(plain), entry);
    // Both passes over a row must get the same, whatever the compiler would fuse.
    Triple<Scalar> const& d = pair.vector;
    pair.squared_distance = fma(d[2], d[2], fma(d[1], d[1], d[0] * d[0]));
    return pair;
  }

  struct Verdict {
    bool is_certain;
    bool is_possible;
  };

  [[nodiscard]] __device__ Verdict verdict_on(Pair<Scalar> const& pair) const {
    Scalar const squared = pair.squared_distance;
    Verdict verdict{squared < inner, squared <= outer};
    if (!cutoffs_vary || !verdict.is_possible) return verdict;
    if constexpr (is_double) {
      double const cutoff = list.cutoffs.between(pair.i, pair.j);
      double const excess = fma(-cutoff, cutoff, squared);
      return {excess < -list.borderline_width, excess <= list.borderline_width};
    } else {
      return {squared < list.squared_cutoff(pair.i, pair.j), false};
    }
  }

  /// Returns whether it may have left out a borderline pair. `next` is the share's first pack.
  __device__ bool add_certain(Stage<Scalar> const& stage, RowShare const& share, Pack next,
                              Point<Scalar> const& own, Sum& sum) const {
    constexpr int together = 2;
    int has_borderline = 0;
    Pack const* place = share.first;
    for (int left = share.entries; left > 0; left -= share.step) {
      Pack const pack = next;
      place += share.stride;
      if (left > share.step) next = load_once(place);
#pragma unroll
      for (int first = 0; first < pack_size; first += together) {
        Pair<Scalar> pairs[together];
#pragma unroll
        for (int k = 0; k < together; ++k) {
          pairs[k] = pair_at(stage, own, static_cast<unsigned>(pack >> 16 * (first + k)));
        }
#pragma unroll
        for (int k = 0; k < together; ++k) {
          Verdict const verdict = verdict_on(pairs[k]);
          has_borderline = verdict.is_possible && !verdict.is_certain ? 1 : has_borderline;
          if (verdict.is_certain && first + k < left) add(pairs[k], sum);
        }
      }
    }
    return has_borderline != 0;
  }

  __device__ void add_borderline(Stage<Scalar> const& stage, RowShare const& share,
                                 Tile const& tile, int lane, Point<Scalar> const& own,
                                 Sum& sum) const {
    Pack const* place = share.first;
    for (int left = share.entries; left > 0; left -= share.step, place += share.stride) {
#pragma unroll 1
      for (int k = 0; k < pack_size && k < left; ++k) {
        auto const entry = static_cast<std::uint16_t>(*place >> 16 * k);
        Pair<Scalar> pair = pair_at(stage, own, entry);
        Verdict const verdict = verdict_on(pair);
        if (verdict.is_certain || !verdict.is_possible) continue;
        unsigned const slot = entry >> level_bits;
        Block const block = list.blocks[tile.first_block + slot / block_size];
        if (list.measure(pair, tile.first + lane, block.first + slot % block_size, block.image)) {
          add(pair, sum);
        }
      }
    }
  }

  /// Gives the first lane of each row the sum of all.
  __device__ void add_parts(Sum& sum) const {
    constexpr int size = (sizeof(Sum) + sizeof(int) - 1) / sizeof(int);
    for (int bit = 0; bit < launch.lane_bits; ++bit) {
      int words[size]{};
      memcpy(words, &sum, sizeof sum);
#pragma unroll
      for (int& word : words) word = __shfl_xor_sync(all_lanes, word, 1 << bit);
      Sum other;
      memcpy(static_cast<void*>(&other), words, sizeof other);
      sum += other;
    }
  }
};

template <class Sums>
__global__ void PLESIO_REGISTER_LIMIT(Sums::registers)
    sum_bricks(__grid_constant__ Sums const sums) {
  extern __shared__ uint4 plesio_stage[];
#if __CUDA_ARCH__ >= 900
  // The launch may begin while the kernel before it is ending.
  asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
  sums(plesio_stage);
}

/// Unless a row `may_split`, one thread takes all of it.
template <class Sum, bool cutoffs_vary, class Scalar, class Add, class Store>
void run_staged_sums(StagedLauncher& launcher, cudaStream_t stream, List<Scalar> const& list,
                     bool may_split, Add const& add, Store const& store) {
  using Sums = StagedSums<Scalar, cutoffs_vary, Sum, Add, Store>;
  auto const* const kernel = reinterpret_cast<void const*>(sum_bricks<Sums>);
  auto const cutoff = static_cast<Scalar>(list.largest_cutoff);
  auto const width =
      static_cast<Scalar>(std::is_same_v<Scalar, double> ? list.borderline_width : 0);
  Sums sums{list,
            add,
            store,
            launcher.plan(kernel, Stage<Scalar>::slot_bytes, may_split),
            cutoff * cutoff - width,
            cutoff * cutoff + width};
  launcher.launch(kernel, sums.launch, stream, &sums);
}

}  // namespace plesio::detail::compact
