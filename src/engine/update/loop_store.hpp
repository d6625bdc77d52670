#pragma once

#include <cmath>
#include <utility>

#include "base/message.hpp"
#include "engine/loops/float_lengths.hpp"
#include "engine/loops/loop_source.hpp"
#include "engine/update/compact_store.hpp"
#include "engine/update/skin_check.hpp"
#include "rules/check_input.hpp"

namespace plesio::detail::engine {

/// What the loops over an `UpdatingList` read: its own copies of the particles, and its entries. If
/// a search takes one grid, those are a compact list, and otherwise plain rows.
class LoopStore final : public LoopSource {
 public:
  struct Settings {
    bool mixed;
    /// See `PairOptions`.
    double headroom;
    bool half;
  };

  /// Its loops have the `plain` context, and all else the `tracked` one.
  LoopStore(Context const& plain, TrackedContext const& tracked, Engine& engine, SkinCheck& check,
            Settings const& settings)
      : LoopSource(plain, settings.mixed),
        tracked_(tracked),
        engine_(engine),
        check_(check),
        headroom_(engine.is_cuda() ? settings.headroom : 0),
        is_half_(settings.half) {
    rows().is_one_sided = is_half_ && engine.backend().traits().family == search::Family::simd;
    rows().has_ghost_sums = engine.options().newton;
    constexpr double most = 1000;
    if (settings.headroom >= 0 && settings.headroom <= most) return;
    throw InvalidInput(
        message("the headroom must be from 0 to ", most, ", but is ", settings.headroom));
  }

  LoopRows const& start(LoopRequest const& loop) override {
    if (!is_offered_)
      throw InvalidInput("a loop over a VerletList needs a successful update first");
    if (is_half_ && loop.needs != Needs::both_rows) {
      throw InvalidInput(
          message("a half VerletList serves only sum_interactions, and not ", loop.name));
    }
    check_.verify();
    tracked_.lifetime->serve_graphs(*tracked_.stream);
    rows().walk.guard = rows().compact.guard = check_.guard();
    LoopSource::start(loop);
    choose_part();
    return rows();
  }

  bool next_part() override {
    Part& part = rows().compact.part;
    if (std::exchange(part, Part::all) != Part::inner) return false;
    halo->receive();
    part = Part::border;
    return true;
  }

  void send_to_ghosts(void* array, int bytes) override {
    halo->send(array, bytes);
    choose_part();
  }

  void verify() override { check_.verify(); }

  /// Searches with the `listed` rules, which it may change, and has the particles remembered. Rows
  /// go to `list`. Waits.
  void rebuild(ListMemory& list, search::Input input, Rules& listed, Options const& asked,
               search::Following now) {
    if (asked.newton) check_sharing(input);
    input.repeats_points = true;
    input.is_one_sided = rows().is_one_sided;
    Found const found = search(list, input, listed, asked);
    // Until the next rebuild, radii may grow by half of the skin.
    double const largest = input.rules.add_radii ? found.division.largest_cutoff : now.cutoff;
    double const longest =
        asked.nearest > 0 ? list.state().record().longest : found.division.largest_cutoff;
    provide_copies(found, input, longest + (input.rules.add_radii ? now.skin : 0));
    // The search may not have seen the radii.
    bool const checks_radii = input.rules.add_radii && !listed.add_radii;
    Call const call = engine_.begin_call(tracked_, false);
    if (checks_radii) call.run(clearing(call));
    copy_sizes(input);
    if (checks_radii) read_checked_report(call, input);
    usual_cutoff_ =
        found.division.usual_cutoff > 0 ? min(found.division.usual_cutoff, longest) : longest;
    entries_ = found.pairs;
    bytes_ = found.pairs * search::entry_bytes(list.state().options.shifts);
    largest_extent_ = HUGE_VAL;

    add_copies(now);
    Vector const lengths = geometry::Wrapping(input.box).lengths;
    search::Remembering args{
        now, {}, 2 * (lengths[0] + lengths[1] + lengths[2] + now.skin), nullptr};
    args.compact.args = found.args;
    args.compact.output = found.output;
    check_.remember(args);
    if (!found.has_masks) {
      tracked_.stream->wait();
      return;
    }

    compact::Arrays& arrays = rows().compact;
    int const exponent =
        compact_.write(engine_.begin_call(tracked_, true), found, headroom_, is_mixed(), arrays)
            .extent_exponent;
    // This leaves room for any motion and strain that the list can stand, and for wrapping.
    largest_extent_ = 2 * std::ldexp(args.usual_extent, exponent) + 4 * args.usual_extent;
    arrays.largest_cutoff = largest;
    arrays.image_flags = check_.saved().image_flags;
    bytes_ = compact_.bytes();
  }

