#pragma once

namespace plesio {

/// The most particles in one build, ghosts and all systems of a batch included.
inline constexpr int max_particles = 1'000'000'000;

/// The largest value of `Rules::types`.
inline constexpr int max_types = 32768;

}  // namespace plesio
