#include <Kokkos_Core.hpp>
#include <climits>
#include <cmath>
#include <utility>

#include <plesio/detail/loops/describe_cutoffs.hpp>
#include <plesio/verlet_list.hpp>

#include "features/compact_builder.hpp"
#include "features/kernel_set.hpp"
#include "features/pair_checks.hpp"
#include "portable/follow_particles.hpp"
#include "rules/check_input.hpp"
#include "spaces/pinned.hpp"
#include "spaces/region.hpp"
#include "spaces/spaces.hpp"

namespace plesio {
namespace {

using namespace detail;

Options search_options() {
  Options options;
  options.shifts = true;
  options.algorithm = Algorithm::binned;
  return options;
}

}  // namespace

template <class ExecutionSpace, class Scalar>
class VerletList<ExecutionSpace, Scalar>::State {
  using List = compact::NativeList<Scalar>;

 public:
  State(ExecutionSpace const& exec, Rules const& rules, double skin, PairOptions const& options,
        engine::KernelSet kernels)
      : exec_(exec),
        context_(spaces::context_of(exec)),
        listed_rules_(features::with_skin(rules, skin)),
        loop_rules_(distance_rules(rules)),
        skin_(skin),
        strict_(options.strict),
        family_(kernels.backend->traits().family),
        headroom_(features::checked_headroom(options.headroom) *
                  static_cast<int>(family_ == search::Family::cuda)),
        builder_(exec, family_, headroom_),
        engine_(std::move(kernels), search_options()),
        state_(state_memory_.reserve<portable::UpdateState>(*context_.allocator, 1)) {}

  /// Retires the graphs that have been captured so far.
  void start_epoch(GraphGuard& guard) {
    guard = {&state_->epoch, guard.epoch % INT_MAX + 1, &news_().failure};
    portable::UpdateState const state{0, guard.epoch};
    context_.stream->copy_to_device(state_, &state, sizeof state);
  }

  /// Moves the points of `list`, and returns whether it still has every pair.
  bool follow(List& list, Columns const& particles, Box const& box) {
    if (!suits(particles, box)) return false;
    auto const strain = geometry::Strain::between(built_box_, box);
    double const limit = allowed_displacement(list, strain);
    // Mixed precision cannot hold the vector of a listed pair that is stretched further.
    bool const may_last = limit >= 0 && strain.most <= 2;
    if (!may_last) return false;
    if (periodic_vectors(box) != arrays_.wrapping.periods) change_box(list, box);

    auto kernel = follower(list, particles, strain, limit * limit);
    if (kernel.is_strained && size_ > 0) {
      int const samples = min(size_, 256);
      kernel.drift = spaces::reduce("plesio::verlet::drift", exec_, samples,
                                    portable::MeasureDrift<Scalar>{{}, kernel, samples});
    }
    kernel.news = news_.data();
    news_().due = false;
    spaces::for_each("plesio::verlet::follow", exec_, size_, kernel);
    follow_radii(kernel, particles, limit);
    context_.stream->wait();
    list.guard.check();
    return !news_().due;
  }

