#pragma once

#include <string>

#include "suite.hpp"

namespace plesio::perf {

inline constexpr int nearest_count = 50;

void add_uneven_builds(Suite& suite);

/// The peers, on so many grains or points of a Plummer sphere.
void add_lammps_grains(Suite& suite, std::string const& name, int count, std::string const& ratio);
void add_arborx_nearest(Suite& suite, std::string const& name, int count);
void add_python_nearest(Suite& suite, std::string const& name, int count);

}  // namespace plesio::perf
