#include <plesio/detail/dispatch.hpp>
#include <plesio/detail/loops/side_effects.hpp>

namespace plesio::detail::spaces {

std::recursive_mutex& scratch_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

}  // namespace plesio::detail::spaces

unsigned char const* plesio::detail::unknown_address() {
  static unsigned char const zero = 0;
  unsigned char const* address = &zero;
  // This hides it from an optimizer that sees the whole program too.
  asm("" : "+r"(address) : : "memory");
  return address;
}
