#pragma once

#include <optional>

#include <plesio/box.hpp>
#include <plesio/detail/input/positions.hpp>
#include <plesio/detail/input/systems.hpp>

namespace plesio::detail {

/// What the caller says that a list was built from.
struct EdgeSources {
  Positions particles;
  std::optional<Positions> queries;
  /// Open in a batch.
  Box box;
  Systems systems;

  [[nodiscard]] Positions const& of_rows() const { return queries ? *queries : particles; }
};

}  // namespace plesio::detail
