#include "engine/update/updating_list.hpp"

#include <utility>

#include "engine/build/find_pairs.hpp"
#include "rules/check_input.hpp"
#include "rules/cutoffs.hpp"

namespace plesio::detail::engine {

using search::Input;

UpdatingList::UpdatingList(Context const& context, std::shared_ptr<Engine> engine, Result result,
                           LoopStore::Settings const& loops)
    : context_(context),
      engine_(std::move(engine)),
      result_(result),
      news_(result == Result::loops ? search::make_news(*context.stream) : nullptr),
      check_(context_, {result == Result::entries && engine_->options().shifts &&
                            engine_->options().nearest == 0,
                        false, news_.get(), nullptr}),
      longer_(*context_.allocator) {
  context_.lifetime->adopt(news_);
  if (result == Result::loops)
    loops_ = std::make_unique<LoopStore>(context, context_, *engine_, check_, loops);
}

void UpdatingList::use(Context const& context) {
  if (context.stream != context_.stream) context_.stream->wait();
  context_.stream = context.stream;
  context_.lifetime->draw_on(context.allocator);
}

/// Only those members are watched that the rules ask about.
search::Following UpdatingList::describe(Input const& input, double skin) const {
  Rules const& rules = input.rules;
  Columns own = search::as_read(input.particles, engine_->options());
  bool const has_special = rules.special != Rules().special;
  bool const by_molecule = (rules.exclude_intra | rules.exclude_inter) != 0;
  if (rules.type_cutoffs.empty() && rules.excluded_types.empty()) own.types = {};
  if (rules.excluded_groups.empty() && !by_molecule) own.groups = {};
  if (!has_special && !engine_->options().newton) own.ids = {};
  if (!by_molecule) own.molecules = {};
  if (!rules.add_radii) own.radii = {};
  if (!has_special) own.special_counts = {};
  auto now = check_.describe(own, input.box, input.systems, rules::named_cutoff(rules), skin);
  if (loops_) loops_->add_copies(now);
  return now;
}

/// Whether each call selects from a longer list.
bool UpdatingList::selects() const {
  return (result_ == Result::pairs || engine_->options().nearest > 0) && !seeks_nearest_;
}

namespace {

void set_step(search::Following& now, Step step) {
  now.moves = step != Step::ask;
  now.checks = step != Step::move && step != Step::move_ghosts;
  now.forces = step == Step::rebuild;
  if (step != Step::follow_owned && step != Step::move_ghosts) return;
  now.part = step == Step::follow_owned ? Part::inner : Part::border;
  now.ignores_drift = true;
}

}  // namespace

bool UpdatingList::run(ListMemory& list, Input const& input, double skin, Step step,
                       std::function<void()> const& meanwhile) {
  auto const turn = engine_->claim();
  check_.verify();
  if (input.systems.given()) rules::check_batch_size(input.systems, input.particles.positions.size);
  search::Following now = describe(input, skin);
  set_step(now, step);
  bool const is_alike = rules_ && rules::are_same(*rules_, input.rules) && skin == skin_ &&
                        check_.suits(now) && geometry::have_same_axes(box_, input.box);
  bool const has_last_box = are_same(box_, input.box) && boxes_ == input.systems.boxes;
  if (context_.stream->is_capturing()) {
    record(list, input, now, is_alike && has_last_box && has_built_box_);
    return false;
  }
  if (!now.checks && !is_alike) {
    throw InvalidInput(
        "a list can only move the particles of its last rebuild, with the same members and "
        "periodic axes: update it instead");
  }
  bool is_due = now.forces || !is_alike || seeks_nearest_ ||
                (context_.lifetime->is_captured() && !has_last_box);
  if (step == Step::ask) {
    if (!is_due) check_.follow(now);
    return is_due || check_.is_due();
  }

  std::optional<Rules> rules = std::exchange(rules_, std::nullopt);
  if (loops_) loops_->withdraw();
  is_due = is_due || follow(list, input, now, meanwhile);
  if (is_due && step == Step::follow_owned) return true;
  if (is_due) rebuild(list, input, skin);
  if (selects()) {
    Options asked = engine_->options();
    asked.capacity = 0;
    engine_->select(context_, list, longer_, input.with(cutoffs_), asked);
  }
  if (loops_ && !loops_->is_offered()) loops_->offer(list, input);
  rules_ = is_alike ? std::move(rules) : input.rules;
  skin_ = skin;
  box_ = input.box;
  boxes_ = input.systems.boxes;
  has_built_box_ = is_due || (has_built_box_ && has_last_box);
  return is_due;
}

/// Returns whether a rebuild is due.
bool UpdatingList::follow(ListMemory& list, Input const& input, search::Following const& now,
                          std::function<void()> const& meanwhile) {
  check_.follow(now);
  if (loops_ && now.part != Part::border) loops_->copy_sizes(input.with(cutoffs_));
  meanwhile();
  if (loops_ && !selects()) loops_->offer(list, input);
  bool const is_due = now.checks && check_.is_due();
  check_.verify();
  return is_due;
}

void UpdatingList::rebuild(ListMemory& list, Input const& input, double skin) {
  seeks_nearest_ = search::seeks_nearest(input, engine_->options());
  try {
    search_into(list, input, skin);
  } catch (LongCutoff const&) {
    seeks_nearest_ = true;
    search_into(list, input, skin);
  }
}

void UpdatingList::search_into(ListMemory& list, Input input, double skin) {
  if (loops_) loops_->withdraw();
  Options asked = engine_->options();
  listed_rules_ = rules::with_skin(input.rules, skin, asked.nearest > 0);
  search::check_input(input, asked);
  cutoffs_ = input.rules;
  // The search applies these.
  if (cutoffs_.type_cutoffs.empty()) cutoffs_.excluded_types.clear();
  if (context_.lifetime->is_captured()) end_epoch(list);
  ListMemory& searched = selects() ? longer_ : list;
  asked.capacity = 0;
  if (selects()) {
    input.chooses = std::exchange(asked.nearest, 0);
    asked.layout = Layout::csr;
  } else if (seeks_nearest_) {
    listed_rules_ = input.rules;
    asked.algorithm = Algorithm::tree;
  }
  if (loops_) {
    loops_->rebuild(searched, input.with(cutoffs_), listed_rules_, asked, describe(input, skin));
    return;
  }
  if (result_ == Result::candidates) {
    engine_->search(context_, searched, input.with(listed_rules_), asked, std::nullopt);
  } else {
    engine_->build(context_, searched, longer_, input.with(listed_rules_), asked);
  }
  check_.remember({describe(input, skin), {}, 0, nullptr});
  context_.stream->wait();
}

/// Records a call in the graph that is being captured.
void UpdatingList::record(ListMemory& list, Input const& input, search::Following now,
                          bool is_alike) {
  if (!loops_ || !now.moves || engine_->options().nearest > 0) {
    throw InvalidInput("a graph cannot hold this call, which waits for the device");
  }
  if (!rules_)
    throw InvalidInput("a VerletList needs a successful update before a graph can update it");
  if (!engine_->is_cuda()) {
    throw InvalidInput("a graph can update a VerletList only with native kernels");
  }
  if (!is_alike) {
    throw InvalidInput(
        "a graph can update a VerletList only for the box and the number of particles of its last "
        "rebuild: rebuild it before the capture");
  }
  check_.follow(now);
  loops_->copy_sizes(input.with(cutoffs_));
  if (now.checks) loops_->rebuild_in_graph(list, input.with(listed_rules_), now);
  loops_->offer(list, input);
}

void UpdatingList::end_epoch(ListMemory& list) {
  check_.end_epoch();
  // An old graph would go on building into this memory.
  list.clear();
}

bool UpdatingList::finish(ListMemory& list) {
  context_.stream->wait();
  search::UpdateNews const news = std::exchange(*news_, {});
  if (news.failure == GraphFailure::none) return true;
  rules_.reset();
  loops().withdraw();
  end_epoch(list);
  if (news.failure == GraphFailure::bad_input) rules::throw_input_error(news.error);
  if (news.failure == GraphFailure::outgrown) return false;
  throw InvalidInput(
      "a graph was replayed after its VerletList had been rebuilt or given another box outside of "
      "it, and so has done nothing with that list: capture it again");
}

}  // namespace plesio::detail::engine
