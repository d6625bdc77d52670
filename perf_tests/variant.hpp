#pragma once

#include <string>

#include <plesio/plesio.hpp>

#include "search/search_args.hpp"

namespace plesio::perf {

/// A full CSR list of a periodic box, from double positions in spatial order, with the default
/// kernels; or what `traits`, words between slashes, say instead.
struct Variant {
  std::string workload;
  std::string traits;

  [[nodiscard]] bool has(std::string const& trait) const {
    return ('/' + traits + '/').find('/' + trait + '/') != std::string::npos;
  }

  /// The workload, and the traits that change the pairs of its full list.
  [[nodiscard]] std::string system() const {
    std::string name = workload;
    for (std::string const trait : {"open", "float", "nearest", "stray", "gas"}) {
      if (has(trait)) name += '/' + trait;
    }
    return name;
  }

  [[nodiscard]] Options options() const {
    Options result;
    result.half = has("half");
    result.newton = has("newton");
    result.shifts = has("shifts");
    result.sorted = has("sorted");
    result.nearest = has("nearest") ? 12 : 0;
    result.layout = has("padded") ? Layout::padded : Layout::csr;
    result.kernels = has("portable") ? Kernels::portable : Kernels::automatic;
    return result;
  }
};

/// What the list's layout needs for its pairs, without any room to spare.
inline double list_bytes(NeighborList<> const& list) {
  double const rows = list.size();
  double const entry = detail::search::entry_bytes(list.options().shifts);
  return list.options().layout == Layout::csr ? entry * static_cast<double>(list.pairs()) +
                                                    rows * (sizeof(int) + sizeof(std::int64_t))
                                              : rows * (entry * list.max_count() + sizeof(int));
}

}  // namespace plesio::perf
