#include "finder.hpp"

#include <tuple>
#include <utility>

#include "base/message.hpp"
#include "errors.hpp"
#include "rules/cutoffs.hpp"

namespace plesio::detail::python {
namespace {

template <class Column>
double bytes_of(Column const& column) {
  return static_cast<double>(max<std::int64_t>(column.rows, 0)) * max(column.columns, 1) *
         (column.is_wide ? 8 : 4);
}

}  // namespace

bool Finder::Extents::operator==(Extents const& other) const {
  return std::tie(particles, systems, is_batch, has_radii) ==
         std::tie(other.particles, other.systems, other.is_batch, other.has_radii);
}

Finder::Finder(Settings settings, Kernels const& kernels,
               std::shared_ptr<Allocator const> allocator)
    : settings_(std::move(settings)),
      kernels_(kernels),
      context_{kernels.stream(), std::move(allocator)},
      list_(*context_.allocator),
      longer_(*context_.allocator) {}

std::int64_t Finder::find(Structures const& given, bool reads_count, SpareShifts const& spare,
                          MakeOutputs const& make_outputs) {
  Columns const& particles = given.particles;
  settings_.check(particles);
  prepare_engine(particles.positions.size);
  bool const waits = settings_->max_edges == 0 || !reads_count || !is_warm_;
  if (waits && context_.stream->is_capturing()) {
    throw InvalidInput(
        "a call in a CUDA graph needs max_edges, the quantity 'n', and a call like it before the "
        "capture, on the same stream");
  }
  BatchArrays const batch = make_batch(given);
  BufferList::Loan const loan(list_, engine::ListArray::shifts, spare.data, spare.rows);
  EdgeSources sources{
      particles.positions,
      {},
      {},
      {given.systems, particles.positions.size, batch.starts, batch.boxes, batch.system_of}};
  if (waits) {
    find_and_wait(given, batch, sources);
  } else {
    is_unfinished_ = true;
    Rules const rules = settings_.rules(particles.radii.given());
    engine_->build(context_, list_, longer_,
                   {nullptr, particles, sources.box, sources.systems, rules}, nullptr);
    ++searches_;
  }
  std::int64_t const pairs = list_.state().totals.pairs;
  if (settings_->max_edges > 0 && !reads_count && pairs > settings_->max_edges) {
    throw Error(message("there are ", pairs, " edges, but max_edges is ", settings_->max_edges));
  }
  // A result should not hold on to much more memory than it needs, and a short one is soon copied.
  std::int64_t const rows = list_.snapshot()[engine::ListArray::shifts].rows;
  constexpr std::int64_t fewest_pairs = 1 << 12;
  bool const suits_spare =
      settings_->max_edges == 0 && pairs >= fewest_pairs && 4 * pairs >= 3 * rows;
  write(given, batch, sources,
        make_outputs(settings_->max_edges > 0 ? settings_->max_edges : pairs,
                     suits_spare && loan.is_in_use()));
  return suits_spare ? rows : 0;
}

/// An engine's capacity is per row, so it depends on the particles.
void Finder::prepare_engine(int particles) {
  auto const needed =
      static_cast<int>(divide_up<std::int64_t>(settings_->max_edges, max(particles, 1)));
  if (engine_ && needed <= capacity_ && needed >= capacity_ / 4) return;
  if (!captured_.empty()) {
    throw InvalidInput(
        "a CUDA graph uses this NeighborList: make another for so different a number of particles");
  }
  engine_.reset();
  list_.clear();
  longer_.clear();
  is_warm_ = is_unfinished_ = false;
  engine_ = std::make_unique<engine::Engine>(kernels_.for_engine(), settings_.options(needed));
  capacity_ = needed;
}

BatchArrays Finder::make_batch(Structures const& given) {
  auto const batch = batch_memory_.reserve_arrays(*context_.allocator, [&](ArrayLayout& layout) {
    return BatchArrays{layout.take<Findings>(1), layout.take<int>(given.systems + 1),
                       layout.take<Box>(given.systems),
                       layout.take<int>(given.particles.positions.size)};
  });
  if (context_.stream->is_capturing()) captured_.push_back(batch_memory_.owner());
  kernels_.make_batch(given, batch);
  return batch;
}

SkinArrays Finder::skin_arrays(Structures const& given) {
  return skin_memory_.reserve_arrays(*context_.allocator, [&](ArrayLayout& layout) {
    return SkinArrays{layout.take<Remembered>(given.particles.positions.size),
                      layout.take<Box>(given.systems),
                      layout.take<geometry::Strain>(given.systems)};
  });
}

/// Fills `list_`. One system alone is searched in its box, which replaces the batch in `sources`.
void Finder::find_and_wait(Structures const& given, BatchArrays const& batch,
                           EdgeSources& sources) try {
  Columns const& particles = given.particles;
  double const skin = settings_->skin;
  Rules const rules = settings_.rules(particles.radii.given());
  if (skin > 0) rules::check_rules(rules);
  Extents const extents{particles.positions.size, given.systems, given.system.given(),
                        rules.add_radii};
  bool const may_last = std::exchange(remembered_, std::nullopt) == extents;
  if (may_last) {
    kernels_.check_skin(given, batch, skin_arrays(given), {rules::named_cutoff(rules), skin});
  }
  Findings const findings = context_.stream->read(batch.findings);
  if (findings.any_bad()) throw_findings(*context_.stream, given, findings);
  if (!extents.is_batch) sources = {particles.positions, {}, findings.first_box, {}};

  auto const input = [&](Rules const& own) {
    return search::Input{nullptr,         particles, sources.box,
                         sources.systems, own,       settings_->compares_roots};
  };
  if (skin == 0) {
    build(list_, input(rules));
    return;
  }
  if (!may_last || findings.is_due != 0) {
    build(longer_, input(settings_.rules(rules.add_radii, skin)));
    kernels_.remember(given, batch, skin_arrays(given));
  }
  engine_->prune(context_, list_, longer_, input(rules));
  remembered_ = extents;
} catch (rules::FoundError const& error) {
  throw_in_system(*context_.stream, given, batch, error);
}

void Finder::build(BufferList& list, search::Input const& input) {
  try {
    if (std::exchange(is_unfinished_, false)) std::ignore = engine_->finish(context_, list);
  } catch (InvalidInput const&) {  // NOLINT(bugprone-empty-catch): its call's count has told of it.
  }
  do {
    engine_->build(context_, list, longer_, input, nullptr);
  } while (!engine_->finish(context_, list));
  is_warm_ = true;
  ++searches_;
}

void Finder::write(Structures const& given, BatchArrays const& batch, EdgeSources const& sources,
                   Outputs const& outputs) {
  engine::ListSnapshot const list = list_.snapshot();
  std::int64_t const max_edges = settings_->max_edges;
  auto const& [i, j, shifts, vectors, distances] = outputs.edges;
  check_bytes(
      *context_.allocator, "this set of edge arrays",
      bytes_of(i) + bytes_of(j) + bytes_of(shifts) + bytes_of(vectors) + bytes_of(distances));
  kernels_.write_edges(list, sources, outputs.edges);
  if (max_edges == 0) return;
  // Edges that do not fit go on the list's record.
  is_unfinished_ = is_unfinished_ || list.state.totals.pairs > max_edges;
  kernels_.pad(
      {outputs, max_edges, given.particles.positions.size, batch.findings, list.outcome()});
}

}  // namespace plesio::detail::python
