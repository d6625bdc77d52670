#pragma once

// What the handles of the C interface stand for.

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include <plesio/plesio.h>

#include "engine/update/updating_list.hpp"

namespace plesio::detail::c {

/// The host or the device, and the streams that a handle has used there.
struct Place {
  /// Starts Kokkos if that has not been done.
  explicit Place(bool wants_device);

  Context const& context_on(void* stream);

  bool on_device;
  /// That of Kokkos's default instance. Another takes long to make, so each stream keeps its own.
  Context home;

  struct Used {
    Context context;
    /// The last to name it.
    std::thread::id thread;
  };
  std::map<void*, Used> streams;
};

}  // namespace plesio::detail::c

// NOLINTBEGIN(readability-identifier-naming): the names are those of the C header.

struct plesio_list {
  bool on_device;
  plesio::detail::engine::BufferList list;
  /// Only while the last call to fill the list was an update.
  std::optional<plesio::detail::engine::UpdatingList> updating;
};

struct plesio_batch {
  bool on_device;
  plesio::detail::Systems systems;
  std::shared_ptr<void const> owner;
};

struct plesio_builder : plesio::detail::c::Place {
  plesio_builder(bool wants_device, plesio::Options const& options);

  [[nodiscard]] plesio::detail::threads::Crew crew(std::int64_t particles) const {
    return home.stream->crew(engine->options().threads, particles);
  }
  plesio_batch batch_of(std::vector<int> const& sizes, std::vector<plesio::Box> const& boxes,
                        void* stream);

  std::shared_ptr<plesio::detail::engine::Engine> engine;
  plesio::detail::engine::BufferList unfiltered;
};

// NOLINTEND(readability-identifier-naming)

namespace plesio::detail::c {

/// Once it has ended, no handle can be used or freed.
bool is_kokkos_running();

/// Calls `work`, and leaves the thread with the current GPU that it had. Kokkos chooses its own.
void keeping_current_gpu(std::function<void()> const& work);

/// Throws `InvalidInput` if `array` is known to lie where a builder of this kind cannot read it.
void check_memory(bool on_device, char const* name, void const* array);

}  // namespace plesio::detail::c
