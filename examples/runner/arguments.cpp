#include "arguments.hpp"

#include <CLI/CLI.hpp>
#include <initializer_list>
#include <limits>
#include <map>
#include <sstream>

#include <plesio/error.hpp>
#include <plesio/version.hpp>

#include "frame_rules.hpp"
#include "support/names.hpp"

namespace plesio::runner {
namespace {

/// An option that takes one of a few words.
template <class Value>
void add_choice(CLI::App& app, std::string const& flag, Value& target,
                std::map<std::string, Value> const& choices, std::string const& help) {
  app.add_option_function<std::string>(
         flag, [&target, choices](std::string const& word) { target = choices.at(word); }, help)
      ->check(CLI::IsMember(choices));
}

template <class Value>
std::map<std::string, Value> by_name(std::initializer_list<Value> values) {
  std::map<std::string, Value> named;
  for (Value const value : values) named.emplace(support::name_of(value), value);
  return named;
}

/// An option whose word goes to `parse`.
template <class Parse>
CLI::Option* add_parsed(CLI::App& app, char const* flag, char const* form, char const* help,
                        Parse const& parse) {
  return app.add_option_function<std::string>(flag, parse, help)->type_name(form);
}

/// Returns the option for the cutoff.
CLI::Option* add_pair_options(CLI::App& command, PairRequest& request) {
  Rules& rules = request.rules;
  command.add_option("FILE", request.file, "H5MD, extended XYZ, or a LAMMPS data file or dump")
      ->required();
  auto* const cutoff =
      add_parsed(command, "--cutoff", "FLOAT", "The cutoff, in the file's unit of length",
                 [&](std::string const& word) { rules.cutoff = parse_cutoff(word); });
  auto* const frame = command.add_option("--frame", request.selection.frame,
                                         "The frame, counted from 0 (default 0)");
  add_parsed(command, "--frames", "", "Every frame of the file",
             [&](std::string const&) { request.all_frames = true; })
      ->check(CLI::IsMember({"all"}))
      ->excludes(frame);
  command.add_option("--group", request.selection.group, "The group under /particles, in H5MD");
  command
      .add_option("--atom-style", request.selection.atom_style,
                  "The atom style of a LAMMPS data file, such as sphere or 'hybrid sphere bond'")
      ->type_name("NAME");
  add_parsed(command, "--periodic", "AXES", "The periodic axes, such as xyz, xy or none",
             [&](std::string const& word) { request.selection.periodic = parse_periodic(word); });
  add_parsed(command, "--special", "A,B,C", "For 1-2, 1-3 and 1-4 partners: drop, keep or flag",
             [&](std::string const& word) { rules.special = parse_special(word); });
  add_parsed(command, "--exclude-types", "I-J[,I-J...]",
             "Leave out the pairs of these types or species",
             [&](std::string const& word) { request.excluded_types = parse_type_pairs(word); });
  add_parsed(command, "--exclude-molecule", "", "Leave out pairs within or between molecules",
             [&](std::string const& word) {
               (word == "intra" ? rules.exclude_intra : rules.exclude_inter) = all_groups;
             })
      ->check(CLI::IsMember({"intra", "inter"}));
  add_parsed(command, "--type-cutoffs", "I-J:R[,...]",
             "Cutoffs of these types, instead of --cutoff",
             [&](std::string const& word) { request.type_cutoffs = parse_type_cutoffs(word); });
  command
      .add_option_function<int>(
          "--threads", [&](int threads) { request.threads = threads; },
          "The threads of a search on Kokkos's Serial back end (default: all cores)")
      ->type_name("N")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""));
  return cutoff;
}

CLI::App* add_rdf(CLI::App& app, RdfRequest& request) {
  auto* const command = app.add_subcommand("rdf", "Write g(r) up to the cutoff, as CSV and SVG");
  add_pair_options(*command, request)->required();
  command->add_option("--bins", request.bins, "The number of bins (default 200)")
      ->check(CLI::Range(1, 1'000'000).description(""));
  add_parsed(*command, "--pair", "I-J", "Only neighbors of type J around particles of type I",
             [&](std::string const& word) { request.pair = parse_type_pair(word); });
  command->add_option("-o,--output", request.output, "The table (default rdf.csv)");
  command->add_option("--svg", request.svg, "The plot (default: the table's name, with .svg)");
  return command;
}