  void rebuild_in_graph(ListMemory& list, search::Input const& listed,
                        search::Following const& now) {
    Columns particles = listed.particles;
    int const size = particles.positions.size;
    if (size == 0) return;
    if (listed.rules.add_radii) particles.radii = {check_.saved().radii, 1, 0, size, 0, true};
    Found const found = engine_.search_again(
        tracked_, list, {nullptr, particles, listed.box, listed.systems, listed.rules},
        check_.gate());
    search::Remembering args{now, {}, 0, found.has_masks ? nullptr : list.snapshot().outcome()};
    if (found.has_masks)
      args.compact = compact_.write_again(engine_.begin_call(tracked_, true), found);
    check_.remember(args);
  }

  /// Makes the kernels of `now` keep the copies of the positions.
  void add_copies(search::Following& now) const {
    now.copies = copies_;
    now.largest_extent = largest_extent_;
  }

  /// Queues the copying of the kinds and radii, as each move of the owned particles must.
  void copy_sizes(search::Input const& input) {
    ++rows().compact.moves;
    rows().listed.cutoffs = rows().compact.cutoffs =
        engine_.loop_cutoffs().describe(engine_.begin_call(tracked_, false), input,
                                        engine_.options().strict, false, check_.guard());
  }

  /// Between these two, loops throw.
  void withdraw() { is_offered_ = false; }
  void offer(ListMemory const& list, search::Input const& input) {
    search::Backend& backend = engine_.backend();
    LoopRows& own = rows();
    if (copies_.order == nullptr) {
      Columns copied = input.particles;
      copied.positions = {copies_.given, 3, 1, copied.positions.size};
      take_list(backend, list.snapshot(), {nullptr, copied, input.box, input.systems, input.rules});
      // A graph may change how many rows are active, and pads their list.
      own.walk.count = own.rows;
      own.has_leaders = own.has_leaders || (own.is_one_sided && own.has_ghost_sums);
      look_for_wraps();
    } else {
      geometry::Wrapping const wrapping(input.box);
      own.store = LoopRows::Store::compact;
      own.compact.periods = wrapping.periods;
      own.compact.point_kinds = own.compact.cutoffs.kinds > 0 ? kinds_ : nullptr;
      own.compact.borderline_width = borderline_width(
          own.compact.largest_cutoff, 2 * largest_extent_ + copies_.table.extent(wrapping.lengths));
      own.rows = input.particles.owned;
      own.particles = own.compact.particles = input.particles.positions.size;
      own.has_leaders = own.compact.leaders != nullptr;
      own.has_all_rows = own.rows == own.particles && !input.particles.active.given();
      own.entries = compact_.room();
      own.kernels = backend.loop_kernels(own, is_mixed());
    }
    is_offered_ = true;
  }

  [[nodiscard]] bool is_offered() const { return is_offered_; }

  /// These are of the last rebuild outside a graph.
  [[nodiscard]] search::Copies const& copies() const { return copies_; }
  [[nodiscard]] double usual_cutoff() const { return usual_cutoff_; }
  [[nodiscard]] std::int64_t entries() const { return entries_; }
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

 protected:
  [[nodiscard]] Allocator const& lasting_allocator() const override { return *tracked_.allocator; }

 private:
  /// Throws unless the pairs with ghosts can be shared out.
  static void check_sharing(search::Input const& input) {
    if (input.particles.active.given())
      throw InvalidInput("a VerletList with newton cannot have active particles");
    Options sharing;
    sharing.half = sharing.newton = true;
    rules::check_columns(input.particles, input.rules, sharing, true);
  }

  /// While something is on its way to the ghosts, a loop starts with the tiles that have none.
  void choose_part() {
    compact::Arrays& list = rows().compact;
    list.part = Part::all;
    if (halo == nullptr || !halo->is_under_way()) return;
    if (rows().store != LoopRows::Store::compact) {
      halo->receive();
      return;
    }
    if (list.borders == nullptr) {
      auto* const borders = borders_.reserve<bool>(*tracked_.allocator, list.tile_count);
      search::run({*tracked_.stream, nullptr}, search::BorderFinding{list, rows().rows, borders});
      list.borders = borders;
    }
    list.part = Part::inner;
  }

