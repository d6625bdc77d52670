#include "launcher.hpp"

#include <cstdlib>

#include "printable.hpp"
#include "support/text.hpp"

namespace plesio::runner {

void warn_if_launched_with_others() {
  if (std::getenv("PLESIO_NO_MPI") != nullptr) return;
  // Those of Open MPI, MPICH and its kin, MVAPICH, Slurm, HPE's PALS, Flux and IBM's jsrun.
  for (char const* const name :
       {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS",
        "PALS_LOCAL_SIZE", "FLUX_JOB_SIZE", "JSM_NAMESPACE_SIZE"}) {
    char const* const value = std::getenv(name);
    if (value == nullptr || std::strtol(value, nullptr, 10) < 2) continue;
    tell(support::text_of("warning: ", name, " is ", value,
                          ", but each process does the whole job ",
                          "on its own: use the launcher of the MPI that Plesio was built with, or ",
                          "set PLESIO_NO_MPI=1 if that is meant"));
    return;
  }
}

}  // namespace plesio::runner
