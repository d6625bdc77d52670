#include "finder.hpp"

#include <tuple>
#include <utility>

#include "base/message.hpp"
#include "errors.hpp"

namespace plesio::detail::python {
Finder::Finder(Settings settings, Context const& context, Select select)
    : settings_(std::move(settings)),
      context_(context),
      engine_(std::make_shared<engine::Engine>(*context.stream, settings_.options(1))),
      list_(*context_.allocator),
      unfiltered_(*context_.allocator) {
  if (settings_->skin == 0) return;
  using Kind = engine::UpdatingList::Result;
  if (settings_->nearest == 0) select_ = std::move(select);
  updating_ = std::make_unique<engine::UpdatingList>(context_, engine_,
                                                     select_ ? Kind::candidates : Kind::pairs);
}

std::int64_t Finder::find(Structures const& given, Wanted const& wanted,
                          MakeOutputs const& make_outputs) {
  bool const reads_count = wanted.count;
  Columns const& particles = given.particles;
  settings_.check(particles);
  Options options = settings_.options(particles.positions.size);
  bool const is_warm = warm_capacity_ && options.capacity <= *warm_capacity_ &&
                       options.capacity >= *warm_capacity_ / 4;
  // Radii may outgrow the plan of an earlier call, and the list to choose the nearest from its
  // capacity, though the edges fit. Only waiting mends that.
  bool const chooses =
      options.nearest > 0 && settings_.rules(particles.radii.given()).cutoff != no_cutoff;
  bool const waits = settings_->max_edges == 0 || !reads_count || !is_warm ||
                     ((chooses || particles.radii.given()) && !context_.stream->is_capturing());
  // A graph cannot wait, and takes a tree. The first call allocates that.
  if (chooses && settings_->max_edges > 0 && !(waits && is_warm))
    options.algorithm = Algorithm::tree;
  if (waits && context_.stream->is_capturing()) {
    throw InvalidInput(
        "a call in a CUDA graph needs max_edges, the quantity 'n', and a call like it before the "
        "capture, on the same stream");
  }
  BatchArrays const batch = make_batch(given, !waits || given.system.given());
  bool const has_own_length = settings_->max_edges == 0;
  engine::BufferList::Loan const loan(list_, has_own_length && !select_ ? wanted.lender : nullptr);
  EdgeSources sources{
      particles.positions,
      {},
      {},
      {given.systems, particles.positions.size, batch.starts, batch.boxes, batch.system_of}};
  if (waits) {
    std::optional<Outputs> early;
    bool const spares_shifts = !wanted.shifts && has_own_length && !updating_ &&
                               options.nearest == 0 && !pays_for_shifts(particles, wanted);
    find_and_wait(given, batch, options, spares_shifts, sources, [&] {
      if (select_) early = make_outputs(room_, false);
    });
    if (select_) return select(given, sources, early, make_outputs);
  } else {
    is_unfinished_ = true;
    Rules const rules = settings_.rules(particles.radii.given());
    engine_->build(context_, list_, unfiltered_,
                   {nullptr, particles, sources.box, sources.systems, rules, false, false},
                   options);
    context_.lifetime->serve_graphs(*context_.stream);
    ++searches_;
  }
  std::int64_t const pairs = list_.state().totals.pairs;
  if (settings_->max_edges > 0 && !reads_count && pairs > settings_->max_edges) {
    throw Error(message("there are ", pairs, " edges, but max_edges is ", settings_->max_edges));
  }
  // A result should not hold on to much more memory than it needs.
  bool const gives_loan = loan.is_in_use() && 4 * pairs >= 3 * list_.snapshot().rows().capacity;
  std::int64_t const edges = has_own_length ? pairs : settings_->max_edges;
  if (has_own_length)
    limit_memory(particles.positions.size, 1.0 * wanted.bytes * static_cast<double>(edges));
  write(given, batch, sources, make_outputs(edges, gives_loan));
  return edges;
}

/// In a small box many edges cross a period, and a CPU takes longer to find their images again than
/// to keep their shifts. Those are small beside a result with vectors.
bool Finder::pays_for_shifts(Columns const& particles, Wanted const& wanted) const {
  constexpr int few_particles = 4096;
  constexpr int long_edge = 40;
  return context_.stream->is_serial() && particles.positions.size < few_particles &&
         wanted.bytes >= long_edge;
}

/// A call should take at most half as much again as its result, beside some bytes for each
/// particle. The hit masks go before the result comes, if that is what it takes.
void Finder::limit_memory(int particles, double result_bytes) {
  constexpr double spare_per_particle = 100;
  Buffer& masks = engine_->backend().mask_cache();
  double const room = result_bytes / 2 + spare_per_particle * particles -
                      static_cast<double>(list_.state().totals.pairs * sizeof(int));
  if (!updating_ && static_cast<double>(masks.bytes()) > max(room, 0x1p20)) masks.release();
}

BatchArrays Finder::make_batch(Structures const& given, bool needs_index) {
  auto const batch = batch_memory_.reserve_arrays(*context_.allocator, [&](ArrayLayout& layout) {
    return BatchArrays{layout.take<Findings>(1),
                       layout.take<int>(needs_index ? given.systems + 1 : 0),
                       layout.take<Box>(given.systems),
                       layout.take<int>(needs_index ? given.particles.positions.size : 0)};
  });
  python::make_batch(*context_.stream, given, batch);
  return batch;
}

/// Fills `list_`. One system alone is searched in its box, which replaces the batch in `sources`.
void Finder::find_and_wait(Structures const& given, BatchArrays const& batch,
                           Options const& options, bool spares_shifts, EdgeSources& sources,
                           std::function<void()> const& meanwhile) try {
  Columns const& particles = given.particles;
  Findings const findings = context_.stream->read(batch.findings);
  if (findings.any_bad()) throw_findings(*context_.stream, given, findings);
  if (!given.system.given()) sources = {particles.positions, {}, findings.first_box, {}};
  Rules const rules = settings_.rules(particles.radii.given());
  search::Input input{nullptr,
                      particles,
                      sources.box,
                      sources.systems,
                      rules,
                      settings_->compares_roots,
                      updating_ && !select_};
  input.spares_shifts = spares_shifts;
  if (updating_) {
    searches_ +=
        static_cast<int>(updating_->run(list_, input, settings_->skin, Step::update, meanwhile));
    return;
  }
  try {
    if (std::exchange(is_unfinished_, false)) std::ignore = engine_->finish(context_, list_);
  } catch (InvalidInput const&) {  // NOLINT(bugprone-empty-catch): its call's count has told of it.
  }
  do {
    engine_->build(context_, list_, unfiltered_, input, options);
  } while (!engine_->finish(context_, list_));
  warm_capacity_ = options.capacity;
  ++searches_;
} catch (rules::FoundError const& error) {
  throw_in_system(*context_.stream, given, batch, error);
}

/// The number of edges hardly changes from call to call, so the outputs are made before it is
/// known, and `early` if there was a check to wait for.
std::int64_t Finder::select(Structures const& given, EdgeSources const& sources,
                            std::optional<Outputs> early, MakeOutputs const& make_outputs) {
  engine::Call const call = engine_->begin_call(context_, false);
  EdgeSelection args{
      list_.snapshot().listed(sources), list_.state().totals.pairs, {}, 0, nullptr, nullptr};
  args.listed.cutoffs = engine_->loop_cutoffs().describe(
      call, {nullptr, given.particles, sources.box, sources.systems, updating_->cutoffs()},
      settings_->strict);
  args.listed.wraps = updating_->wraps();
  auto const blocks =
      static_cast<int>(divide_up<std::int64_t>(args.entries, EdgeSelection::entries_per_block));
  std::tie(args.sums, args.first_rows) =
      sums_.reserve_arrays(call.allocator, [&](ArrayLayout& layout) {
        return std::pair{layout.take<std::uint64_t>(blocks),
                         layout.take<int>(std::int64_t{8} * blocks)};
      });
  for (std::int64_t count = 0;; room_ = count + count / 64) {
    args.room = room_;
    args.edges = (early ? *early : make_outputs(room_, false)).edges;
    early.reset();
    if (blocks > 0) {
      select_(call.stream, args);
      count = static_cast<std::int64_t>(call.stream.read(args.sums + blocks - 1) / 4);
    }
    if (count <= room_ && 4 * count >= 3 * room_) return count;
  }
}

void Finder::write(Structures const& given, BatchArrays const& batch, EdgeSources const& sources,
                   Outputs const& outputs) {
  engine::ListSnapshot const list = list_.snapshot();
  std::int64_t const max_edges = settings_->max_edges;
  features::write_edges(context_, list, sources, outputs.edges, 0, true);
  if (max_edges == 0) return;
  // Edges that do not fit go on the list's record.
  is_unfinished_ = is_unfinished_ || list.state.totals.pairs > max_edges;
  pad(*context_.stream,
      {outputs, max_edges, given.particles.positions.size, batch.findings, list.outcome()});
}

}  // namespace plesio::detail::python
