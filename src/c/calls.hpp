#pragma once

// What the functions of the C interface share. No exception leaves them.

#include <exception>

#include <plesio/plesio.h>
#include <plesio/error.hpp>

#include "c/arguments.hpp"
#include "c/handles.hpp"

namespace plesio::detail::c {

/// Sets the calling thread's message, and returns `status`.
plesio_status fail(plesio_status status, char const* cause) noexcept;

template <class Call>
plesio_status guarded(Call const& call) noexcept {
  fail(PLESIO_OK, "");
  try {
    keeping_current_gpu(call);
    return PLESIO_OK;
  } catch (InvalidInput const& error) {
    return fail(PLESIO_INVALID_INPUT, error.what());
  } catch (std::exception const& error) {
    return fail(PLESIO_ERROR, error.what());
  }
}

template <class Handle>
Handle& usable(char const* name, Handle* handle) {
  check_not_null(name, handle);
  if (!is_kokkos_running()) throw Error("Kokkos has been finalized");
  return *handle;
}

template <class Handle, class Make>
plesio_status create(Handle** handle, Make const& make) {
  return guarded([&] {
    check_not_null("the place for the handle", static_cast<void*>(handle));
    *handle = nullptr;
    *handle = new Handle(make());
  });
}

template <class Handle>
void destroy(Handle const* handle) noexcept {
  if (is_kokkos_running()) keeping_current_gpu([=] { delete handle; });
}

inline void check_memories(bool on_device, EdgeColumns const& own) {
  for (void const* const data :
       {own.i.data, own.j.data, own.shifts.data, own.vectors.data, own.distances.data})
    check_memory(on_device, "an array of the edges", data);
}

}  // namespace plesio::detail::c
