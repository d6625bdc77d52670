#include "world.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "../commands.hpp"

namespace plesio::runner {
namespace {

bool has_launcher() {
  auto const is_set = [](char const* name) { return std::getenv(name) != nullptr; };
  constexpr std::array signs{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PMIX_RANK"};
  return !is_set("PLESIO_NO_MPI") && std::any_of(signs.begin(), signs.end(), is_set);
}

void check_same(std::vector<std::string> const& arguments) {
  std::string line;
  for (auto const& word : arguments) {
    if (word.rfind("--kokkos-", 0) != 0) line += word + '\n';
  }
  std::uint64_t const own = std::hash<std::string>()(line);
  std::uint64_t first = own;
  MPI_Bcast(&first, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  if (first == own) return;
  throw InvalidInput(
      "its arguments differ from rank 0's: set PLESIO_NO_MPI=1 to run each rank on its own");
}

}  // namespace

World::World() {
  if (!has_launcher()) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  ranks_.emplace(MPI_COMM_WORLD);
}

World::~World() {
  if (!ranks_) return;
  // A launcher ends the job once a rank has failed, and the leader may not yet have said why.
  MPI_Barrier(MPI_COMM_WORLD);
  ranks_.reset();
  MPI_Finalize();
}

void World::run(std::vector<std::string> const& arguments,
                std::function<void()> const& work) const {
  ranks().together([&] { check_same(arguments); });
  bool mismatch = false;
  try {
    ranks().together([&] {
      try {
        work();
      } catch (Mismatch const&) {
        mismatch = true;
        throw;
      }
    });
  } catch (Error const& error) {
    if (ranks().any(mismatch)) throw Mismatch(error.what());
    throw;
  }
}

}  // namespace plesio::runner
