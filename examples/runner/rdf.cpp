#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>

#include <plesio/io/particles_of.hpp>
#include <plesio/io/text_file.hpp>
#include <plesio/plesio.hpp>

#include "commands.hpp"
#include "frames.hpp"
#include "plot.hpp"
#include "support/text.hpp"
#include "support/upload.hpp"

namespace plesio::runner {
namespace {

using support::text_of;
using Space = Kokkos::DefaultExecutionSpace;

double volume_of(Box const& box) {
  double volume = 0;
  for (int k = 0; k < 3; ++k) {
    if (!box.is_periodic(k)) {
      throw InvalidInput(
          "g(r) needs a density, and so a box that is periodic along all three axes");
    }
    volume += box.vector(0)[k] * (box.vector(1)[(k + 1) % 3] * box.vector(2)[(k + 2) % 3] -
                                  box.vector(1)[(k + 2) % 3] * box.vector(2)[(k + 1) % 3]);
  }
  return std::abs(volume);
}

/// The distances of the frames so far.
class Histogram {
 public:
  explicit Histogram(RdfRequest const& request)
      : request_(request), builder_(Space(), options()), counts_("plesio::rdf", request.bins) {}

  void add(io::Snapshot const& snapshot) {
    double const volume = volume_of(snapshot.box);
    std::array<int, 2> pair{};
    std::vector<int> types(snapshot.positions.size());
    if (request_.pair) {
      check_has_types(snapshot, "--pair");
      pair = *request_.pair;
      types = snapshot.types;
    }
    builder_.build(list_, io::particles_of(Space(), snapshot), snapshot.box,
                   rules_for(request_, snapshot));
    count(snapshot, support::copy_to(Space(), "plesio::types", types), pair[0], pair[1]);

    // As in LAMMPS, a particle does not count towards the density around itself.
    auto const centers = static_cast<double>(std::count(types.begin(), types.end(), pair[0]));
    auto const others = static_cast<double>(std::count(types.begin(), types.end(), pair[1]));
    centers_ += centers;
    ideal_ += centers * (pair[0] == pair[1] ? std::max(others - 1, 1.0) : others) / volume;
    unit_ = snapshot.unit;
  }

  /// Public because nvcc allows a kernel's lambda in no other member.
  void count(io::Snapshot const& snapshot, Kokkos::View<int*> const& types, int a, int b) const {
    auto const x = io::positions_view(Space(), snapshot);
    auto const counts = counts_;
    Box const box = snapshot.box;
    int const bins = request_.bins;
    double const width = request_.rules.cutoff / bins;
    for_each_pair(
        Space(), list_, KOKKOS_LAMBDA(int i, Neighbor const& neighbor) {
          int const j = neighbor.index;
          // The list is half, so an entry stands for both orders.
          std::int64_t const weight = static_cast<int>(types(i) == a && types(j) == b) +
                                      static_cast<int>(types(i) == b && types(j) == a);
          Vector d = box.translation(neighbor.shift);
          for (int k = 0; k < 3; ++k) d[k] += x(j, k) - x(i, k);
          double const bin = std::sqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]) / width;
          if (weight > 0 && bin < bins) Kokkos::atomic_add(&counts(static_cast<int>(bin)), weight);
        });
    Space().fence();
  }

  /// The table, and the plot.
  [[nodiscard]] std::pair<std::string, std::string> results() const {
    if (ideal_ == 0) throw InvalidInput("there are no such particles to take g(r) of");
    auto const counts = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), counts_);
    double const width = request_.rules.cutoff / request_.bins;
    Plot plot{unit_.empty() ? "r" : "r (" + unit_ + ")", "g(r)", request_.rules.cutoff, {}, {}};
    std::string table = "r,g,coordination\n";
    double within = 0;
    for (int n = 0; n < request_.bins; ++n) {
      double const shell =
          4 * M_PI / 3 * (std::pow(n + 1, 3) - std::pow(n, 3)) * std::pow(width, 3);
      auto const found = static_cast<double>(counts(n));
      within += found;
      plot.x.push_back((n + 0.5) * width);
      plot.y.push_back(found / (ideal_ * shell));
      table += text_of(plot.x.back(), ',', plot.y.back(), ',', within / centers_, '\n');
    }
    return {table, to_svg(plot)};
  }

 private:
  static Options options() {
    Options options;
    options.half = options.shifts = true;
    return options;
  }

  RdfRequest const& request_;
  Builder<Space> builder_;
  NeighborList<> list_;
  Kokkos::View<std::int64_t*> counts_;
  double centers_ = 0;
  /// The pairs per volume of shell that an ideal gas would have had.
  double ideal_ = 0;
  std::string unit_;
};

}  // namespace

void run(RdfRequest const& request) {
  namespace fs = std::filesystem;
  auto const svg = request.svg.empty() ? fs::path(request.output).replace_extension(".svg").string()
                                       : request.svg;
  for (auto const& output : {request.output, svg}) check_not_input(request, output);
  if (fs::weakly_canonical(fs::absolute(svg)) ==
      fs::weakly_canonical(fs::absolute(request.output))) {
    throw InvalidInput("the table and the plot would both be " + svg + ": choose another name");
  }

  Histogram histogram(request);
  Progress progress;
  std::int64_t frames = 0;
  for_requested_frames(request, progress, [&](std::int64_t, io::Snapshot const& snapshot) {
    histogram.add(snapshot);
    ++frames;
  });
  progress.erase();
  auto const [table, plot] = histogram.results();
  io::write_text(request.output, table);
  io::write_text(svg, plot);
  std::cout << "wrote " << request.output << " and " << svg << ": " << request.bins
            << " bins, from " << frames << (frames == 1 ? " frame\n" : " frames\n");
}

}  // namespace plesio::runner
