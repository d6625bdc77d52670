#include <plesio/detail/dispatch.hpp>

namespace plesio::detail::spaces {

std::recursive_mutex& scratch_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

}  // namespace plesio::detail::spaces
