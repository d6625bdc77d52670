#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <utility>

#include <plesio/io/particles_of.hpp>
#include <plesio/io/text_file.hpp>
#include <plesio/plesio.hpp>

#include "commands.hpp"
#include "frame_rules.hpp"
#include "frames.hpp"
#include "plot.hpp"
#include "printable.hpp"
#include "support/text.hpp"
#include "support/upload.hpp"

namespace plesio::runner {
namespace {

using support::text_of;
using Space = Kokkos::DefaultExecutionSpace;

/// 3, or 2 for particles in a plane that is periodic along x and y.
int dimension_of(io::Snapshot const& snapshot) {
  Box const& box = snapshot.box;
  if (box.is_periodic(0) && box.is_periodic(1)) {
    if (box.is_periodic(2)) return 3;
    auto const& x = snapshot.positions;
    bool const is_flat =
        std::all_of(x.begin(), x.end(), [&](Vector const& own) { return own[2] == x[0][2]; });
    if (is_flat && box.vector(0)[2] == 0 && box.vector(1)[2] == 0) return 2;
  }
  throw InvalidInput(
      "g(r) needs a density, and so a box that is periodic along all three axes, or along x and y "
      "with all z equal");
}

/// In two dimensions, the area.
double volume_of(Box const& box, int dimension) {
  Vector const b = box.vector(1);
  Vector const c = dimension == 3 ? box.vector(2) : Vector{0, 0, 1};
  double volume = 0;
  for (int k = 0; k < 3; ++k) {
    volume +=
        box.vector(0)[k] * (b[(k + 1) % 3] * c[(k + 2) % 3] - b[(k + 2) % 3] * c[(k + 1) % 3]);
  }
  return std::abs(volume);
}

/// A particle's roles, as bits.
constexpr int central = 1;
constexpr int counted = 2;

std::vector<int> roles_in(io::Snapshot const& snapshot, std::optional<TypePair> const& pair) {
  std::vector<int> roles(snapshot.positions.size(), pair ? 0 : central | counted);
  if (!pair) return roles;
  check_has_types(snapshot, "--pair");
  for (int const role : {central, counted}) {
    for (int const type : types_named(pair->at(role == central ? 0 : 1), snapshot)) {
      for (std::size_t i = 0; i < roles.size(); ++i)
        roles[i] |= snapshot.types[i] == type ? role : 0;
    }
  }
  return roles;
}

/// The distances of the frames so far.
class Histogram {
 public:
  explicit Histogram(RdfRequest const& request)
      : request_(request),
        builder_(Space(), options(request)),
        counts_("plesio::rdf", request.bins) {}

  void add(io::Snapshot const& snapshot) {
    int const dimension = dimension_of(snapshot);
    if (int const before = std::exchange(dimension_, dimension);
        before != 0 && before != dimension) {
      throw InvalidInput("g(r) cannot average frames in two and in three dimensions");
    }
    auto const roles = roles_in(snapshot, request_.pair);
    builder_.build(list_, io::particles_of(Space(), snapshot), snapshot.box,
                   rules_for(request_, snapshot));
    count(snapshot, support::copy_to(Space(), "plesio::roles", roles));

    auto const with = [&](int wanted) {
      auto const has = [=](int own) { return (own & wanted) == wanted; };
      return static_cast<double>(std::count_if(roles.begin(), roles.end(), has));
    };
    // As in LAMMPS, a particle does not count towards the density around itself.
    double const both = with(central | counted);
    centers_ += with(central);
    ideal_ +=
        std::max(with(central) * with(counted) - both, both) / volume_of(snapshot.box, dimension);
    unit_ = snapshot.unit;
  }

  /// Public because nvcc allows a kernel's lambda in no other member.
  void count(io::Snapshot const& snapshot, Kokkos::View<int*> const& roles) const {
    auto const x = io::positions_view(Space(), snapshot);
    auto const counts = counts_;
    Box const box = snapshot.box;
    int const bins = request_.bins;
    double const width = request_.rules.cutoff / bins;
    for_each_pair(
        Space(), list_, KOKKOS_LAMBDA(int i, Neighbor const& neighbor) {
          int const j = neighbor.index;
          // The list is half, so an entry stands for both orders.
          std::int64_t const weight =
              (roles(i) & roles(j) / counted) + (roles(j) & roles(i) / counted);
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
      double const shell = (dimension_ == 3 ? 4 * M_PI / 3 : M_PI) *
                           (std::pow(n + 1, dimension_) - std::pow(n, dimension_)) *
                           std::pow(width, dimension_);
      auto const found = static_cast<double>(counts(n));
      within += found;
      plot.x.push_back((n + 0.5) * width);
      plot.y.push_back(found / (ideal_ * shell));
      table += text_of(plot.x.back(), ',', plot.y.back(), ',', within / centers_, '\n');
    }
    return {table, to_svg(plot)};
  }

 private:
  static Options options(RdfRequest const& request) {
    Options options;
    options.threads = request.threads.value_or(all_cores);
    options.half = options.shifts = true;
    return options;
  }

  RdfRequest const& request_;
  Builder<Space> builder_;
  NeighborList<> list_;
  Kokkos::View<std::int64_t*> counts_;
  /// Zero before the first frame.
  int dimension_ = 0;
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
  for (auto const& output : {request.output, svg}) check_output(request, output);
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
  std::cout << "wrote " << printable(request.output) << " and " << printable(svg) << ": "
            << request.bins << " bins, from " << frames << (frames == 1 ? " frame\n" : " frames\n");
}

}  // namespace plesio::runner