  void rebuild(List& list, Columns const& particles, Box const& box) {
    if (list.guard.is_captured) start_epoch(list.guard);
    size_ = 0;
    entries_ = 0;
    cutoffs_ = describe_cutoffs(exec_, nullptr, particles, loop_rules_, strict_, cutoffs_.memory);
    if (loop_rules_.combine != Combine::sum) {
      // The cells know only the sum of two radii, so the list has all within the longest cutoff.
      listed_rules_.combine = Combine::sum;
      listed_rules_.cutoff = cutoffs_.largest + skin_;
      listed_rules_.add_radii = listed_rules_.cutoff == 0;
    }
    auto const found =
        engine_.find_masks(context_, {nullptr, particles, box, {}, listed_rules_}, headroom_);
    list.guard.check();
    list.cutoffs = cutoffs_.cutoffs;
    // Until the next rebuild, radii may grow by half of the skin.
    list.largest_cutoff = cutoffs_.largest + (loop_rules_.add_radii ? skin_ : 0);
    images_ = geometry::ImageTable(found.grid);

    provide_points(list, particles.positions.size);
    place_images(list, box);
    auto const start = starter(found, particles);
    spaces::for_each("plesio::verlet::start", exec_,
                     std::int64_t{particles.positions.size} + compact::block_size, start);
    spaces::for_each("plesio::verlet::radii", exec_,
                     loop_rules_.add_radii ? particles.positions.size : 0,
                     portable::CopyRadius{cutoffs_.cutoffs.radii[0], listed_radii_});
    int const exponent = builder_.build(found, images_, list).extent_exponent;
    // Such a pair may be within the cutoff of only one of its rows.
    if (loop_rules_.combine == Combine::own) list.leaders = nullptr;
    // This leaves room for any motion and strain that the list can stand, and for wrapping.
    largest_extent_ = 2 * std::ldexp(start.usual_extent, exponent) + 4 * start.usual_extent;
    set_borderline(list);

    built_box_ = box;
    size_ = particles.positions.size;
    owned_ = particles.owned;
    entries_ = found.pairs;
  }

  /// Records an update in the graph that is being captured.
  void record(List const& list, Columns const& particles, Box const& box, bool forced) {
    if (family_ != search::Family::cuda) {
      throw InvalidInput("a graph can update a VerletList only with native kernels");
    }
    if (!suits(particles, box) || periodic_vectors(box) != periodic_vectors(built_box_) ||
        periodic_vectors(box) != arrays_.wrapping.periods) {
      throw InvalidInput(
          "a graph can update a VerletList only for the box and the number of particles of its "
          "last "
          "rebuild: rebuild it before the capture");
    }
    list.guard.is_captured = true;
    // Without bricks there was nothing to search, and so no position matters.
    if (list.brick_tiles == 0) return;
    double const limit = allowed_displacement(list, {});
    auto const kernel = follower(list, particles, {}, forced || limit < 0 ? -1 : limit * limit);
    spaces::for_each("plesio::verlet::follow", exec_, size_, kernel);
    follow_radii(kernel, particles, limit);
    Columns listed = particles;
    if (loop_rules_.add_radii) listed.radii = {listed_radii_, 1, 0, size_, 0, true};
    auto const found = engine_.queue_masks(context_, {nullptr, listed, box, {}, listed_rules_},
                                           {&state_->due, list.guard.epoch});
    spaces::for_each("plesio::verlet::restart", exec_, size_,
                     portable::RestartPoints<Scalar>{starter(found, particles),
                                                     builder_.queue_bricks(found, list.brick_tiles),
                                                     largest_extent_, news_.data()});
  }

  /// Waits, and takes what graphs have reported.
  portable::UpdateNews take_news() {
    context_.stream->wait();
    return std::exchange(news_(), {});
  }

  [[nodiscard]] Kokkos::View<int const*, memory_space> order() const {
    return Kokkos::View<int const*, memory_space>(arrays_.order, size_);
  }
  [[nodiscard]] std::int64_t entries() const { return entries_; }
  [[nodiscard]] std::int64_t bytes() const { return builder_.bytes(); }

  [[nodiscard]] Statistics statistics() {
    Statistics statistics = engine_.statistics(context_);
    statistics.fill = statistics.searches > 0 ? Fill::masks : Fill::none;
    statistics.workspace_bytes += builder_.held_bytes() + points_.bytes();
    return statistics;
  }

 private:
  [[nodiscard]] bool suits(Columns const& particles, Box const& box) const {
    bool same = particles.positions.size == size_ && particles.owned == owned_ &&
                (!loop_rules_.add_radii || particles.radii.rows >= size_);
    for (int a = 0; a < 3; ++a) same = same && box.is_periodic(a) == built_box_.is_periodic(a);
    return same;
  }

  [[nodiscard]] double allowed_displacement(List const& list,
                                            geometry::Strain const& strain) const {
    double const rounding = 0x1p-46 * (list.largest_cutoff + skin_ + largest_extent_);
    return strain.allowed_displacement(list.largest_cutoff, skin_) - rounding;
  }

