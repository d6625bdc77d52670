#pragma once

// A thread block *stages* the candidates of its brick in shared memory, each in its periodic image,
// so that an entry is an address there.

#include <cuda_pipeline.h>
#include <cuda_runtime.h>

#include <cstdint>
#include <cstring>
#include <type_traits>

#include <plesio/detail/loops/adding.hpp>
#include <plesio/detail/loops/cuda/in_bricks.hpp>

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
template <class Scalar, bool has_indices>
class Stage;

/// Loads of 16 and 8 bytes meet fewer bank conflicts than those of a whole point. Unless it
/// `has_indices`, it looks those up in the list, which costs nothing if they are not used.
template <bool has_indices>
class Stage<double, has_indices> {
 public:
  static constexpr int slot_bytes =
      sizeof(double2) + sizeof(double) + (has_indices ? sizeof(int) : 0);

  __device__ Stage(uint4* memory, int slots, Block const* blocks, int const* order)
      : xy_(reinterpret_cast<double2*>(memory)),
        z_(reinterpret_cast<double*>(xy_ + slots)),
        indices_(reinterpret_cast<int*>(z_ + slots)),
        blocks_(blocks),
        order_(order) {}

  __device__ void fetch(unsigned slot, List<double> const& list, unsigned point) const {
    start_copy(xy_ + slot, list.planes.xy + point);
    start_copy(z_ + slot, list.planes.z + point);
    if constexpr (has_indices) start_copy(indices_ + slot, order_ + point);
  }

  __device__ void move(unsigned slot, Vector const& by) const {
    double2 const xy = xy_[slot];
    xy_[slot] = {xy.x + by[0], xy.y + by[1]};
    z_[slot] += by[2];
  }

  [[nodiscard]] __device__ Point<double> get(unsigned entry) const {
    double2 const xy = element_of(xy_, entry);
    unsigned const slot = entry >> level_bits;
    return {{xy.x, xy.y, element_of(z_, entry)},
            has_indices ? element_of(indices_, entry)
                        : order_[blocks_[slot / block_size].first + slot % block_size]};
  }

 private:
  double2* xy_;
  double* z_;
  int* indices_;
  Block const* blocks_;
  int const* order_;
};

template <bool has_indices>
class Stage<float, has_indices> {
 public:
  static constexpr int slot_bytes = sizeof(uint4);

  __device__ Stage(uint4* memory, int /*slots*/, Block const* /*blocks*/, int const* /*order*/)
      : points_(memory) {}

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

/// The data of so many `slots` of shared memory, with each of their pieces in an array of its own.
template <class Data>
class DataStage {
  static constexpr int bytes = sizeof(Stored<Data>);
  using Piece = std::conditional_t<bytes % 16 == 0, uint4,
                                   std::conditional_t<bytes % 8 == 0, uint2, unsigned>>;
  static constexpr int pieces = has_data<Data> ? bytes / sizeof(Piece) : 0;

 public:
  static constexpr int slot_bytes = pieces * sizeof(Piece);

  __device__ DataStage(void* memory, int slots)
      : pieces_(static_cast<Piece*>(memory)), slots_(slots) {}

  __device__ void fetch(unsigned slot, void const* data, unsigned point) const {
#pragma unroll
    for (int n = 0; n < pieces; ++n)
      start_copy(pieces_ + n * slots_ + slot,
                 static_cast<Piece const*>(data) + std::size_t{point} * pieces + n);
  }

  [[nodiscard]] __device__ Data get([[maybe_unused]] unsigned entry) const {
    Stored<Data> data{};
    if constexpr (has_data<Data>) {
      Piece all[pieces];
#pragma unroll
      for (int n = 0; n < pieces; ++n) all[n] = element_of(pieces_ + n * slots_, entry);
      memcpy(static_cast<void*>(&data), all, bytes);
    }
    return data.value;
  }

 private:
  Piece* pieces_;
  int slots_;
};

/// All that a brick stages: its points, their data, and if cutoffs vary their kinds.
template <class Scalar, class Data, bool has_kinds, bool has_indices>
struct Stages {
  using Points = Stage<Scalar, has_indices>;
  using Kinds = DataStage<std::conditional_t<has_kinds, int, NoData>>;
  static constexpr int slot_bytes =
      Points::slot_bytes + DataStage<Data>::slot_bytes + Kinds::slot_bytes;

