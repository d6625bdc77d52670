#pragma once

// An execution-space instance of Kokkos as the engine's `Stream` and `Allocator`.

#include <Kokkos_Core.hpp>
#include <cstring>
#include <memory>
#include <utility>

#include <plesio/detail/dispatch.hpp>
#include <plesio/detail/kokkos_bridge.hpp>
#include <plesio/detail/no_copy.hpp>
#include <plesio/error.hpp>

#include "base/context.hpp"
#include "base/memory.hpp"
#include "base/message.hpp"
#include "spaces/gpu.hpp"
#include "spaces/spaces.hpp"

namespace plesio::detail::spaces {

/// Shows a scope to Kokkos's profiling tools.
class Region : NoCopy {
 public:
  explicit Region(char const* name) { Kokkos::Profiling::pushRegion(name); }
  ~Region() { Kokkos::Profiling::popRegion(); }
};

template <class Space, class T>
using Unmanaged =
    Kokkos::View<T, typename Space::memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

/// This one is for the host.
// NOLINTBEGIN(portability-template-virtual-member-function): each is valid for every space.
template <class ExecutionSpace, bool on_host = runs_on_host<ExecutionSpace>>
class SpaceStream final : public Stream {
 public:
  explicit SpaceStream(ExecutionSpace const& exec) : exec_(exec) {}

  [[nodiscard]] ExecutionSpace const& exec() const { return exec_; }

  void wait() const override { wait_for(exec_); }

  void copy_to_host(void* host, void const* device, std::size_t bytes) const override {
    wait();
    std::memcpy(host, device, bytes);
  }
  void copy_to_device(void* device, void const* host, std::size_t bytes) const override {
    wait();
    std::memcpy(device, host, bytes);
  }

  [[nodiscard]] void* native() const override { return nullptr; }
  [[nodiscard]] bool is_capturing() const override { return false; }
  [[nodiscard]] bool is_serial() const override { return detail::is_serial<ExecutionSpace>; }
  // NOLINTEND(portability-template-virtual-member-function)

 private:
  ExecutionSpace exec_;
};

#ifdef PLESIO_HAS_GPU

template <>
class SpaceStream<gpu::Space, false> final : public Stream {
 public:
  explicit SpaceStream(gpu::Space const& exec) : exec_(exec) {}

  [[nodiscard]] gpu::Space const& exec() const { return exec_; }

  void wait() const override { gpu::wait(exec_); }

  void copy_to_host(void* host, void const* device, std::size_t bytes) const override {
    gpu::copy_to_host(exec_, host, device, bytes);
  }
  void copy_to_device(void* device, void const* host, std::size_t bytes) const override {
    gpu::copy_to_device(exec_, device, host, bytes);
  }

  [[nodiscard]] void* native() const override { return gpu::queue_of(exec_); }
  [[nodiscard]] bool is_capturing() const override { return gpu::is_capturing(exec_); }
  [[nodiscard]] bool is_serial() const override { return false; }

#ifdef KOKKOS_ENABLE_CUDA
  void attach_to_graph(Owner const& token) const override { gpu::attach_to_graph(exec_, token); }
#endif

 private:
  gpu::Space exec_;
};

#endif

/// The bytes that can still be had in the memory of `exec`; infinite if that is not known.
template <class ExecutionSpace>
double free_bytes([[maybe_unused]] ExecutionSpace const& exec) {
  if constexpr (runs_on_host<ExecutionSpace>) {
    return free_host_bytes();
  } else {
    return gpu::free_bytes(exec);
  }
}

/// The instance behind a stream that `context_of` has made for this execution space.
template <class ExecutionSpace>
ExecutionSpace const& exec_of(Stream const& stream) {
  return static_cast<SpaceStream<ExecutionSpace> const&>(stream).exec();
}

/// Allocates labelled views, which Kokkos's profiling tools see.
template <class ExecutionSpace>
class SpaceAllocator final : public Allocator {
 public:
  explicit SpaceAllocator(ExecutionSpace const& exec) : exec_(exec) {}

  [[nodiscard]] Owner allocate(char const* label, std::size_t bytes) const override {
    using View = Kokkos::View<char*, typename ExecutionSpace::memory_space>;
    auto const view = std::make_shared<View>(detail::allocate<View>(exec_, label, bytes));
    return {view, view->data()};
  }

  [[nodiscard]] double free_bytes() const override { return spaces::free_bytes(exec_); }
  [[nodiscard]] char const* name() const override { return ExecutionSpace::memory_space::name(); }

 private:
  ExecutionSpace exec_;
};

template <class ExecutionSpace>
Context context_of(ExecutionSpace const& exec) {
  return {std::make_shared<SpaceStream<ExecutionSpace>>(exec),
          std::make_shared<SpaceAllocator<ExecutionSpace>>(exec)};
}

/// Waits for `exec`, and returns what is at `address` in its memory.
template <class ExecutionSpace, class T>
T read_back(ExecutionSpace const& exec, T const* address) {
  return SpaceStream<ExecutionSpace>(exec).read(address);
}

/// Returns `work(exec)` for the instance behind a stream that `context_of` has made.
template <class Work>
auto with_space(Stream const& stream, Work const& work) {
#define PLESIO_TRY(Space) \
  if (auto const* own = dynamic_cast<SpaceStream<Space> const*>(&stream)) return work(own->exec());
  PLESIO_FOR_EACH_SPACE(PLESIO_TRY)
#undef PLESIO_TRY
  throw Error("the stream is of no execution space");
}

template <class Kernel>
void for_each(char const* label, Stream const& stream, std::int64_t size, Kernel const& kernel) {
  with_space(stream, [&](auto const& exec) { for_each(label, exec, size, kernel); });
}

}  // namespace plesio::detail::spaces
