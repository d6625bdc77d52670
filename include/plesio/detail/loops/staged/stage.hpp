#pragma once

// On a GPU, the threads of a team *stage* their candidates in fast memory, each in its periodic
// image, so that an entry is an address there. A `Memory` says how they reach the list's arrays.

#include <cstdint>
#include <cstring>
#include <type_traits>

#include <plesio/detail/loops/adding.hpp>
#include <plesio/detail/loops/compact_list.hpp>

namespace plesio::detail::compact {

/// The element for an `entry` that has no level. Its address takes one instruction.
template <class T>
PLESIO_FUNCTION T element_of(T const* array, unsigned entry) {
  return *reinterpret_cast<T const*>(reinterpret_cast<char const*>(array) +
                                     entry * (sizeof(T) >> level_bits));
}

PLESIO_FUNCTION int point_of(Block const* blocks, unsigned entry) {
  unsigned const slot = entry >> level_bits;
  return blocks[slot / block_size].first + static_cast<int>(slot % block_size);
}

/// The points of so many `slots`. `get` takes an entry without its level.
template <class Memory, class Scalar, bool has_indices>
class Stage;

/// Loads of 16 and 8 bytes meet fewer bank conflicts than those of a whole point. Unless it
/// `has_indices`, it looks those up in the list, which costs nothing if they are not used.
template <class Memory, bool has_indices>
class Stage<Memory, double, has_indices> {
  using Xy = Planes::Xy;

 public:
  static constexpr int slot_bytes = sizeof(Xy) + sizeof(double) + (has_indices ? sizeof(int) : 0);

  PLESIO_FUNCTION Stage(void* memory, int slots, Block const* blocks, int const* order)
      : xy_(static_cast<Xy*>(memory)),
        z_(reinterpret_cast<double*>(xy_ + slots)),
        indices_(reinterpret_cast<int*>(z_ + slots)),
        blocks_(blocks),
        order_(order) {}

  PLESIO_FUNCTION void fetch(unsigned slot, List<double> const& list, unsigned point) const {
    Memory::copy(xy_ + slot, list.planes.xy + point);
    Memory::copy(z_ + slot, list.planes.z + point);
    if constexpr (has_indices) Memory::copy(indices_ + slot, order_ + point);
  }

  PLESIO_FUNCTION void move(unsigned slot, Vector const& by) const {
    Xy const xy = xy_[slot];
    xy_[slot] = {xy.x + by[0], xy.y + by[1]};
    z_[slot] += by[2];
  }

  [[nodiscard]] PLESIO_FUNCTION Point<double> get(unsigned entry) const {
    Xy const xy = element_of(xy_, entry);
    return {{xy.x, xy.y, element_of(z_, entry)},
            has_indices ? element_of(indices_, entry) : order_[point_of(blocks_, entry)]};
  }

 private:
  Xy* xy_;
  double* z_;
  int* indices_;
  Block const* blocks_;
  int const* order_;
};

template <class Memory, bool has_indices>
class Stage<Memory, float, has_indices> {
 public:
  static constexpr int slot_bytes = sizeof(Point<float>);

  PLESIO_FUNCTION Stage(void* memory, int /*slots*/, Block const* /*blocks*/, int const* /*order*/)
      : points_(static_cast<Point<float>*>(memory)) {}

  PLESIO_FUNCTION void fetch(unsigned slot, List<float> const& list, unsigned point) const {
    Memory::copy(points_ + slot, list.points_from(0) + point);
  }

  PLESIO_FUNCTION void move(unsigned slot, Triple<std::uint32_t> const& by) const {
    Point<float> const point = points_[slot];
    points_[slot] = {point.x + by, point.index};
  }

  [[nodiscard]] PLESIO_FUNCTION Point<float> get(unsigned entry) const {
    return element_of(points_, entry);
  }

 private:
  Point<float>* points_;
};

/// The data of so many `slots`, with each of their pieces in an array of its own.
template <class Memory, class Data>
class DataStage {
  static constexpr int bytes = sizeof(Stored<Data>);
  static constexpr int piece_bytes = min(bytes & -bytes, 16);
  static constexpr int pieces = has_data<Data> ? bytes / piece_bytes : 0;

  struct alignas(piece_bytes) Piece {
    std::uint32_t words[piece_bytes / 4];
  };

 public:
  static constexpr int slot_bytes = pieces * piece_bytes;

  PLESIO_FUNCTION DataStage(void* memory, int slots)
      : pieces_(static_cast<Piece*>(memory)), slots_(slots) {}

  PLESIO_FUNCTION void fetch(unsigned slot, void const* data, unsigned point) const {
    PLESIO_UNROLL
    for (int n = 0; n < pieces; ++n)
      Memory::copy(pieces_ + n * slots_ + slot,
                   static_cast<Piece const*>(data) + std::size_t{point} * pieces + n);
  }

  [[nodiscard]] PLESIO_FUNCTION Data get([[maybe_unused]] unsigned entry) const {
    Stored<Data> data{};
    if constexpr (has_data<Data>) {
      Piece all[pieces];
      PLESIO_UNROLL
      for (int n = 0; n < pieces; ++n) all[n] = element_of(pieces_ + n * slots_, entry);
      memcpy(static_cast<void*>(&data), all, bytes);
    }
    return data.value;
  }

 private:
  Piece* pieces_;
  int slots_;
};

/// All that is staged: the points, their kinds if cutoffs vary, and their data if those fit.
template <class Memory, class Scalar, class Data, bool has_kinds, bool has_indices>
struct Stages {
  using Points = Stage<Memory, Scalar, has_indices>;
  using Kinds = DataStage<Memory, std::conditional_t<has_kinds, int, NoData>>;
  static constexpr bool has_values =
      Points::slot_bytes + DataStage<Memory, Data>::slot_bytes + Kinds::slot_bytes <=
      Memory::most_slot_bytes;
  using Values = DataStage<Memory, std::conditional_t<has_values, Data, NoData>>;
  static constexpr int slot_bytes = Points::slot_bytes + Values::slot_bytes + Kinds::slot_bytes;

  PLESIO_FUNCTION Stages(void* memory, int slots, Block const* segment, int const* order)
      : points(memory, slots, segment, order),
        data(static_cast<char*>(memory) + slots * Points::slot_bytes, slots),
        kinds(static_cast<char*>(memory) + slots * (slot_bytes - Kinds::slot_bytes), slots),
        blocks(segment) {}

  [[nodiscard]] PLESIO_FUNCTION Data data_at(DataArray<Data> const& all, unsigned entry) const {
    if constexpr (has_values) {
      return data.get(entry);
    } else {
      return all[point_of(blocks, entry)];
    }
  }

  Points points;
  Values data;
  Kinds kinds;
  Block const* blocks;
};

}  // namespace plesio::detail::compact