  __device__ Stages(uint4* memory, int slots, Block const* blocks, int const* order)
      : points(memory, slots, blocks, order),
        data(reinterpret_cast<char*>(memory) + slots * Points::slot_bytes, slots),
        kinds(reinterpret_cast<char*>(memory) + slots * (slot_bytes - Kinds::slot_bytes), slots) {}

  Points points;
  DataStage<Data> data;
  Kinds kinds;
};

/// The part of a row that one lane takes: one pack out of each `1 << lane_bits`.
struct RowShare {
  Pack const* first;
  int stride;
  /// The entries from its first pack to the row's end, and from one of its packs to the next.
  int entries;
  int step;
  /// Its first pack.
  Pack loaded;
};

/// Unless a function `takes_indices` often, they are not staged.
template <class Scalar, bool cutoffs_vary, class Data, bool takes_indices>
struct StagedBrick {
  static constexpr bool is_double = std::is_same_v<Scalar, double>;
  /// So few have the squares of their cutoffs in shared memory.
  static constexpr int few_kinds = 8;

  using Staged = Stages<Scalar, Data, cutoffs_vary, cutoffs_vary || takes_indices>;

  List<Scalar> list;
  DataArray<Data> data;
  StagedLaunch launch;
  /// The square of the largest cutoff, less and plus the borderline width.
  Scalar inner;
  Scalar outer;

  /// Unless a row `may_split`, one thread takes all of it.
  StagedBrick(StagedLauncher& launcher, void const* kernel, List<Scalar> const& all,
              DataArray<Data> values, bool may_split)
      : list(all), data(values), launch(launcher.plan(kernel, Staged::slot_bytes, may_split)) {
    auto const cutoff = static_cast<Scalar>(list.largest_cutoff);
    auto const width = static_cast<Scalar>(is_double ? list.borderline_width : 0);
    inner = cutoff * cutoff - width;
    outer = cutoff * cutoff + width;
  }

  /// What a thread keeps of its row's particle.
  struct Own {
    Point<Scalar> point;
    Data data;
    /// With each kind, if there are few.
    Scalar const* squared_cutoffs;
  };

  /// All threads call it.
  [[nodiscard]] __device__ Own own_of(int point) const {
    Own own{list.point_at(point), data[point], nullptr};
    if constexpr (cutoffs_vary) own.squared_cutoffs = stage_cutoffs(point);
    return own;
  }

  [[nodiscard]] __device__ bool fits(Tile const& tile) const {
    return tile.is_shared && tile.blocks <= launch.blocks;
  }

  /// Stages a brick that fits, and returns the share of row `lane` of `tile` that goes to `part`.
  [[nodiscard]] __device__ RowShare start(Staged const& stage, Tile const& tile, int lane,
                                          int part) const {
    int const count =
        tile.has_entries(lane) ? list.counts[tile.first_segment * tile_size + lane] : 0;
    RowShare share{list.packs + tile.first_pack + (lane + part * tile.size),
                   tile.size << launch.lane_bits, count - part * pack_size,
                   pack_size << launch.lane_bits, 0};
    if (share.entries > 0) share.loaded = load_once(share.first);
    fill(stage, list.blocks + tile.first_block, tile.blocks);
    __syncthreads();
    return share;
  }

  /// Calls `run(by_kind)`, with a constant for `verdict_on`.
  template <class Run>
  __device__ void with_cutoffs(Run const& run) const {
    if constexpr (cutoffs_vary) {
      if (has_few_kinds()) return run(std::true_type());
    }
    run(std::false_type());
  }

  /// Calls `visit(pair, entry, is_certain)` for each entry, and for some padding. It tells whether
  /// that is a pair which is certain to be within its cutoff. Returns whether one may be
  /// borderline.
  template <bool by_kind, class Visit>
  __device__ bool for_entries(Staged const& stage, RowShare const& share, Own const& own,
                              Visit const& visit) const {
    constexpr int together = 2;
    int has_borderline = 0;
    Pack next = share.loaded;
    Pack const* place = share.first;
    for (int left = share.entries; left > 0; left -= share.step) {
      Pack const pack = next;
      place += share.stride;
      if (left > share.step) next = load_once(place);
#pragma unroll
      for (int first = 0; first < pack_size; first += together) {
        auto const entry = [&](int k) { return static_cast<unsigned>(pack >> 16 * (first + k)); };
        Pair<Scalar> pairs[together];
#pragma unroll
        for (int k = 0; k < together; ++k) pairs[k] = pair_at(stage, own.point, entry(k));
#pragma unroll
        for (int k = 0; k < together; ++k) {
          Verdict const verdict = verdict_on<by_kind>(stage, own, pairs[k], entry(k));
          has_borderline = verdict.is_possible && !verdict.is_certain ? 1 : has_borderline;
          visit(pairs[k], entry(k), verdict.is_certain && first + k < left);
        }
      }
    }
    return has_borderline != 0;
  }

