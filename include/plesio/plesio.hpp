#pragma once

// All of Plesio::plesio but sparse.hpp and cabana.hpp, which need Kokkos Kernels and Cabana.

#include <plesio/batch.hpp>
#include <plesio/box.hpp>
#include <plesio/builder.hpp>
#include <plesio/cell_list.hpp>
#include <plesio/cell_pairs.hpp>
#include <plesio/combine.hpp>
#include <plesio/edges.hpp>
#include <plesio/error.hpp>
#include <plesio/host_copy.hpp>
#include <plesio/index.hpp>
#include <plesio/limits.hpp>
#include <plesio/list_pairs.hpp>
#include <plesio/math.hpp>
#include <plesio/neighbor.hpp>
#include <plesio/neighbor_list.hpp>
#include <plesio/options.hpp>
#include <plesio/pair.hpp>
#include <plesio/pair_data.hpp>
#include <plesio/pair_loops.hpp>
#include <plesio/particles.hpp>
#include <plesio/permute.hpp>
#include <plesio/row.hpp>
#include <plesio/rules.hpp>
#include <plesio/skin.hpp>
#include <plesio/spatial_sort.hpp>
#include <plesio/special_bonds.hpp>
#include <plesio/statistics.hpp>
#include <plesio/traversal.hpp>
#include <plesio/triple.hpp>
#include <plesio/verlet_list.hpp>
#include <plesio/version.hpp>
