#pragma once

// Where a call from Python runs, and where its memory comes from.

#include <nanobind/nanobind.h>

#include <atomic>
#include <cstdint>
#include <exception>
#include <optional>

#include <plesio/options.hpp>

#include "arrays.hpp"
#include "kernels.hpp"
#include "turn.hpp"

#ifdef PLESIO_NATIVE_CUDA
#include "cuda/launch/launcher.hpp"
#endif

namespace plesio::detail::python {

/// What `set_num_threads` has set.
inline std::atomic<int> thread_count{all_cores};

/// Makes a GPU the current one while it lives. For the host it does nothing.
#ifdef PLESIO_NATIVE_CUDA
class CurrentDevice {
 public:
  explicit CurrentDevice(int device) {
    if (device != host) guard_.emplace(device);
  }

 private:
  std::optional<cuda::DeviceGuard> guard_;
};
#else
struct CurrentDevice {
  explicit CurrentDevice(int /*device*/) {}
};
#endif

/// An exception from Python, such as Ctrl-C's, on its way through the engine. That takes any
/// `std::exception` from an allocator for a lack of memory.
struct Raised {
  std::exception_ptr error;
};

/// Takes arrays of bytes from NumPy, PyTorch or CuPy.
std::shared_ptr<Allocator const> framework_allocator(nanobind::callable make_bytes, int device);

/// Calls `work(stream)` without Python's lock. The stream is the host's, or one of a GPU, which is
/// the current one meanwhile.
template <class Work>
void run_on(int device, std::uintptr_t stream, Work const& work) try {
  Turn const turn;
  CurrentDevice const current(device);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): Python has streams as numbers.
  work(context_on(device, reinterpret_cast<void*>(stream)).stream);
} catch (Raised const& raised) {
  std::rethrow_exception(raised.error);
}

}  // namespace plesio::detail::python
