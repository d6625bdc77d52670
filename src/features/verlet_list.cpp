#include <Kokkos_Core.hpp>
#include <utility>

#include <plesio/detail/describe_cutoffs.hpp>
#include <plesio/verlet_list.hpp>

#include "features/compact_builder.hpp"
#include "features/kernel_set.hpp"
#include "features/pair_checks.hpp"
#include "portable/follow_particles.hpp"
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
  using List = compact::SimdList<Scalar>;

 public:
  State(ExecutionSpace const& exec, Rules const& rules, double skin, bool strict,
        engine::KernelSet kernels)
      : exec_(exec),
        context_(spaces::context_of(exec)),
        listed_rules_(features::with_skin(rules, skin)),
        loop_rules_(distance_rules(rules)),
        skin_(skin),
        strict_(strict),
        builder_(exec, kernels.backend->traits().family == search::Family::simd),
        engine_(std::move(kernels), search_options()) {}

  /// Moves the points of `list`, and returns whether it still has every pair.
  bool follow(List& list, Columns const& particles, Box const& box) {
    if (particles.positions.size != size_ || particles.owned != owned_) return false;
    for (int a = 0; a < 3; ++a) {
      if (box.is_periodic(a) != built_box_.is_periodic(a)) return false;
    }
    auto const strain = geometry::Strain::between(built_box_, box);
    double const rounding = 0x1p-46 * (list.largest_cutoff + skin_ + largest_extent_);
    double const limit = strain.allowed_displacement(list.largest_cutoff, skin_) - rounding;
    // Mixed precision cannot hold the vector of a listed pair that is stretched further.
    bool const may_last = limit >= 0 && strain.most <= 2;
    if (!may_last) return false;
    if (periodic_vectors(box) != arrays_.wrapping.periods) change_box(list, box);

    portable::FollowParticles<Scalar> kernel{arrays_,       particles.positions, lattice_,
                                             strain,        strain.any(),        {},
                                             limit * limit, largest_extent_,     due_};
    if (kernel.is_strained && size_ > 0) {
      int const samples = min(size_, 256);
      kernel.drift = spaces::reduce("plesio::verlet::drift", exec_, samples,
                                    portable::MeasureDrift<Scalar>{{}, kernel, samples});
    }
    spaces::for_each("plesio::verlet::follow", exec_, size_, kernel);
    return context_.stream->read(due_) == 0;
  }

  void rebuild(List& list, Columns const& particles, Box const& box) {
    size_ = 0;
    entries_ = 0;
    auto const found = engine_.find_masks(context_, {nullptr, particles, box, {}, listed_rules_});
    cutoffs_ = describe_cutoffs(exec_, nullptr, particles, loop_rules_, strict_, cutoffs_.memory);
    list.cutoffs = cutoffs_.cutoffs;
    list.largest_cutoff = cutoffs_.largest;
    images_ = geometry::ImageTable(found.grid);
    builder_.build(found, images_, list);

    provide_points(list, particles.positions.size);
    arrays_.wrapping = geometry::Wrapping::of(box);
    double const extent =
        spaces::reduce("plesio::verlet::start", exec_,
                       std::int64_t{particles.positions.size} + compact::block_size,
                       portable::StartPoints<Scalar>{
                           {}, arrays_, particles.positions, found.args.i_grid.image_flags});
    // This leaves room for any motion and strain that the list can stand, and for wrapping.
    Vector const& lengths = arrays_.wrapping.lengths;
    largest_extent_ = 2 * extent + 8 * (lengths[0] + lengths[1] + lengths[2] + skin_);
    change_box(list, box);
    int const none = 0;
    context_.stream->copy_to_device(due_, &none, sizeof none);

    built_box_ = box;
    size_ = particles.positions.size;
    owned_ = particles.owned;
    entries_ = found.pairs;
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
  void provide_points(List& list, int size) {
    constexpr bool is_double = std::is_same_v<Scalar, double>;
    double const unit = is_double ? 1 : features::unit_for(list.largest_cutoff + skin_);
    arrays_ = points_.reserve_arrays(*context_.allocator, [&](ArrayLayout& layout) {
      due_ = layout.take<int>(1);
      image_points_ = layout.take<compact::Point<Scalar>>(images_.size());
      image_shifts_ = layout.take<Shift>(images_.size());
      return portable::PointArrays<Scalar>{
          layout.take<compact::Point<Scalar>>(std::int64_t{size} + compact::block_size),
          layout.take<int>(size),
          layout.take<Shift>(size),
          layout.take<Vector>(size),
          layout.take<Vector>(is_double ? size : 0),
          {},
          1 / unit};
    });
    list.points = arrays_.points;
    list.images = image_points_;
    list.unit = static_cast<Scalar>(unit);
    list.image_shifts = image_shifts_;
    list.image_flags = arrays_.image_flags;
    list.unwrapped = arrays_.unwrapped;
  }

  void change_box(List& list, Box const& box) {
    lattice_ = geometry::reduced_lattice(box);
    arrays_.wrapping = geometry::Wrapping::of(box);
    list.periods = arrays_.wrapping.periods;
    list.borderline_width = borderline_width(
        list.largest_cutoff, 2 * largest_extent_ + images_.extent(arrays_.wrapping.lengths));
    spaces::for_each("plesio::verlet::images", exec_, images_.size(),
                     portable::PlaceImages<Scalar>{arrays_, images_, image_points_, image_shifts_});
  }

  ExecutionSpace exec_;
  Context context_;
  /// With the skin, and without it.
  Rules listed_rules_;
  Rules loop_rules_;
  double skin_;
  bool strict_;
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
  int* due_ = nullptr;
};

template <class ExecutionSpace, class Scalar>
VerletList<ExecutionSpace, Scalar>::VerletList(ExecutionSpace const& exec, Rules const& rules,
                                               double skin, PairOptions const& options)
    : storage_{exec},
      state_(std::make_unique<State>(exec, rules, skin, options.strict,
                                     features::kernels_for(exec, options.kernels))) {}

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
  bool const was_valid = std::exchange(storage_.particles, -1) >= 0;
  bool const is_due = forced || !was_valid || !state_->follow(storage_.rows, particles, box);
  if (is_due) state_->rebuild(storage_.rows, particles, box);
  storage_.particles = particles.positions.size;
  return is_due;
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

}  // namespace plesio
