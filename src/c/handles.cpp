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
  spaces::gpu::require_device();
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
  [[maybe_unused]] spaces::gpu::KeptDevice const kept;
  work();
}

void c::check_memory(bool on_device, char const* name, void const* array) {
  using spaces::gpu::Reader;
  Reader const reader = array != nullptr ? spaces::gpu::reader_of(array) : Reader::any;
  if (!on_device && reader == Reader::device)
    throw InvalidInput(message(name, " is on a GPU, but the builder is on the host"));
  if (on_device && reader == Reader::host)
    throw InvalidInput(message(name, " is on the host, but the builder is on a GPU"));
}

plesio_builder::plesio_builder(bool wants_device, Options const& options)
    : Place(wants_device),
      engine(std::make_shared<engine::Engine>(*home.stream, options)),
      unfiltered(*home.allocator) {}

c::Place::Place(bool wants_device) : on_device(wants_device), home(default_context(on_device)) {}

Context const& c::Place::context_on(void* stream) {
#ifdef PLESIO_HAS_GPU
  if (on_device) {
    namespace gpu = spaces::gpu;
    Used& used = streams[stream];
    Context& context = used.context;
    auto const thread = std::this_thread::get_id();
    gpu::enter(stream, std::exchange(used.thread, thread) != thread && context.stream);
    if (!context.stream || !gpu::is_on(spaces::exec_of<gpu::Space>(*context.stream), stream))
      context = spaces::context_of(gpu::instance_on(stream));
    return context;
  }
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