CLI::App* add_build(CLI::App& app, BuildRequest& request) {
  auto* const command = app.add_subcommand("build", "Build the neighbor list of a snapshot");
  auto& options = request.options;
  auto const* const cutoff = add_pair_options(*command, request);
  add_choice(*command, "--radii", request.rules.combine,
             by_name({Combine::sum, Combine::maximum, Combine::minimum, Combine::own}),
             "Add the file's radii to the cutoff, which is then a skin (default 0)");
  command->callback([command, cutoff, &request] {
    request.rules.add_radii = command->count("--radii") > 0;
    if (cutoff->count() > 0 || request.rules.add_radii) return;
    if (request.options.nearest == 0 || !request.type_cutoffs.empty()) {
      throw CLI::RequiredError("--cutoff");
    }
    request.rules.cutoff = no_cutoff;
  });
  command->add_flag("--batch", request.batch, "Build all frames at once, as systems of one list")
      ->excludes("--frame", "--frames");
  command->add_flag("--half", options.half, "Keep each pair once");
  command
      ->add_option("--nearest", options.nearest,
                   "Keep only each particle's K nearest, with or without --cutoff")
      ->type_name("K")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""))
      ->excludes("--half");
  add_choice(*command, "--layout", options.layout, by_name({Layout::csr, Layout::padded}),
             "How rows are stored (default csr)");
  add_choice(*command, "--precision", request.single_precision,
             {{"float", true}, {"double", false}},
             "The type that positions are rounded to (default double)");
  command->add_flag("--shifts", options.shifts, "Store shifts even if the box does not need them");
  command->add_flag("--sorted", options.sorted, "Order each row by index and shift");
  command->add_flag("--strict", options.strict, "Leave out pairs at exactly the cutoff");
  add_choice(
      *command, "--algorithm", options.algorithm,
      by_name({Algorithm::automatic, Algorithm::binned, Algorithm::all_pairs, Algorithm::tree}),
      "How candidates are found (default auto)");
  add_choice(*command, "--kernels", options.kernels,
             by_name({Kernels::automatic, Kernels::portable, Kernels::native}),
             "Which implementation runs (default auto)");
  command->add_option("--repeat", request.repeat, "Timed builds after the first (default 1)")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""));
  command->add_flag("--verify", request.verify, "Compare with brute force, in quadratic time");
  command->add_flag("--json", request.json, "Print one JSON object per frame");
  command->add_option("-o,--output", request.output, "Write the list to this HDF5 file")
      ->excludes("--frames");
  return command;
}

CLI::App* add_generate(CLI::App& app, GenerateRequest& request) {
  using support::Order;
  auto* const command = app.add_subcommand("generate", "Write a standard workload as H5MD");
  command->add_option("WORKLOAD", request.workload, "Which workload")
      ->required()
      ->check(CLI::IsMember(support::workload_names()));
  add_choice(*command, "--order", request.order,
             {{"spatial", Order::spatial}, {"shuffled", Order::shuffled}},
             "The order of the particles (default spatial)");
  command->add_option("--seed", request.seed, "The seed of the random numbers (default 1)");
  command->add_option("-o,--output", request.output, "The file (default WORKLOAD.h5md)");
  return command;
}

}  // namespace

Request parse_arguments(std::vector<std::string> const& arguments) {
  CLI::App app("Plesio builds neighbor lists. Flags that start with --kokkos- go to Kokkos.",
               "plesio");
  app.set_version_flag("--version", "plesio " PLESIO_VERSION_STRING);
  app.require_subcommand(0, 1);
  BuildRequest build;
  RdfRequest rdf;
  GenerateRequest generate;
  auto const* const build_command = add_build(app, build);
  auto const* const rdf_command = add_rdf(app, rdf);
  auto const* const generate_command = add_generate(app, generate);
  auto const* const info_command =
      app.add_subcommand("info", "Show Kokkos's configuration, the device and the native kernels");
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (CLI::Success const& success) {
    std::ostringstream text;
    app.exit(success, text);
    return TextRequest{text.str()};
  } catch (CLI::ParseError const& error) {
    throw InvalidInput(std::string(error.what()) + " (see plesio --help)");
  }
  for (PairRequest* const request : std::initializer_list<PairRequest*>{&build, &rdf}) {
    // Radii come with the file.
    if (!request->rules.add_radii) request->selection.cutoff = longest_cutoff(*request, {});
  }
  if (build_command->parsed()) return build;
  if (rdf_command->parsed()) return rdf;
  if (generate_command->parsed()) return generate;
  if (info_command->parsed()) return InfoRequest{};
  throw InvalidInput("a command is missing: build, rdf, generate or info (see plesio --help)");
}

}  // namespace plesio::runner