  [[nodiscard]] __device__ Data data_at(Staged const& stage, unsigned entry) const {
    return stage.data.get(without_level(entry));
  }

  [[nodiscard]] __device__ Pair<Scalar> pair_at(Staged const& stage, Point<Scalar> const& own,
                                                unsigned entry) const {
    Pair<Scalar> pair = list.pair_of(own, stage.points.get(without_level(entry)), entry);
    // Both passes over a row must get the same, whatever the compiler would fuse.
    Triple<Scalar> const& d = pair.vector;
    pair.squared_distance = fma(d[2], d[2], fma(d[1], d[1], d[0] * d[0]));
    return pair;
  }

  struct Verdict {
    bool is_certain;
    bool is_possible;
  };

  template <bool by_kind>
  [[nodiscard]] __device__ Verdict verdict_on(Staged const& stage, Own const& own,
                                              Pair<Scalar> const& pair, unsigned entry) const {
    Scalar const squared = pair.squared_distance;
    if constexpr (by_kind) {
      // The slots of padding may hold anything.
      Scalar const limit =
          own.squared_cutoffs[stage.kinds.get(without_level(entry)) & (few_kinds - 1)];
      if constexpr (!is_double) return {squared < limit, false};
      Scalar const excess = squared - limit;
      return {excess < -list.borderline_width, excess <= list.borderline_width};
    }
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

 private:
  [[nodiscard]] __device__ bool has_few_kinds() const {
    return cutoffs_vary && list.point_kinds != nullptr && list.cutoffs.kinds <= few_kinds;
  }

  /// Returns those of `point`, which are ready after the next barrier.
  [[nodiscard]] __device__ Scalar const* stage_cutoffs(int point) const {
    __shared__ Scalar squares[few_kinds * few_kinds];
    if (!has_few_kinds()) return squares;
    int const kinds = list.cutoffs.kinds;
    if (threadIdx.x < kinds * kinds) {
      auto const cutoff = static_cast<Scalar>(list.cutoffs.table[threadIdx.x]);
      squares[threadIdx.x] = cutoff * cutoff;
    }
    return squares + kinds * list.point_kinds[point];
  }

  /// The list is much larger than the cache, and must not push the points out.
  __device__ static Pack load_once(Pack const* pack) {
    Pack value = 0;
    asm volatile("ld.global.cs.u64 %0, [%1];" : "=l"(value) : "l"(pack));
    return value;
  }

  /// The warps take the blocks in turn. Each lane looks one up, and then all copy each.
  __device__ void fill(Staged const& stage, Block const* blocks, int count) const {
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
        unsigned const point = __shfl_sync(all_lanes, own.first, k) + lane;
        stage.points.fetch(slot(k), list, point);
        stage.data.fetch(slot(k), data.stored, point);
        if (has_few_kinds()) stage.kinds.fetch(slot(k), list.point_kinds, point);
      }
      __pipeline_commit();
      auto const image = list.image_at(own.image);
      __pipeline_wait_prior(0);
      for (unsigned rest = __ballot_sync(all_lanes, own.image != list.home_image); rest != 0;
           rest &= rest - 1) {
        int const k = __ffs(static_cast<int>(rest)) - 1;
        auto const of_block = [&](int axis) { return __shfl_sync(all_lanes, image[axis], k); };
        stage.points.move(slot(k), {of_block(0), of_block(1), of_block(2)});
      }
    }
  }

  /// Only the lowest 16 bits of `entry` count.
  [[nodiscard]] __device__ static unsigned without_level(unsigned entry) {
    // The compiler would shift first, and then mask once for each array.
    unsigned plain = 0;
    asm("and.b32 %0, %1, %2;" : "=r"(plain) : "r"(entry), "n"(0xFFFF & ~level_mask));
    return plain;
  }
};

}  // namespace plesio::detail::compact
