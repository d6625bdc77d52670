#pragma once

// The kernels between the caller's fields and buffers. A buffer has a row for each send entry, in
// which the fields follow each other, each on a multiple of 8 bytes.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/mpi/detail/erased.hpp>

#include "mpi/router.hpp"

namespace plesio::detail::mpi {

inline std::int64_t words_in_row(FieldRows const& field) {
  return divide_up<std::int64_t>(field.row_bytes(), 8);
}

/// One field's part of each row of a buffer. The first `head_rows` rows lie apart from the rest.
struct BufferColumn {
  std::uint64_t* head;
  std::uint64_t* tail;
  std::int64_t head_rows;
  std::int64_t row_words;

  template <class T>
  [[nodiscard]] KOKKOS_FUNCTION T* row(std::int64_t n) const {
    return reinterpret_cast<T*>(n < head_rows ? head + n * row_words
                                              : tail + (n - head_rows) * row_words);
  }
};

/// Calls `visit(n, value&)` for each `T` in row `i` of `field`.
template <class T, class Visit>
KOKKOS_FUNCTION void for_values(FieldRows const& field, std::int64_t i, Visit const& visit) {
  std::int64_t const parts = field.element_bytes / static_cast<int>(sizeof(T));
  if (parts == 1 && field.extents[1] == 1) {
    // NOLINTNEXTLINE(misc-const-correctness): some visitors write.
    T* const row = static_cast<T*>(field.data) + i * field.strides[0];
    for (std::int64_t j = 0, size = field.extents[0], step = field.strides[1]; j < size; ++j)
      visit(j, row[j * step]);
    return;
  }
  std::int64_t n = 0;
  for (std::int64_t j = 0; j < field.extents[0]; ++j) {
    for (std::int64_t k = 0; k < field.extents[1]; ++k) {
      // NOLINTNEXTLINE(misc-const-correctness): some visitors write.
      T* const element =
          static_cast<T*>(field.data) +
          parts * (i * field.strides[0] + j * field.strides[1] + k * field.strides[2]);
      for (std::int64_t part = 0; part < parts; ++part) visit(n++, element[part]);
    }
  }
}

template <class T>
KOKKOS_FUNCTION Vector position_in(FieldRows const& x, std::int64_t i) {
  T const* const row = static_cast<T const*>(x.data) + i * x.strides[0];
  return {row[0], row[x.strides[1]], x.extents[0] > 2 ? row[2 * x.strides[1]] : 0};
}

/// Packs the rows that `send_list` names, or without it those from `first` on.
template <class Word>
struct Pack {
  FieldRows field;
  BufferColumn buffer;
  SendEntry const* send_list;
  std::int64_t first;

  KOKKOS_FUNCTION void operator()(std::int64_t slot) const {
    auto* const row = buffer.row<Word>(slot);
    for_values<Word>(field, send_list != nullptr ? send_list[slot].particle : first + slot,
                     [&](std::int64_t n, Word const& word) { row[n] = word; });
  }
};

/// Packs the positions of images.
template <class T>
struct PackImages {
  FieldRows x;
  BufferColumn buffer;
  SendEntry const* send_list;
  Target const* targets;
  Triple<Vector> vectors;

  KOKKOS_FUNCTION void operator()(std::int64_t slot) const {
    Vector const position = position_in<T>(x, send_list[slot].particle);
    Vector const move = combine(targets[send_list[slot].target].shift, vectors);
    auto* const row = buffer.row<T>(slot);
    for (int k = 0; k < x.extents[0]; ++k) row[k] = static_cast<T>(add(position[k], move[k]));
  }
};

struct PackSpheres {
  OwnedSpheres owned;
  BufferColumn buffer;
  SendEntry const* send_list;

  KOKKOS_FUNCTION void operator()(std::int64_t slot) const {
    *buffer.row<Sphere>(slot) = owned.sphere(send_list[slot].particle);
  }
};

/// Stores a buffer in the rows from `first` on.
template <class Word>
struct Unpack {
  FieldRows field;
  BufferColumn buffer;
  std::int64_t first;

  KOKKOS_FUNCTION void operator()(std::int64_t slot) const {
    auto const* const row = buffer.row<Word>(slot);
    for_values<Word>(field, first + slot, [&](std::int64_t n, Word& word) { word = row[n]; });
  }
};

/// Adds a buffer to the rows that `send_list` names.
template <class T>
struct AddUp {
  FieldRows field;
  BufferColumn buffer;
  SendEntry const* send_list;

  KOKKOS_FUNCTION void operator()(std::int64_t first) const {
    if (!send_list[first].is_first) return;
    for (std::int64_t slot = first; slot >= 0; slot = send_list[slot].next) {
      auto const* const row = buffer.row<T>(slot);
      for_values<T>(field, send_list[slot].particle,
                    [&](std::int64_t n, T& sum) { sum += row[n]; });
    }
  }
};

/// Copies rows to a longer view of the same type.
template <class Word>
struct CopyRows {
  FieldRows from;
  FieldRows to;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    std::int64_t const parts = from.element_bytes / static_cast<int>(sizeof(Word));
    for_values<Word>(to, i, [&](std::int64_t n, Word& word) {
      std::int64_t const element = n / parts;
      std::int64_t const place = i * from.strides[0] + element / from.extents[1] * from.strides[1] +
                                 element % from.extents[1] * from.strides[2];
      word = static_cast<Word const*>(from.data)[place * parts + n % parts];
    });
  }
};

/// Moves positions into the box.
template <class T>
struct WrapPositions {
  FieldRows x;
  Decomposition decomposition;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    Shift const shift = decomposition.wrap(position_in<T>(x, i));
    if (shift == Shift{}) return;
    Vector const move = combine(shift, decomposition.vectors);
    for_values<T>(x, i, [&](std::int64_t k, T& value) {
      value = static_cast<T>(add(value, move[static_cast<int>(k)]));
    });
  }
};

/// Each of these runs `Kernel<T>{field, arguments...}` for `rows`, with the `T` that suits `field`.
template <class ExecutionSpace>
struct FieldLauncher {
  ExecutionSpace const& exec;
  char const* label;
  std::int64_t rows;

  template <template <class> class Kernel, class... Arguments>
  void by_word(FieldRows const& field, Arguments const&... arguments) const {
    if (field.word_bytes == 8) {
      run(Kernel<std::uint64_t>{field, arguments...});
    } else if (field.word_bytes == 4) {
      run(Kernel<std::uint32_t>{field, arguments...});
    } else {
      run(Kernel<unsigned char>{field, arguments...});
    }
  }

  template <template <class> class Kernel, class... Arguments>
  void by_real(FieldRows const& field, Arguments const&... arguments) const {
    if (field.number == Number::float64) {
      run(Kernel<double>{field, arguments...});
    } else {
      run(Kernel<float>{field, arguments...});
    }
  }

  /// Signed integers add as unsigned ones do.
  template <template <class> class Kernel, class... Arguments>
  void by_number(FieldRows const& field, Arguments const&... arguments) const {
    if (field.number == Number::int64) {
      run(Kernel<std::uint64_t>{field, arguments...});
    } else if (field.number == Number::int32) {
      run(Kernel<std::uint32_t>{field, arguments...});
    } else {
      by_real<Kernel>(field, arguments...);
    }
  }

  template <class Kernel>
  void run(Kernel const& kernel) const {
    if (rows > 0) Kokkos::parallel_for(label, range(exec, rows), kernel);
  }
};

}  // namespace plesio::detail::mpi
