#pragma once

// What `plesio build` does on one rank and on many.

#include <Kokkos_Core.hpp>
#include <map>
#include <vector>

#include <plesio/builder.hpp>

#include "report.hpp"
#include "support/brute_force.hpp"
#include "support/system.hpp"

namespace plesio::runner {

/// Builds the lists that a request asks for. It keeps its memory from one frame to the next.
class TimedBuilder {
 public:
  explicit TimedBuilder(BuildRequest const& request) : request_(request) {}

  /// Notes in `report` what ran and how long it took. No cutoff is longer than `longest`, which
  /// decides about shifts. The list lasts until the next call.
  NeighborList<> const& build(support::System const& system, Rules const& rules, double longest,
                              Report& report);

 private:
  template <class Scalar>
  void build_and_time(support::System const& system, Rules const& rules, double longest,
                      Report& report);

  BuildRequest const& request_;
  /// Without shifts, and with them.
  std::map<bool, Builder<Kokkos::DefaultExecutionSpace>> builders_;
  NeighborList<> list_;
};

/// Throws `Mismatch` unless `rows` are those of brute force. It compares only the rows that
/// `is_checked` marks, or all if that is empty.
void verify(std::vector<support::Row> rows, support::System const& system, Rules const& rules,
            Options const& options, std::vector<bool> const& is_checked = {});

}  // namespace plesio::runner
