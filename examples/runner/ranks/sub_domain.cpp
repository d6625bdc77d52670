#include "sub_domain.hpp"

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include <plesio/mpi/domain.hpp>

#include "support/text.hpp"

namespace plesio::runner {
namespace {

/// The file's data is on the host, and the builder's input is made from it there.
using Host = Kokkos::DefaultHostExecutionSpace;

/// What the rules may ask of a particle.
struct Record {
  std::int64_t id;
  std::int64_t molecule;
  double radius;
  int index;
  int type;
};

using Positions = Kokkos::View<double* [3], Host>;
using Records = Kokkos::View<Record*, Host>;

/// `first` is the index of the slice's first particle.
std::pair<Positions, Records> to_fields(io::Snapshot const& slice, int first) {
  auto const size = static_cast<int>(slice.positions.size());
  Positions const x("positions", size);
  Records const records("records", size);
  for (int i = 0; i < size; ++i) {
    auto const own = [&](auto const& values) { return values.empty() ? 0 : values[i]; };
    records(i) = {own(slice.ids), own(slice.molecules), own(slice.radii), first + i,
                  own(slice.types)};
    for (int k = 0; k < 3; ++k) {
      x(i, k) = slice.positions[i][k];
      if (std::isfinite(x(i, k))) continue;
      throw InvalidInput(
          support::text_of("the position of particle ", first + i, " is not finite"));
    }
  }
  return {x, records};
}

}  // namespace

SubDomain distribute(mpi::Communicator const& ranks, io::Snapshot const& slice, Reach const& reach,
                     bool in_file_order, Report& report) {
  // An empty slice cannot tell what the file has.
  bool const has_types = ranks.any(!slice.types.empty());
  bool const has_ids = ranks.any(!slice.ids.empty());
  bool const has_molecules = ranks.any(!slice.molecules.empty());
  bool const has_radii = ranks.any(!slice.radii.empty());
  auto const size = static_cast<int>(slice.positions.size());
  int end = 0;
  MPI_Scan(&size, &end, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(&size, &report.particles, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  Positions x;
  Records records;
  std::tie(x, records) = to_fields(slice, end - size);

  mpi::DomainOptions options;
  options.ghosts = mpi::Ghosts::copies;
  mpi::Domain domain(Host(), ranks, slice.box, options);
  auto const assemble = [&](bool sorts) {
    std::vector<int> order(domain.owned() + domain.ghosts());
    std::iota(order.begin(), order.end(), 0);
    if (sorts) {
      std::sort(order.begin(), order.end(),
                [&](int a, int b) { return records(a).index < records(b).index; });
    }
    SubDomain part{io::Snapshot{{}, slice.box, slice.unit}, {}, {}};
    part.system.bonds = slice.bonds;
    part.system.species = slice.species;
    part.system.atom_style = slice.atom_style;
    part.system.ghosts = sorts ? 0 : domain.ghosts();
    for (int const i : order) {
      part.system.positions.push_back({x(i, 0), x(i, 1), x(i, 2)});
      if (has_types) part.system.types.push_back(records(i).type);
      if (has_ids) part.system.ids.push_back(records(i).id);
      if (has_molecules) part.system.molecules.push_back(records(i).molecule);
      if (has_radii) part.system.radii.push_back(records(i).radius);
      part.indices.push_back(records(i).index);
      part.is_owned.push_back(i < domain.owned());
    }
    return part;
  };

  double const start = MPI_Wtime();
  // Where sizes differ, densities mostly do too.
  if (reach.radii) domain.balance(size, x);
  domain.migrate(size, x, records);
  if (reach.radii) {
    auto const radii = reach.radii(assemble(false).system);
    domain.find_ghosts(Kokkos::View<double const*, Host>(radii.data(), radii.size()), reach.length,
                       x, records);
  } else {
    domain.find_ghosts(reach.length, x, records);
  }
  Host().fence();
  report.exchange_seconds = MPI_Wtime() - start;
  report.ranks = ranks.size();
  report.grid = domain.grid();
  report.ghosts = domain.ghosts();
  return assemble(in_file_order);
}

}  // namespace plesio::runner
