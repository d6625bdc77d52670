#pragma once

// Systems whose sizes or densities differ widely. docs/performance.md describes them.

#include <plesio/io/snapshot.hpp>
#include <plesio/rules.hpp>

namespace plesio::support {

/// Random spheres in a periodic cube, sorted in space, whose volumes add up to 0.6 of it. Their
/// radii go from 0.5 to `ratio` times that, with a density of r⁻⁴.
io::Snapshot grains(int count, double ratio);

/// Those of 1:1.5, of which four are twenty times as large.
io::Snapshot grains_with_boulders(int count);

/// Their contacts, with a skin of 0.1.
Rules grain_rules();

/// Random points of a Plummer sphere of scale 1, in an open box.
io::Snapshot plummer_sphere(int count);

}  // namespace plesio::support
