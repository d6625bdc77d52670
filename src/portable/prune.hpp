#pragma once

// Marks the entries of a list that are now within their cutoffs.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/dispatch.hpp>
#include <plesio/detail/list/keep_mask.hpp>
#include <plesio/detail/list/listed_rows.hpp>

namespace plesio::detail::portable {

/// A thread has the loads of a `batch` of entries in flight together.
template <class Plain, int batch>
struct MarkNear {
  ListedRows listed;
  KeepMask kept;

  PLESIO_FLATTEN KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    auto const i = static_cast<int>(n);
    Rows const& rows = listed.rows;
    ListedRow<Plain> const row(listed, i);
    std::int64_t const start = rows.at(i, 0);
    kept.mark(i, rows.counts[i], [&](int first, int size) {
      std::uint32_t bits = 0;
      for (int base = 0; base < size; base += batch) {
        auto const place = [&](int k) {
          return start + (first + min(base + k, size - 1)) * rows.column_stride;
        };
        int entries[batch];
        Vector others[batch];
        for (int k = 0; k < batch; ++k) entries[k] = rows.indices[place(k)];
        for (int k = 0; k < batch; ++k) others[k] = row.position(entries[k]);
        for (int k = 0; k < batch; ++k) {
          Vector image{};
          bool const holds = row.holds(row.pair(place(k), entries[k], others[k], image));
          bits |= static_cast<std::uint32_t>(holds && base + k < size) << (base + k);
        }
      }
      return bits;
    });
  }
};

template <class ExecutionSpace, class Plain>
void mark_near(ExecutionSpace const& exec, ListedRows const& listed, KeepMask const& kept,
               Plain* /*tag*/) {
  constexpr int batch = runs_on_host<ExecutionSpace> || std::is_void_v<Plain> ? 1 : 8;
  spaces::for_each("plesio::mark_near", exec, listed.rows.size,
                   MarkNear<Plain, batch>{listed, kept});
}

}  // namespace plesio::detail::portable
