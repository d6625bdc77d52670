#pragma once

// Where the work and the memory of one call go. The engine knows no execution space: Kokkos, or
// another language's runtime, implements these two interfaces.

#include <cstddef>
#include <memory>

#include <plesio/detail/input/erased.hpp>
#include <plesio/detail/no_copy.hpp>
#include <plesio/detail/threads.hpp>

namespace plesio::detail {
inline namespace base {

/// Memory, or anything else that must stay alive, which is freed with its last owner.
using Owner = std::shared_ptr<void>;

/// A queue that runs work in order, such as a CUDA stream or a pool of host threads.
class Stream : NoCopy {
 public:
  virtual ~Stream() = default;

  /// Waits for this stream's work, and for nothing else.
  virtual void wait() const = 0;

  /// These copy after the work so far, and wait until they have.
  virtual void copy_to_host(void* host, void const* device, std::size_t bytes) const = 0;
  virtual void copy_to_device(void* device, void const* host, std::size_t bytes) const = 0;

  /// The queue of a GPU, such as its `cudaStream_t`, and on the host null.
  [[nodiscard]] virtual void* native() const = 0;

  /// Whether work is being recorded in a CUDA graph, so that nothing may wait or allocate.
  [[nodiscard]] virtual bool is_capturing() const = 0;

  /// While capturing: makes the graph an owner of `token`, whose deleter must not call CUDA.
  virtual void attach_to_graph(Owner const& /*token*/) const {}

  /// Whether its kernels run in the thread that launches them.
  [[nodiscard]] virtual bool is_serial() const = 0;

  /// Up to so many `threads` for the kernels of one call, if this stream has none of its own.
  [[nodiscard]] threads::Crew crew(int threads, std::int64_t particles) const {
    return {is_serial() ? threads : 0, particles};
  }

  template <class T>
  [[nodiscard]] T read(T const* device) const {
    T value{};
    copy_to_host(&value, device, sizeof value);
    return value;
  }

  /// The value that is so many `places` from the start of `column`.
  template <class Narrow, class Wide>
  [[nodiscard]] Wide read(Column<Narrow, Wide> const& column, std::int64_t places) const {
    return column.is_wide ? read(static_cast<Wide const*>(column.data) + places)
                          : read(static_cast<Narrow const*>(column.data) + places);
  }
};

/// Hands out the memory that a stream's kernels work in.
class Allocator : NoCopy {
 public:
  virtual ~Allocator() = default;

  /// Uninitialized memory, aligned to at least 64 bytes. Throws if there is none.
  [[nodiscard]] virtual Owner allocate(char const* label, std::size_t bytes) const = 0;

  /// The bytes that can still be had; infinite if that is not known.
  [[nodiscard]] virtual double free_bytes() const = 0;

  /// The name of the memory, for messages.
  [[nodiscard]] virtual char const* name() const = 0;
};

struct Context {
  std::shared_ptr<Stream const> stream;
  std::shared_ptr<Allocator const> allocator;
};

}  // namespace base
}  // namespace plesio::detail
