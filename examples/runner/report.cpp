#include "report.hpp"

#include <iomanip>
#include <nlohmann/json.hpp>
#include <ostream>
#include <sstream>

#include "printable.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace plesio::runner {
namespace {

using support::name_of;

double mean_neighbors(Report const& report) {
  return report.particles > 0 ? static_cast<double>(report.pairs) / report.particles : 0;
}

char const* precision(BuildRequest const& request) {
  return request.single_precision ? "float" : "double";
}

std::string periodic_axes(Box const& box) {
  std::string axes;
  for (int a = 0; a < 3; ++a) axes += box.is_periodic(a) ? std::string{"xyz"[a]} : "";
  return axes.empty() ? "none" : axes;
}

/// The vectors of the periodic axes.
std::string box_text(Box const& box) {
  std::string text;
  for (int a = 0; a < 3; ++a) {
    Vector const v = box.vector(a);
    if (box.is_periodic(a)) text += support::text_of('(', v[0], ", ", v[1], ", ", v[2], ") ");
  }
  return text.empty() ? "open" : text.substr(0, text.size() - 1);
}

/// What the file was taken to say.
void add_input(nlohmann::ordered_json& object, BuildRequest const& request, Report const& report) {
  if (!report.atom_style.empty()) object["atom_style"] = report.atom_style;
  for (auto const& [type, name] : report.species) object["species"][std::to_string(type)] = name;
  if (request.batch) return;
  object["periodic"] = periodic_axes(report.box);
  for (int a = 0; a < 3; ++a) object["box"].push_back(report.box.vector(a).values);
}

void print_json(std::ostream& out, BuildRequest const& request, Report const& report) {
  nlohmann::ordered_json phases = nlohmann::ordered_json::object();
  for (auto const& [name, seconds] : report.phase_seconds) phases[name] = seconds;
  nlohmann::ordered_json object{{"file", request.file},
                                {"frame", report.frame},
                                {"cutoff", request.rules.cutoff},
                                {"unit", report.unit},
                                {"particles", report.particles},
                                {"pairs", report.pairs},
                                {"min_neighbors", report.min_neighbors},
                                {"mean_neighbors", mean_neighbors(report)},
                                {"max_neighbors", report.max_neighbors},
                                {"half", report.options.half},
                                {"nearest", report.options.nearest},
                                {"layout", name_of(report.options.layout)},
                                {"shifts", report.options.shifts},
                                {"precision", precision(request)},
                                {"backend", report.backend},
                                {"kernels", name_of(report.options.kernels)},
                                {"algorithm", name_of(report.options.algorithm)},
                                {"filter", name_of(report.statistics.filter)},
                                {"fill", name_of(report.statistics.fill)},
                                {"mask_bytes", report.statistics.mask_bytes},
                                {"workspace_bytes", report.statistics.workspace_bytes},
                                {"repeats", request.repeat},
                                {"build_seconds", report.build_seconds},
                                {"phase_seconds", phases},
                                {"verified", report.verified}};
  if (request.rules.add_radii) object["radii"] = name_of(request.rules.combine);
  add_input(object, request, report);
  if (request.batch) {
    object.erase("frame");
    object["systems"] = report.system_pairs.size();
    object["system_pairs"] = report.system_pairs;
  }
  if (report.ranks > 1) {
    object["ranks"] = report.ranks;
    object["grid"] = report.grid.values;
    object["ghosts"] = report.ghosts;
    object["exchange_seconds"] = report.exchange_seconds;
  }
  // A file's name or unit need not be valid UTF-8.
  out << printable(object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)) << '\n';
}

void print_text(std::ostream& out, BuildRequest const& request, Report const& report) {
  auto const row = [&](std::string const& label) -> std::ostream& {
    return out << std::left << std::setw(11) << label;
  };
  auto const& options = report.options;
  row("file") << printable(request.file) << (request.batch ? ", a batch of " : ", frame ")
              << (request.batch ? static_cast<std::int64_t>(report.system_pairs.size())
                                : report.frame)
              << '\n';
  row("cutoff") << std::setprecision(15);
  if (request.rules.cutoff == no_cutoff) {
    out << "none\n";
  } else {
    out << request.rules.cutoff << (report.unit.empty() ? "" : " ") << printable(report.unit)
        << '\n';
  }
  if (request.rules.add_radii) row("radii") << name_of(request.rules.combine) << '\n';
  if (!request.batch) {
    row("box") << box_text(report.box) << '\n';
    row("periodic") << periodic_axes(report.box) << '\n';
  }
  if (!report.atom_style.empty()) row("atom style") << report.atom_style << '\n';
  std::string species;
  for (auto const& [type, name] : report.species) {
    species += support::text_of(species.empty() ? "" : ", ", type, ' ', printable(name));
  }
  if (!species.empty()) row("species") << species << '\n';
  row("particles") << report.particles << " (" << precision(request) << ")\n";
  row("pairs") << report.pairs << " (" << (options.half ? "half" : "full") << " list, "
               << name_of(options.layout) << (options.shifts ? ", with shifts)\n" : ")\n");
  if (options.nearest > 0) row("nearest") << options.nearest << '\n';
  row("neighbors") << "min " << report.min_neighbors << ", mean " << std::fixed
                   << std::setprecision(2) << mean_neighbors(report) << ", max "
                   << report.max_neighbors << '\n';
  row("back end") << report.backend << ", " << name_of(options.kernels) << " kernels, "
                  << name_of(options.algorithm) << '\n';
  row("search") << "filter " << name_of(report.statistics.filter) << ", fill from "
                << name_of(report.statistics.fill) << '\n';
  out << std::setprecision(3);
  if (report.ranks > 1) {
    row("ranks") << report.ranks << " (" << report.grid[0] << " by " << report.grid[1] << " by "
                 << report.grid[2] << "), " << report.ghosts << " ghosts\n";
    row("exchange") << 1e3 * report.exchange_seconds << " ms\n";
  }
  row("build") << 1e3 * report.build_seconds << " ms (median of " << request.repeat << ")\n";
  for (auto const& [name, seconds] : report.phase_seconds)
    row("  " + name) << 1e3 * seconds << " ms\n";
  if (report.verified) row("verified") << "equal to brute force\n";
  if (!request.output.empty()) row("written") << printable(request.output) << '\n';
}

void print_row(std::ostream& out, BuildRequest const& /*request*/, Report const& report) {
  auto const row = [&](auto const&... cells) {
    ((out << std::right << std::setw(11) << cells << ' '), ...) << '\n';
  };
  if (report.frame == 0) row("frame", "particles", "pairs", "min", "mean", "max", "ms");
  out << std::fixed << std::setprecision(3);
  row(report.frame, report.particles, report.pairs, report.min_neighbors, mean_neighbors(report),
      report.max_neighbors, 1e3 * report.build_seconds);
}

}  // namespace

void print(std::ostream& out, BuildRequest const& request, Report const& report) {
  auto* const as_text = request.all_frames ? print_row : print_text;
  std::ostringstream text;  // NOLINT(misc-const-correctness): it is written.
  (request.json ? print_json : as_text)(text, request, report);
  out << text.str() << std::flush;
}

}  // namespace plesio::runner
