#pragma once

// Memory that grows with the job, and the error for memory that cannot be had.

#include <cstdint>
#include <exception>
#include <string>

#include <plesio/detail/arithmetic.hpp>
#include <plesio/error.hpp>

#include "base/context.hpp"

namespace plesio::detail {
inline namespace base {

/// `needed` and a little more, so that sizes that drift between rebuilds soon fit. Large totals
/// drift less.
constexpr std::int64_t with_headroom(std::int64_t needed) {
  return needed + max(needed / 64, min<std::int64_t>(needed / 16, 1 << 14));
}

class OutOfMemory : public Error {
 public:
  /// `what` needs `bytes` of `allocator`, which has only `available`.
  OutOfMemory(Allocator const& allocator, std::string const& what, double bytes, double available);
};

/// Throws `OutOfMemory` if `bytes` cannot be had. On the host, Linux would grant them, and kill the
/// program once it fills them.
void check_bytes(Allocator const& allocator, char const* what, double bytes);

/// Calls `allocate`, which takes `bytes` from `allocator`. If those cannot be had, it throws
/// `OutOfMemory`.
template <class Allocate>
void allocate_checked(Allocator const& allocator, char const* what, double bytes,
                      Allocate const& allocate) {
  check_bytes(allocator, what, bytes);
  try {
    allocate();
  } catch (std::exception const&) {
    throw OutOfMemory(allocator, what, bytes, allocator.free_bytes());
  }
}

/// Lays arrays out one after another. Without memory it only adds up their sizes.
class ArrayLayout {
 public:
  explicit ArrayLayout(void* memory = nullptr) : memory_(static_cast<char*>(memory)) {}

  /// The next array, or null if `count` is zero.
  template <class T>
  T* take(std::int64_t count) {
    char* const start = memory_ != nullptr && count > 0 ? memory_ + bytes_ : nullptr;
    bytes_ += round_up<std::int64_t>(count * sizeof(T), cache_line);
    return reinterpret_cast<T*>(start);
  }

  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

 private:
  static constexpr std::int64_t cache_line = 128;

  char* memory_;
  std::int64_t bytes_ = 0;
};

/// Bytes that are kept from one call to the next. Growing loses their contents.
class Buffer {
 public:
  explicit Buffer(char const* label) : label_(label) {}

  [[nodiscard]] void* data() const { return memory_.get(); }
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }
  [[nodiscard]] Owner const& owner() const { return memory_; }

  /// Makes the buffer exactly `bytes` long. The old memory goes first, to keep the peak low.
  void resize(Allocator const& allocator, std::int64_t bytes);

  void release() {
    memory_.reset();
    bytes_ = 0;
  }

  /// Grows the buffer to hold `count` values.
  template <class T>
  T* reserve(Allocator const& allocator, std::int64_t count) {
    constexpr auto size = static_cast<std::int64_t>(sizeof(T));
    if (bytes_ < count * size) resize(allocator, with_headroom(count) * size);
    return static_cast<T*>(data());
  }

  /// Grows the buffer to hold the arrays that `lay_out(ArrayLayout&)` takes, and returns what that
  /// returns. One allocation for many arrays keeps a builder's first build short.
  template <class LayOut>
  auto reserve_arrays(Allocator const& allocator, LayOut const& lay_out) {
    ArrayLayout sizes;
    lay_out(sizes);
    constexpr std::int64_t per_particle = 64;
    if (bytes_ < sizes.bytes()) {
      resize(allocator, with_headroom(divide_up(sizes.bytes(), per_particle)) * per_particle);
    }
    ArrayLayout arrays(data());
    return lay_out(arrays);
  }

 private:
  char const* label_;
  Owner memory_;
  std::int64_t bytes_ = 0;
};

/// The bytes that this process can still fill before Linux, its control group or its limit on
/// address space stops it. `root` is where /proc and /sys are. Without those, it is all the memory
/// that is installed.
double free_host_bytes(std::string const& root = "");

}  // namespace base
}  // namespace plesio::detail
