#pragma once

#include <Kokkos_Core.hpp>
#include <cstdio>
#include <string>

#include <plesio/error.hpp>
#include <plesio/io/snapshot.hpp>

/// The `main` of an example that takes a snapshot and a cutoff.
inline int example_main(int argc, char** argv, void (*run)(plesio::io::Snapshot const&, double)) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  try {
    if (argc != 3) throw plesio::InvalidInput(std::string("usage: ") + argv[0] + " FILE CUTOFF");
    run(plesio::io::read_snapshot(argv[1]), std::strtod(argv[2], nullptr));
    return 0;
  } catch (std::exception const& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
