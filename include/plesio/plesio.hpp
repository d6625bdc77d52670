#pragma once

// All of Plesio::plesio.

#include <plesio/box.hpp>
#include <plesio/builder.hpp>
#include <plesio/cell_list.hpp>
#include <plesio/error.hpp>
#include <plesio/host_copy.hpp>
#include <plesio/neighbor_list.hpp>
#include <plesio/options.hpp>
#include <plesio/permute.hpp>
#include <plesio/triple.hpp>