  /// The `compact::Arrays::unit` for a list whose longest cutoff, with the skin, is `reach`.
  static double unit_for(double reach) {
    check_floats_hold(reach);
    if (reach == 0) return 1;
    // An int then holds more than four times the reach, which no listed pair can be apart.
    return std::ldexp(1.0, std::ilogb(reach) + 3 - 31);
  }

  Found search(ListMemory& list, search::Input const& input, Rules& listed, Options const& asked) {
    if (engine_.options().nearest > 0)
      return engine_.search(tracked_, list, input.with(listed), asked, std::nullopt);
    if (listed.combine != Combine::sum && !input.systems.given()) {
      // Cells know only the sum of two radii. If those are alike, they list all within the longest
      // cutoff.
      auto const [smallest, largest] = measure_radii(*tracked_.stream, input);
      if (largest + listed.cutoff > 0 && rules::octaves_of(listed, smallest, largest).size() == 1) {
        listed.cutoff += largest;
        listed.add_radii = false;
        listed.combine = Combine::sum;
      }
    }
    Found found = engine_.search(tracked_, list, input.with(listed), asked, headroom_);
    if (found.has_masks) list.clear();
    if (found.has_masks || !engine_.is_cuda()) return found;

    // The rebuilds in a graph are of fixed capacity, and cannot allocate.
    if (list.snapshot().outcome() == nullptr) {
      list.allocate(ListArray::outcome, 1, 0);
      list.allocate(ListArray::overflow, 1, 0);
      search::run({*tracked_.stream, nullptr}, list.snapshot().forgetting());
    }
    auto const room = max<std::int64_t>(
        list.state().shape.rows,
        found.pairs + static_cast<std::int64_t>(headroom_ * static_cast<double>(found.pairs)));
    if (list.snapshot().rows().capacity >= room) return found;
    provide_entries(*tracked_.allocator, list, {room, 0});
    return engine_.search(tracked_, list, input.with(listed), asked, headroom_);
  }

  void provide_copies(Found const& found, search::Input const& input, double reach) {
    int const size = input.particles.positions.size;
    bool const by_kind = !input.rules.type_cutoffs.empty() && !input.rules.add_radii;
    double const unit = is_mixed() ? unit_for(reach) : 1;
    copies_ = {};
    if (!found.has_masks) {
      copies_.given = memory_.reserve<Vector>(*tracked_.allocator, size);
      return;
    }
    geometry::ImageTable const table(found.grid);
    std::int64_t const point_bytes =
        is_mixed() ? sizeof(compact::Point<float>) : sizeof(compact::Point<double>);
    std::int64_t const padded = std::int64_t{size} + compact::block_size;
    std::int64_t const planar = !is_mixed() && engine_.backend().traits().is_gpu ? padded : 0;
    compact::Arrays& list = rows().compact;
    copies_ = memory_.reserve_arrays(*tracked_.allocator, [&](ArrayLayout& layout) {
      kinds_ = layout.take<int>(by_kind ? padded : 0);
      return search::Copies{layout.take<int>(padded),
                            layout.take<char>((padded - planar) * point_bytes),
                            {layout.take<compact::Planes::Xy>(planar), layout.take<double>(planar)},
                            layout.take<Vector>(is_mixed() ? 0 : size),
                            table,
                            layout.take<char>(table.size() * point_bytes),
                            layout.take<Shift>(table.size()),
                            is_mixed() ? 1 / unit : 0};
    });
    list.borders = nullptr;
    list.order = copies_.order;
    list.points = copies_.points;
    list.planes = copies_.planes;
    list.images = copies_.images;
    list.unit = static_cast<float>(unit);
    list.image_shifts = copies_.image_shifts;
    list.unwrapped = copies_.given;
  }

  TrackedContext const& tracked_;
  Engine& engine_;
  SkinCheck& check_;
  double headroom_;
  bool is_half_;
  bool is_offered_ = false;

  CompactStore compact_;
  Buffer memory_{"plesio::skin::copies"};
  Buffer borders_{"plesio::borders"};
  search::Copies copies_{};
  int* kinds_ = nullptr;
  double largest_extent_ = HUGE_VAL;
  double usual_cutoff_ = 0;
  std::int64_t entries_ = 0;
  std::int64_t bytes_ = 0;
};

}  // namespace plesio::detail::engine