  [[nodiscard]] portable::FollowParticles<Scalar> follower(List const& list,
                                                           Columns const& particles,
                                                           geometry::Strain const& strain,
                                                           double squared_limit) const {
    return {arrays_,       particles.positions, lattice_,   strain, strain.any(), {},
            squared_limit, largest_extent_,     list.guard, state_, nullptr};
  }

  void follow_radii(portable::FollowParticles<Scalar> const& follow, Columns const& particles,
                    double limit) {
    if (!loop_rules_.add_radii) return;
    // That memory is this list's own.
    auto* const present = const_cast<double*>(cutoffs_.cutoffs.radii[0]);
    spaces::for_each("plesio::verlet::follow_radii", exec_, size_,
                     portable::FollowRadii<Scalar>{follow, particles.radii, listed_radii_, present,
                                                   limit, min(limit, skin_ / 2), news_.data()});
  }

  [[nodiscard]] portable::StartPoints<Scalar> starter(engine::FoundMasks const& found,
                                                      Columns const& particles) const {
    Vector const& lengths = arrays_.wrapping.lengths;
    return {
        arrays_, particles.positions,           found.args.i_grid.image_flags,
        state_,  &found.output.report->compact, 2 * (lengths[0] + lengths[1] + lengths[2] + skin_)};
  }

  void provide_points(List& list, int size) {
    constexpr bool is_double = std::is_same_v<Scalar, double>;
    double const unit = is_double ? 1 : features::unit_for(list.largest_cutoff + skin_);
    arrays_ = points_.reserve_arrays(*context_.allocator, [&](ArrayLayout& layout) {
      image_points_ = layout.take<compact::Point<Scalar>>(images_.size());
      image_shifts_ = layout.take<Shift>(images_.size());
      listed_radii_ = layout.take<double>(loop_rules_.add_radii ? size : 0);
      std::int64_t const padded = std::int64_t{size} + compact::block_size;
      std::int64_t const planar = is_double && family_ == search::Family::cuda ? padded : 0;
      int* const order = layout.take<int>(padded);
      return portable::PointArrays<Scalar>{
          layout.take<compact::Point<Scalar>>(padded - planar),
          {layout.take<compact::Planes::Xy>(planar), layout.take<double>(planar), order},
          order,
          layout.take<Shift>(size),
          layout.take<Vector>(size),
          layout.take<Vector>(is_double ? size : 0),
          {},
          1 / unit};
    });
    list.planes = arrays_.planes;
    list.points = arrays_.points;
    list.images = image_points_;
    list.unit = static_cast<Scalar>(unit);
    list.image_shifts = image_shifts_;
    list.image_flags = arrays_.image_flags;
    list.unwrapped = arrays_.unwrapped;
  }

  void change_box(List& list, Box const& box) {
    if (list.guard.is_captured) start_epoch(list.guard);
    place_images(list, box);
    set_borderline(list);
  }

  void place_images(List& list, Box const& box) {
    lattice_ = geometry::reduced_lattice(box);
    arrays_.wrapping = geometry::Wrapping::of(box);
    list.periods = arrays_.wrapping.periods;
    spaces::for_each("plesio::verlet::images", exec_, images_.size(),
                     portable::PlaceImages<Scalar>{arrays_, images_, image_points_, image_shifts_});
  }

  void set_borderline(List& list) const {
    list.borderline_width = borderline_width(
        list.largest_cutoff, 2 * largest_extent_ + images_.extent(arrays_.wrapping.lengths));
  }

  ExecutionSpace exec_;
  Context context_;
  /// With the skin, and without it.
  Rules listed_rules_;
  Rules loop_rules_;
  double skin_;
  bool strict_;
  search::Family family_;
  double headroom_;
  features::CompactBuilder<ExecutionSpace> builder_;
  engine::Engine engine_;

