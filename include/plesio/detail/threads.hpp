#pragma once

// The threads that share the kernels of `Kokkos::Serial`. They are Plesio's own, because the pools
// of OpenMP and TBB hang in the child of a fork, which is how PyTorch starts its data loaders.

#include <cstdint>
#include <vector>

#include <plesio/detail/no_copy.hpp>

namespace plesio::detail::threads {

/// The cores that the calling thread may run on, or `OMP_NUM_THREADS` if that is fewer.
int available();

class Worker;

/// While it lives, the thread that made it shares its kernels with workers that no other crew has.
/// One that is made inside another has no effect.
class Crew : NoCopy {
 public:
  using Range = void (*)(void const* work, std::int64_t first, std::int64_t last);

  /// It has at most so many `threads`, which may be `all_cores`, and fewer for few `particles`.
  Crew(int threads, std::int64_t particles);
  ~Crew();

  /// Of the calling thread's crew, or else 1.
  static int size();

  /// Calls `work(first, last)` for ranges that cover `count` items, and waits for them.
  template <class Work>
  static void share(std::int64_t count, Work const& work) {
    run(count, &work, [](void const* own, std::int64_t first, std::int64_t last) {
      (*static_cast<Work const*>(own))(first, last);
    });
  }

 private:
  static void run(std::int64_t count, void const* work, Range range);

  std::vector<Worker*> workers_;
};

/// For the threads of a CPU. A Kokkos with no other back end than Serial only pretends to have any.
struct HostAtomics {
  template <class T>
  static T add(T* address, T value) {
    return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
  }
  template <class T>
  static void max(T* address, T value) {
    T seen{};
    __atomic_load(address, &seen, __ATOMIC_RELAXED);
    while (seen < value && !__atomic_compare_exchange(address, &seen, &value, true,
                                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
  }
  template <class T>
  static T exchange(T* address, T value) {
    return __atomic_exchange_n(address, value, __ATOMIC_RELAXED);
  }
  template <class T>
  static T compare_exchange(T* address, T expected, T value) {
    __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    return expected;
  }
  template <class T>
  static void clear_bits(T* address, T bits) {
    __atomic_fetch_and(address, ~bits, __ATOMIC_RELAXED);
  }
};

}  // namespace plesio::detail::threads
