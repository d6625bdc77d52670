#pragma once

// What the handles of the C interface stand for. An execution space implements each.

#include <memory>
#include <vector>

#include <plesio/plesio.h>
#include <plesio/detail/input/edge_sources.hpp>
#include <plesio/detail/loops/pair_source.hpp>

#include "engine/list/list_memory.hpp"
#include "features/edge_columns.hpp"
#include "search/plan.hpp"

namespace plesio::detail::c {

class Handle {
 public:
  Handle() = default;
  Handle(Handle const&) = delete;
  Handle& operator=(Handle const&) = delete;
  virtual ~Handle() = default;
};

}  // namespace plesio::detail::c

// NOLINTBEGIN(readability-identifier-naming): the names are those of the C header.
struct plesio_list : plesio::detail::c::Handle {
  [[nodiscard]] virtual plesio::detail::engine::ListSnapshot snapshot() const = 0;
};

struct plesio_batch : plesio::detail::c::Handle {};

/// Its calls throw `InvalidInput` for a list or a batch in another memory.
struct plesio_builder : plesio::detail::c::Handle {
  [[nodiscard]] virtual std::unique_ptr<plesio_list> make_list() const = 0;
  [[nodiscard]] virtual std::unique_ptr<plesio_batch> make_batch(
      std::vector<int> const& sizes, std::vector<plesio::Box> const& boxes, void* stream) = 0;
  [[nodiscard]] virtual plesio::detail::Systems systems_of(plesio_batch const& batch) const = 0;

  virtual void build(plesio_list& list, plesio::detail::search::Input const& input,
                     void* stream) = 0;
  virtual bool update(plesio_list& list, plesio::detail::search::Input const& input, double skin,
                      plesio::detail::Step step, void* stream) = 0;
  [[nodiscard]] virtual bool finish(plesio_list& list, void* stream) = 0;
  virtual void write_edges(plesio_list const& list, plesio::detail::EdgeSources const& sources,
                           plesio::detail::features::EdgeColumns const& columns, void* stream) = 0;
};
// NOLINTEND(readability-identifier-naming)

namespace plesio::detail::c {

/// Starts Kokkos if that has not been done.
std::unique_ptr<plesio_builder> make_builder(bool on_device, Options const& options);

/// Once it has ended, no handle can be used or freed.
bool is_kokkos_running();

}  // namespace plesio::detail::c
