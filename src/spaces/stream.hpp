#pragma once

// An execution-space instance of Kokkos as the engine's `Stream` and `Allocator`.

#include <Kokkos_Core.hpp>
#include <cmath>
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
#include "spaces/spaces.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "base/cuda_driver.hpp"
#endif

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

// NOLINTBEGIN(portability-template-virtual-member-function): each is valid for every space.
template <class ExecutionSpace>
class SpaceStream final : public Stream {
 public:
  explicit SpaceStream(ExecutionSpace const& exec) : exec_(exec) {}

  [[nodiscard]] ExecutionSpace const& exec() const { return exec_; }

  void wait() const override { wait_for(exec_); }

  void copy_to_host(void* host, void const* device, std::size_t bytes) const override {
    copy<Kokkos::HostSpace, ExecutionSpace>(host, device, bytes);
  }
  void copy_to_device(void* device, void const* host, std::size_t bytes) const override {
    copy<ExecutionSpace, Kokkos::HostSpace>(device, host, bytes);
  }

  [[nodiscard]] void* native() const override { return nullptr; }
  [[nodiscard]] bool is_capturing() const override { return false; }
  void attach_to_graph(Owner /*token*/) const override {}
  [[nodiscard]] bool is_serial() const override { return detail::is_serial<ExecutionSpace>; }
  // NOLINTEND(portability-template-virtual-member-function)

 private:
  template <class To, class From>
  void copy(void* to, void const* from, std::size_t bytes) const {
    if constexpr (runs_on_host<ExecutionSpace>) {
      wait();
      std::memcpy(to, from, bytes);
    } else {
      Kokkos::deep_copy(exec_, Unmanaged<To, char*>(static_cast<char*>(to), bytes),
                        Unmanaged<From, char const*>(static_cast<char const*>(from), bytes));
      wait();
    }
  }

  ExecutionSpace exec_;
};

/// The bytes that can still be had in the memory of `exec`; infinite if that is not known.
template <class ExecutionSpace>
double free_bytes(ExecutionSpace const& /*exec*/) {
  return runs_on_host<ExecutionSpace> ? free_host_bytes() : HUGE_VAL;
}

#ifdef KOKKOS_ENABLE_CUDA

/// A few bytes come from a GPU soonest if a kernel writes them to pinned memory. Pinning takes
/// long, so each host thread keeps one page.
class PinnedPage : NoCopy {
 public:
  static constexpr std::size_t size = 4096;

  PinnedPage() {
    if (cudaHostRegister(data(), size, cudaHostRegisterPortable | cudaHostRegisterMapped) !=
            cudaSuccess ||
        cudaHostGetDevicePointer(&mapped_, data(), 0) != cudaSuccess) {
      cudaGetLastError();
    }
  }
  ~PinnedPage() { cudaHostUnregister(data()); }

  [[nodiscard]] void* data() const { return page_.get(); }
  /// Its address for kernels, or null if it could not be pinned.
  [[nodiscard]] void* mapped() const { return mapped_; }

 private:
  struct alignas(size) Page {
    char bytes[size];
  };

  std::unique_ptr<Page> page_ = std::make_unique<Page>();
  void* mapped_ = nullptr;
};

struct CopyBytes {
  char* target;
  char const* source;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const { target[n] = source[n]; }
};

template <>
class SpaceStream<Kokkos::Cuda> final : public Stream {
 public:
  explicit SpaceStream(Kokkos::Cuda const& exec) : exec_(exec) {}

  [[nodiscard]] Kokkos::Cuda const& exec() const { return exec_; }

  void wait() const override { check(cudaStreamSynchronize(exec_.cuda_stream())); }

  void copy_to_host(void* host, void const* device, std::size_t bytes) const override {
    thread_local PinnedPage const page;
    if (bytes > PinnedPage::size || page.mapped() == nullptr) {
      check(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDefault, exec_.cuda_stream()));
      wait();
      return;
    }
    Kokkos::parallel_for(
        "plesio::read", range(exec_, static_cast<std::int64_t>(bytes)),
        CopyBytes{static_cast<char*>(page.mapped()), static_cast<char const*>(device)});
    wait();
    std::memcpy(host, page.data(), bytes);
  }

  void copy_to_device(void* device, void const* host, std::size_t bytes) const override {
    check(cudaMemcpyAsync(device, host, bytes, cudaMemcpyDefault, exec_.cuda_stream()));
    wait();
  }

  [[nodiscard]] void* native() const override { return exec_.cuda_stream(); }
  [[nodiscard]] bool is_serial() const override { return false; }

  [[nodiscard]] bool is_capturing() const override {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    check(cudaStreamIsCapturing(exec_.cuda_stream(), &status));
    return status != cudaStreamCaptureStatusNone;
  }

  void attach_to_graph(Owner token) const override {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    cudaGraph_t graph = nullptr;
    check(cudaStreamGetCaptureInfo(exec_.cuda_stream(), &status, nullptr, &graph));
    cudaUserObject_t object = nullptr;
    auto const release = [](void* held) { delete static_cast<Owner*>(held); };
    check(cudaUserObjectCreate(&object, new Owner(std::move(token)), release, 1,
                               cudaUserObjectNoDestructorSync));
    check(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  }

 private:
  static void check(cudaError_t result) {
    if (result != cudaSuccess) throw Error(message("CUDA failed: ", cudaGetErrorString(result)));
  }

  Kokkos::Cuda exec_;
};

inline double free_bytes(Kokkos::Cuda const& exec) {
  int integrated = 0;
  std::size_t bytes = 0;
  std::size_t total = 0;
  // A GPU that shares the host's memory counts cached files as used, though they give way.
  cudaDeviceGetAttribute(&integrated, cudaDevAttrIntegrated, exec.cuda_device());
  if (integrated != 0) return free_host_bytes();
  KeptContext const kept;
  bool const known = cudaSetDevice(exec.cuda_device()) == cudaSuccess &&
                     cudaMemGetInfo(&bytes, &total) == cudaSuccess;
  return known ? static_cast<double>(bytes) : HUGE_VAL;
}

#endif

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
