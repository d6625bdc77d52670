#include "engine/update/skin_check.hpp"

namespace plesio::detail::engine {

bool are_same(Box const& a, Box const& b) { return periodic_vectors(a) == periodic_vectors(b); }

SkinCheck::SkinCheck(TrackedContext const& context, search::CommonKernels const& common,
                     Settings settings)
    : context_(context),
      common_(common),
      settings_(settings),
      state_(state_memory_.reserve<search::UpdateState>(*context.allocator, 1)) {}

search::Following SkinCheck::describe(Columns const& particles, Box const& box,
                                      Systems const& systems, double cutoff, double skin) const {
  search::Following args{};
  Columns& own = args.particles = particles;
  // A build refuses these.
  for (Integers* column : {&own.types, &own.groups, &own.ids, &own.molecules}) {
    if (column->rows < own.positions.size) *column = {};
  }
  if (own.radii.rows < own.positions.size) own.radii = {};
  if (own.special_counts.columns != 3 || own.special_partners.rows < own.special_counts.rows)
    own.special_counts = {};
  args.box = box;
  args.systems = systems;
  args.cutoff = cutoff;
  args.skin = skin;
  args.largest_extent = HUGE_VAL;
  args.ignores_drift = settings_.ignores_drift || own.owned < own.positions.size;
  return args;
}

SkinCheck::Extents SkinCheck::extents_of(search::Following const& args) {
  Columns const& own = args.particles;
  return {own.positions.size, own.owned,
          args.systems.count, own.radii.given(),
          own.types.given(),  own.groups.given(),
          own.ids.given(),    own.molecules.given(),
          own.active.rows,    min<std::int64_t>(own.special_counts.rows, own.positions.size)};
}

GraphGuard SkinCheck::guard() const {
  GraphLifetime const& lifetime = *context_.lifetime;
  return {lifetime.was_ever_captured() ? &state_->epoch : nullptr, lifetime.epoch(),
          settings_.news != nullptr ? &settings_.news->failure : nullptr};
}

void SkinCheck::complete(search::Following& args) const {
  args.is_in_graph = context_.lifetime->serve_graphs(*context_.stream) && settings_.news != nullptr;
  args.saved = saved_;
  args.guard = guard();
  args.state = state_;
  args.news = settings_.news;
  args.answer = settings_.answer;
}

void SkinCheck::remember(search::Remembering args) {
  Columns const& own = args.particles;
  if (!suits(args)) {
    extents_ = {-1};
    saved_ = {};
    context_.lifetime->end_epoch();
    bool const has_members = own.types.given() || own.groups.given() || own.ids.given() ||
                             own.molecules.given() || own.active.given() ||
                             own.special_counts.given() || args.systems.given();
    int const size = own.positions.size;
    saved_ = memory_.reserve_arrays(*context_.allocator, [&](ArrayLayout& layout) {
      return search::Remembered{layout.take<search::Frame>(max(args.systems.count, 1)),
                                layout.take<Vector>(size),
                                layout.take<Shift>(settings_.counts_wraps ? 0 : size),
                                layout.take<double>(own.radii.given() ? size : 0),
                                layout.take<std::uint64_t>(has_members ? size : 0)};
    });
    extents_ = extents_of(args);
  }
  args.remembers = args.moves = true;
  complete(args);
  search::Queue const queue{*context_.stream, nullptr};
  if (!args.is_in_graph) common_.place_frames(queue, args);
  common_.remember(queue, args);
  built_box_ = args.box;
  is_clean_ = is_clean_ || !args.is_in_graph;
}

void SkinCheck::follow(search::Following args) {
  bool const is_alike = suits(args);
  complete(args);
  args.forces = args.forces || !is_alike;
  if (!is_alike) args.saved = {};
  search::Queue const queue{*context_.stream, nullptr};
  bool const is_unchanged = !args.systems.given() && are_same(args.box, built_box_);
  if (!is_clean_ || !is_unchanged || args.answer != nullptr) common_.place_frames(queue, args);
  // What is captured has not run, and what only checks leaves the periodic images as they are.
  is_clean_ = is_unchanged && (is_clean_ || (!args.is_in_graph && args.moves));
  if (args.news != nullptr && args.checks && !args.is_in_graph) args.news->due = false;
  if (is_alike) common_.follow(queue, args);
}

bool SkinCheck::is_due() {
  if (settings_.news != nullptr) context_.stream->wait();
  bool const due =
      settings_.news != nullptr ? settings_.news->due : context_.stream->read(&state_->due) != 0;
  is_clean_ = is_clean_ && !due;
  return due;
}

void SkinCheck::verify() const {
  if (settings_.news == nullptr || settings_.news->failure == GraphFailure::none) return;
  throw Error("the replay of a graph with this VerletList has failed: its `finish` tells why");
}

void SkinCheck::end_epoch() {
  context_.lifetime->end_epoch();
  search::UpdateState const none{};
  context_.stream->copy_to_device(state_, &none, sizeof none);
}

}  // namespace plesio::detail::engine
