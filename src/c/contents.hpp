#pragma once

#include <plesio/plesio.h>

#include "engine/list/list_memory.hpp"

namespace plesio::detail::c {

plesio_contents contents_of(engine::ListSnapshot const& list);

}  // namespace plesio::detail::c
