#pragma once

#include <plesio/error.hpp>

#include "arguments.hpp"

namespace plesio::runner {

/// `--verify` found a difference, which is Plesio's fault rather than the input's.
class Mismatch : public Error {
 public:
  using Error::Error;
};

// The first three need Kokkos to be initialized.
void run(BuildRequest const& request);
void run(RdfRequest const& request);
void run(InfoRequest const& request);
void run(GenerateRequest const& request);

}  // namespace plesio::runner
