#include <iostream>

#include <plesio/io/text_file.hpp>

#include "commands.hpp"
#include "printable.hpp"

namespace plesio::runner {

void run(GenerateRequest const& request) {
  auto const path = request.output.empty() ? request.workload + ".h5md" : request.output;
  io::check_writable(path);
  auto const workload = support::make_workload(request.workload, request.order, request.seed);
  io::write_h5md(path, workload.frames);
  std::size_t particles = 0;
  for (auto const& frame : workload.frames) particles += frame.positions.size();
  std::cout << "wrote " << printable(path) << ": " << particles << " particles";
  if (workload.frames.size() > 1) std::cout << " in " << workload.frames.size() << " frames";
  std::cout << ", for --cutoff " << workload.cutoff << '\n';
}

}  // namespace plesio::runner
