#include "base/memory.hpp"

#include "base/message.hpp"

namespace plesio::detail {
inline namespace base {

OutOfMemory::OutOfMemory(Allocator const& allocator, std::string const& what, double bytes,
                         double available)
    : Error(message("out of memory: ", what, " needs ", Rough{bytes}, " bytes in ",
                    allocator.name(),
                    available < bytes ? message(", where ", Rough{available}, " are free") : "",
                    "; check the cutoff and its unit")) {}

void check_bytes(Allocator const& allocator, char const* what, double bytes) {
  constexpr double worth_asking = 1 << 25;
  if (bytes < worth_asking) return;
  double const available = allocator.free_bytes();
  if (bytes > available) throw OutOfMemory(allocator, what, bytes, available);
}

void Buffer::resize(Allocator const& allocator, std::int64_t bytes) {
  release();
  if (bytes == 0) return;
  allocate_checked(allocator, label_, static_cast<double>(bytes),
                   [&] { memory_ = allocator.allocate(label_, bytes); });
  bytes_ = bytes;
}

}  // namespace base
}  // namespace plesio::detail
