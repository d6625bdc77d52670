#pragma once

// Portable kernels that mark the near entries of one list, and copy the marked ones into another.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/arithmetic.hpp>
#include <plesio/detail/dispatch.hpp>

#include "portable/lanes.hpp"
#include "search/steps.hpp"

namespace plesio::detail::portable {

/// So many `lanes` share a row, and each has the loads of a `batch` of entries in flight together.
template <class Plain, int batch, int lanes>
struct MarkNear : search::NearChoice {
  template <class Team>
  PLESIO_FLATTEN KOKKOS_FUNCTION void operator()(Team const& team, int i) const {
    ListedRow<Plain> const row(listed, i);
    kept.mark(i, listed.rows.counts[i], [&](int first, int size) {
      return sum_lanes<std::uint32_t>(team, lanes, [&](int lane, std::uint32_t& own) {
        own += bits(row, listed.rows.at(i, first), lane, size);
      });
    });
  }

  /// One lane's marks for so many entries from the place `start` on.
  [[nodiscard]] KOKKOS_FUNCTION std::uint32_t bits(ListedRow<Plain> const& row, std::int64_t start,
                                                   int lane, int size) const {
    std::uint32_t word = 0;
    for (int base = lane; base < size; base += batch * lanes) {
      auto const place = [&](int k) {
        return start + min(base + k * lanes, size - 1) * listed.rows.column_stride;
      };
      int entries[batch];
      Vector others[batch];
      for (int k = 0; k < batch; ++k) entries[k] = listed.rows.indices[place(k)];
      for (int k = 0; k < batch; ++k) others[k] = row.position(entries[k]);
      for (int k = 0, column = base; k < batch; ++k, column += lanes) {
        Vector image{};
        bool const holds = row.holds(row.pair(place(k), entries[k], others[k], image));
        word |= static_cast<std::uint32_t>(holds && column < size) << column;
      }
    }
    return word;
  }
};

struct Copying : search::Copying {
  [[nodiscard]] KOKKOS_FUNCTION bool fits() const { return rows.holds(*totals); }

  /// The shift at `from`, or none if that is negative.
  KOKKOS_FUNCTION void copy_shift(std::int64_t from, std::int64_t to) const {
    rows.store(to, rows.indices[to], from >= 0 ? source.shift(from) : Shift{});
  }
};

/// Goes by the source's columns, which suits CSR rows on a GPU.
template <int lanes>
struct CopyInLanes {
  static constexpr int batch = KeepMask::word_size / lanes;

  Copying copying;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, int i) const {
    if (!copying.fits() || copying.rows.counts[i] == 0) return;
    in_lanes(team, lanes, [&](unsigned lane) { copy_share(i, lane); });
  }

  KOKKOS_FUNCTION void copy_share(int i, unsigned lane) const {
    Rows const& source = copying.source;
    std::int64_t const stride = source.column_stride;
    std::int64_t from = source.at(i, lane);
    std::int64_t to = copying.rows.at(i, 0);
    for (int first = 0, count = source.counts[i]; first < count; first += KeepMask::word_size) {
      std::uint32_t const word = copying.kept.word(i, first);
      int entries[batch];
      for (unsigned n = 0; n < batch; ++n) {
        bool const is_kept = (word >> (lane + n * lanes) & 1U) != 0;
        entries[n] = is_kept ? source.indices[from + stride * n * lanes] : no_neighbor;
      }
      for (unsigned n = 0; n < batch; ++n) {
        if (entries[n] == no_neighbor) continue;
        std::int64_t const place = to + count_bits(word & ((1U << (lane + n * lanes)) - 1));
        copying.rows.indices[place] = entries[n];
        if (source.shifts != nullptr) copying.copy_shift(from + stride * n * lanes, place);
      }
      from += KeepMask::word_size * stride;
      to += count_bits(word);
    }
  }
};

/// On the host, a row is contiguous in either layout.
struct CopyContiguous {
  Copying copying;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    Rows const& source = copying.source;
    Rows const& rows = copying.rows;
    if (!copying.fits()) return;
    int const length = i < rows.size && rows.counts[i] > 0 ? source.counts[i] : 0;
    bool const shifts = rows.shifts != nullptr;
    std::int64_t const start = rows.at(i, 0);
    std::int64_t to = start;
    for (int first = 0; first < length; first += KeepMask::word_size) {
      std::int64_t const from = source.at(i, first);
      std::uint32_t word = copying.kept.word(static_cast<int>(i), first);
      for (; word != 0; word &= word - 1, ++to) {
        rows.indices[to] = source.indices[from + lowest_bit(word)];
        if (shifts) copying.copy_shift(from + lowest_bit(word), to);
      }
    }
    for (; rows.padded() && to < start + rows.capacity; ++to) rows.store(to, no_neighbor, {});
  }
};

/// Goes by the columns of a GPU's table and pads them, so that its stores are coalesced.
struct CopyByColumn {
  /// Entries are moved this many at a time, so that their loads are in flight together.
  static constexpr int batch = 4;

  Copying copying;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    Rows const& source = copying.source;
    Rows const& rows = copying.rows;
    if (!copying.fits()) return;
    int const count = i < rows.size ? rows.counts[i] : 0;
    auto const width = static_cast<int>(rows.capacity);
    std::int64_t const start = count > 0 ? source.at(i, 0) : 0;
    std::int64_t to = rows.at(i, 0);
    std::uint32_t word = 0;
    int first = -KeepMask::word_size;
    for (int k = 0; k < width; k += batch) {
      std::int64_t from[batch];
      int entries[batch];
      for (int n = 0; n < batch; ++n) {
        while (word == 0 && k + n < count) {
          word = copying.kept.word(static_cast<int>(i), first += KeepMask::word_size);
        }
        from[n] = word != 0 ? start + (first + lowest_bit(word)) * source.column_stride : -1;
        word &= word - 1;
      }
      for (int n = 0; n < batch; ++n) {
        entries[n] = from[n] >= 0 ? source.indices[from[n]] : no_neighbor;
      }
      for (int n = 0; n < batch && k + n < width; ++n, to += rows.column_stride) {
        rows.indices[to] = entries[n];
        if (rows.shifts != nullptr) copying.copy_shift(from[n], to);
      }
    }
  }
};

template <class ExecutionSpace>
void copy_marked(ExecutionSpace const& exec, Copying const& copying) {
  constexpr char const* label = "plesio::select";
  Rows const& rows = copying.rows;
  auto const all_rows = rows.padded() ? rows.table_rows : rows.size;
  if constexpr (runs_on_host<ExecutionSpace>) {
    spaces::for_each(label, exec, all_rows, CopyContiguous{copying});
  } else if (rows.padded()) {
    spaces::for_each(label, exec, all_rows, CopyByColumn{copying});
  } else if (!copying.source.padded() &&
             copying.source.capacity <= std::int64_t{KeepMask::word_size} * rows.size) {
    // Short rows take their time waiting for loads, so more of them go at once.
    for_rows(label, exec, rows.size, 4, CopyInLanes<4>{copying});
  } else {
    for_rows(label, exec, rows.size, 8, CopyInLanes<8>{copying});
  }
}

}  // namespace plesio::detail::portable
