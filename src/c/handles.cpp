#include "c/handles.hpp"

#include <Kokkos_Core.hpp>
#include <cstdlib>
#include <mutex>
#include <utility>

#include <plesio/batch.hpp>

#include "spaces/stream.hpp"

using namespace plesio;
using namespace plesio::detail;

namespace {

void start_kokkos() {
  if (Kokkos::is_initialized()) return;
#ifdef KOKKOS_ENABLE_CUDA
  // Kokkos would end the program.
  int devices = 0;
  if (cudaError_t const result = cudaGetDeviceCount(&devices); result != cudaSuccess) {
    throw Error(message("this build of Plesio needs a GPU: ", cudaGetErrorString(result)));
  }
#endif
#if KOKKOS_VERSION >= 30700
  if (Kokkos::is_finalized()) return;
#endif
  Kokkos::initialize(quiet_settings());
  std::atexit([] {
    if (Kokkos::is_initialized()) Kokkos::finalize();
  });
}

Context default_context(bool on_device) {
  using Device = Kokkos::DefaultExecutionSpace;
  if (on_device && runs_on_host<Device>)
    throw InvalidInput("this build of Plesio has no device: ask for PLESIO_HOST");
  static std::mutex mutex;
  static bool has_started = false;
  std::scoped_lock const lock(mutex);
  if (!has_started) start_kokkos();
  has_started = true;
  if (!c::is_kokkos_running()) throw Error("Kokkos has been finalized");
  if (on_device) return spaces::context_of(Device());
  return spaces::context_of(Kokkos::DefaultHostExecutionSpace());
}

}  // namespace

bool c::is_kokkos_running() { return Kokkos::is_initialized(); }

void c::keeping_current_gpu(std::function<void()> const& work) {
#ifdef KOKKOS_ENABLE_CUDA
  KeptContext const kept;
#endif
  work();
}

void c::check_memory([[maybe_unused]] bool on_device, [[maybe_unused]] char const* name,
                     [[maybe_unused]] void const* array) {
#ifdef KOKKOS_ENABLE_CUDA
  cudaPointerAttributes found{};
  if (array == nullptr) return;
  if (cudaPointerGetAttributes(&found, array) != cudaSuccess) {
    cudaGetLastError();
    return;
  }
  if (!on_device && found.type == cudaMemoryTypeDevice)
    throw InvalidInput(message(name, " is on a GPU, but the builder is on the host"));
  if (!on_device || found.type != cudaMemoryTypeUnregistered) return;
  int reads_host = 0;
  cudaDeviceGetAttribute(&reads_host, cudaDevAttrPageableMemoryAccess,
                         Kokkos::Cuda().cuda_device());
  if (reads_host == 0)
    throw InvalidInput(message(name, " is on the host, but the builder is on a GPU"));
#endif
}

plesio_builder::plesio_builder(bool wants_device, Options const& options)
    : Place(wants_device),
      engine(std::make_shared<engine::Engine>(*home.stream, options)),
      unfiltered(*home.allocator) {}

c::Place::Place(bool wants_device) : on_device(wants_device), home(default_context(on_device)) {}

Context const& c::Place::context_on(void* stream) {
#ifdef KOKKOS_ENABLE_CUDA
  // Kokkos makes its GPU the current one only when it launches a kernel.
  if (on_device) cudaSetDevice(Kokkos::Cuda().cuda_device());
  // This one handle stands for another stream in each thread.
  if (on_device && stream == cudaStreamPerThread &&
      std::exchange(stream_owner, std::this_thread::get_id()) != std::this_thread::get_id() &&
      contexts.count(stream) > 0)
    cudaDeviceSynchronize();
  if (on_device && contexts.count(stream) == 0)
    contexts[stream] = spaces::context_of(Kokkos::Cuda(static_cast<cudaStream_t>(stream)));
  if (on_device) return contexts[stream];
#endif
  if (stream == nullptr) return home;
  throw InvalidInput(message("the stream must be null in ", home.allocator->name(), " memory"));
}

plesio_batch plesio_builder::batch_of(std::vector<int> const& sizes, std::vector<Box> const& boxes,
                                      void* stream) {
  return spaces::with_space(*context_on(stream).stream, [&](auto const& exec) {
    Boxes<std::decay_t<decltype(exec)>> const made(Batch(exec, sizes, boxes));
    return plesio_batch{on_device, made.systems, made.owner};
  });
}
