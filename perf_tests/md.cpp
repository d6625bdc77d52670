// examples/md on the usual Lennard-Jones benchmark: a crystal that melts during 100 steps.

#include "program.hpp"
#include "suite.hpp"

namespace plesio::perf {

void add_md_run(Suite& suite, std::string const& workload) {
  if (workload != "lj-32k" && (workload != "lj-1m" || !on_gpu)) return;
  suite.add(workload + "/md", [=](benchmark::State& state) {
    auto const crystal = support::hot_crystal(workload == "lj-1m" ? 64 : 20);
    TemporaryFolder const folder;
    write_data_file(folder.path("atoms.data"), crystal);
    auto const output =
        output_of(shell_word(PLESIO_MD) + ' ' + shell_word(folder.path("atoms.data")) + " lj 100");
    double const speed = numbers_after(output, "atom-steps per second:").back();
    state.counters["atom_steps_per_second"] = speed;
    Suite::charge(state, static_cast<double>(crystal.positions.size()) / speed);
  });
}

}  // namespace plesio::perf