  // Of the last rebuild.
  Box built_box_;
  int size_ = 0;
  int owned_ = 0;
  std::int64_t entries_ = 0;
  DescribedCutoffs cutoffs_{};
  geometry::ImageTable images_;
  /// Rounding errors are bounded only for particles whose `Wrapping::extent` stays below this.
  double largest_extent_ = 0;

  /// The reduced one of the last update's box.
  geometry::Lattice lattice_;
  Buffer points_{"plesio::verlet::points"};
  portable::PointArrays<Scalar> arrays_{};
  compact::Point<Scalar>* image_points_ = nullptr;
  Shift* image_shifts_ = nullptr;
  double* listed_radii_ = nullptr;

  Buffer state_memory_{"plesio::verlet::state"};
  portable::UpdateState* state_;
  spaces::Pinned<ExecutionSpace, portable::UpdateNews> news_{"plesio::verlet::news"};
};

template <class ExecutionSpace, class Scalar>
VerletList<ExecutionSpace, Scalar>::VerletList(ExecutionSpace const& exec, Rules const& rules,
                                               double skin, PairOptions const& options)
    : storage_{exec},
      state_(std::make_unique<State>(exec, rules, skin, options,
                                     features::kernels_for(exec, options.kernels))) {
  state_->start_epoch(storage_.rows.guard);
}

template <class ExecutionSpace, class Scalar>
VerletList<ExecutionSpace, Scalar>::VerletList(VerletList&& other) noexcept = default;

template <class ExecutionSpace, class Scalar>
auto VerletList<ExecutionSpace, Scalar>::operator=(VerletList&& other) noexcept
    -> VerletList& = default;

template <class ExecutionSpace, class Scalar>
VerletList<ExecutionSpace, Scalar>::~VerletList() = default;

template <class ExecutionSpace, class Scalar>
bool VerletList<ExecutionSpace, Scalar>::run_update(Columns const& particles, Box const& box,
                                                    bool forced) {
  spaces::Region const region("plesio::verlet::update");
  storage_.rows.guard.check();
  if (is_capturing(storage_.exec)) {
    if (storage_.particles < 0) {
      throw InvalidInput("a VerletList needs a successful update before a graph can update it");
    }
    state_->record(storage_.rows, particles, box, forced);
    return false;
  }
  bool const was_valid = std::exchange(storage_.particles, -1) >= 0;
  bool const is_due = forced || !was_valid || !state_->follow(storage_.rows, particles, box);
  if (is_due) state_->rebuild(storage_.rows, particles, box);
  storage_.particles = particles.positions.size;
  return is_due;
}

template <class ExecutionSpace, class Scalar>
bool VerletList<ExecutionSpace, Scalar>::finish() {
  portable::UpdateNews const news = state_->take_news();
  if (news.failure == GraphFailure::none) return true;
  storage_.particles = -1;
  state_->start_epoch(storage_.rows.guard);
  if (news.failure == GraphFailure::bad_position) {
    rules::throw_input_error({rules::InputError::position, false, news.particle});
  }
  if (news.failure == GraphFailure::stale) {
    throw InvalidInput(
        "a graph was replayed after its VerletList had been rebuilt or given another box outside "
        "of "
        "it, and so has done nothing with that list: capture it again");
  }
  return false;
}

template <class ExecutionSpace, class Scalar>
auto VerletList<ExecutionSpace, Scalar>::order() const -> Kokkos::View<int const*, memory_space> {
  return state_->order();
}

template <class ExecutionSpace, class Scalar>
std::int64_t VerletList<ExecutionSpace, Scalar>::entries() const {
  return state_->entries();
}

template <class ExecutionSpace, class Scalar>
std::int64_t VerletList<ExecutionSpace, Scalar>::bytes() const {
  return state_->bytes();
}

template <class ExecutionSpace, class Scalar>
Statistics VerletList<ExecutionSpace, Scalar>::statistics() const {
  return state_->statistics();
}

#define PLESIO_INSTANTIATE(Space)           \
  template class VerletList<Space, double>; \
  template class VerletList<Space, float>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)
#undef PLESIO_INSTANTIATE

}  // namespace plesio
