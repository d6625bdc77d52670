#include <Kokkos_Core.hpp>
#include <optional>
#include <utility>

#include <plesio/mpi/domain.hpp>

#include "mpi/calls.hpp"
#include "mpi/comm_buffers.hpp"
#include "mpi/measure.hpp"
#include "mpi/patches.hpp"
#include "spaces/spaces.hpp"
#include "spaces/stream.hpp"

namespace plesio::mpi {
namespace {

using namespace detail;
using namespace detail::mpi;

template <class ExecutionSpace>
bool needs_host_buffers(Transport wanted) {
  if (wanted != Transport::automatic) return wanted == Transport::host;
  return !runs_on_host<ExecutionSpace> && !mpi_takes(spaces::gpu::mpi_memory);
}

template <class ExecutionSpace>
class State final : public DomainState {
  using Launcher = FieldLauncher<ExecutionSpace>;

 public:
  State(ExecutionSpace const& instance, Communicator const& communicator, Box const& whole,
        DomainOptions const& wanted)
      : DomainState(whole, wanted),
        exec_(instance),
        buffers_(instance, needs_host_buffers<ExecutionSpace>(wanted.transport)),
        ranks_(Access::storage(communicator)),
        router_(instance),
        patches_(instance),
        extents_(ranks_->size()),
        counts_(ranks_->size()) {
    options.transport = buffers_.through_host() ? Transport::host : Transport::direct;
    ranks_->guard([&] {
      check_grid(options.grid, ranks_->size());
      whole_box(box, options.origin, ranks_->size());
    });
    ranks_->agree("a new Domain of " + signature_of(options) + " in " +
                  signature_of(box, options.origin));
    if (!options.checks_exchanges) ranks_->expect_unchecked();
  }

  /// MPI and the kernels may still be using the buffers.
  ~State() override {
    if (under_way_) ranks_->settle();
    wait_for(exec_);
  }

  void migrate(int count, Fields fields) override {
    spaces::Region const region("plesio::mpi::migrate");
    Decomposition decomposition{};
    Positions x;
    Extent extent{};
    ranks_->guard([&] {
      drop_ghosts("migrate");
      if (count < 0) throw InvalidInput(message(count, " particles are owned"));
      check_fields(fields, count);
      x = positions_in(fields.front().field, count);
      geometry::check_plane(x, box);
      decomposition = decompose();
      extent = measure_extent(exec_, {x, {}, decomposition, true});
    });
    ranks_->agree("migrate of " + signature_of(fields) + " in " +
                  signature_of(box, options.origin));
    ranks_->gather(extent, extents_);

    ranks_->guard([&] {
      decomposition.range = hull(extents_);
      Triple<int> const grid = decomposition.grid;
      cut(decomposition, options.grid, ranks_->rank(), ranks_->size());
      if (decomposition.grid != grid) extent = measure_extent(exec_, {x, {}, decomposition, true});
      if (cuts_) {
        router_.to_owners(x, decomposition, *cuts_, ranks_->rank(), counts_);
      } else {
        router_.to_owners(x, decomposition, extent.places, ranks_->rank(), counts_);
      }
    });
    swap_counts();
    // If none leaves or arrives, the rows keep their places.
    bool const is_at_rest = counts_[ranks_->rank()] == count && in_.rows() == count;
    send("migrate", fields, [&] {
      if (is_at_rest) return buffers_.prepare(out_, in_, row_words(fields));
      grow(fields, count, in_.rows());
      pack(fields, false);
    });
    ranks_->finish();
    owned = static_cast<int>(in_.rows());
    if (!is_at_rest) unpack(fields, 0, owned);
    if (options.ghosts == Ghosts::images) {
      Launcher{exec_, "plesio::mpi::wrap", owned}.template by_real<WrapPositions>(
          fields.front().field, decomposition);
    }
    has_migrated_ = true;
    if (!decomposition.range.is_empty()) options.grid = decomposition.grid;
  }

  void balance(int count, FieldRef const& positions, Reals const& weights) override {
    spaces::Region const region("plesio::mpi::balance");
    std::optional<Balancer> balancer;
    ranks_->guard([&] {
      check_idle("balance");
      if (count < 0) throw InvalidInput(message(count, " particles are owned"));
      if (weights.given() && weights.rows < count) {
        throw InvalidInput(
            message("there are ", weights.rows, " weights for ", count, " particles"));
      }
      check_fields({positions}, count);
      Positions const x = positions_in(positions.field, count);
      measure_extent(exec_, {x, {}, decompose(), false});
      balancer.emplace(decompose(), weigh(exec_, x, weights), ranks_->size());
    });
    if (!ranks_->agree("balance in " + signature_of(box, options.origin), count > 0)) return;
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the guard has set it.
    cuts_ = balancer->run(*ranks_, options.grid);
    options.grid = cuts_->grid;
  }

  void find_ghosts(Reals const& radii, double reach, Fields fields) override {
    spaces::Region const region("plesio::mpi::find_ghosts");
    bool const copies = options.ghosts == Ghosts::copies;
    OwnedSpheres spheres{};
    Extent extent{};
    ranks_->guard([&] {
      drop_ghosts("find_ghosts");
      if (!has_migrated_) throw InvalidInput("find_ghosts needs a migrate before it");
      if (!(reach >= 0) || reach > geometry::largest_length) {
        throw InvalidInput(message("the reach must be finite and not negative, but is ", reach));
      }
      check_fields(fields, owned);
      Positions const x = positions_in(fields.front().field, owned);
      geometry::check_plane(x, box);
      spheres = {x, radii, decompose(), copies};
      if (radii.given() && radii.rows < owned) {
        throw InvalidInput(message("there are ", radii.rows, " radii for ", owned, " particles"));
      }
      extent = measure_extent(exec_, spheres);
    });
    ranks_->agree("find_ghosts within " + signature_of(reach) +
                  (radii.given() ? " and radii of " : " of ") + signature_of(fields) + " in " +
                  signature_of(box, options.origin));
    ranks_->gather(extent, extents_);

    std::vector<Target> targets;
    ToNeighbors route{};
    ranks_->guard([&] {
      targets =
          ghost_targets(spheres.decomposition, extents_, ranks_->rank(), reach, options.ghosts);
      route = router_.ghost_route(spheres, extent.places, targets, copies);
    });
    if (may_narrow_halos(spheres.decomposition, extents_, reach)) {
      narrow_if_wide(route, targets, reach);
    }
    ranks_->guard([&] { router_.to_neighbors(route, targets, counts_); });
    swap_counts();
    auto const check = send("find_ghosts", fields, [&] {
      grow(fields, owned, owned + in_.rows());
      pack(fields, true);
    });
    ranks_->finish();
    ghosts = static_cast<int>(in_.rows());
    ghosts_found_ = check;
    unpack(fields, owned, ghosts);
  }

  void begin(Direction direction, bool has_positions, Fields fields) override {
    spaces::Region const region("plesio::mpi::begin");
    bool const forward = direction == Direction::forward;
    char const* const call = forward ? "begin_forward" : "begin_reverse";
    auto const fill = [&] {
      check_idle(call);
      if (ghosts_found_ == 0) {
        throw InvalidInput(message(call, " needs a find_ghosts since the last migrate"));
      }
      check_fields(fields, owned + ghosts);
      if (has_positions) positions_in(fields.front().field, owned);
      forward ? pack(fields, has_positions) : pack_ghosts(fields);
    };
    std::int64_t const check = options.checks_exchanges
                                   ? send(message(call, has_positions || !forward ? "" : "_fields",
                                                  " for the ghosts of call ", ghosts_found_),
                                          fields, fill)
                                   : send_unchecked(direction, fields, fill);
    under_way_ = Exchange{direction, check, std::move(fields)};
  }

  void poll() override { ranks_->poll(); }

  void end(Direction direction) override {
    spaces::Region const region("plesio::mpi::end");
    ranks_->finish();
    ranks_->guard([&] {
      if (is_busy() && under_way_->direction == direction) return;
      throw InvalidInput(direction == Direction::forward ? "end_forward needs a begin_forward"
                                                         : "end_reverse needs a begin_reverse");
    });
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the guard has checked it.
    Fields const fields = std::exchange(under_way_, std::nullopt)->fields;
    direction == Direction::forward ? unpack(fields, owned, ghosts) : add_up(fields);
  }

 private:
  struct Exchange {
    Direction direction;
    std::int64_t check;
    Fields fields;
  };

  /// An error ends the exchange that was under way.
  [[nodiscard]] bool is_busy() const { return under_way_ && ranks_->stands(under_way_->check); }

  void check_idle(char const* call) const {
    if (is_busy())
      throw InvalidInput(message(call, " cannot start before the exchange under way has ended"));
  }

  void drop_ghosts(char const* call) {
    ghosts = 0;
    ghosts_found_ = 0;
    check_idle(call);
  }

  [[nodiscard]] Decomposition decompose() const {
    Decomposition decomposition = whole_box(box, options.origin, ranks_->size());
    cut(decomposition, options.grid, ranks_->rank(), ranks_->size());
    if (cuts_) decomposition.center = cuts_->center(ranks_->rank());
    return decomposition;
  }

  /// Tells each rank what `counts_` has for it, and learns what they have for this one.
  void swap_counts() {
    ranks_->guard([&] { out_ = {counts_, ranks_->rank()}; });
    ranks_->agree("the counts");
    ranks_->transpose(counts_);
    ranks_->guard([&] { in_ = {counts_, ranks_->rank()}; });
  }

  /// If any rank would send many ghosts, the ranks first show each other the spheres of a narrow
  /// halo. Those include the larger one of every pair, since it is within twice its radius of the
  /// other.
  void narrow_if_wide(ToNeighbors& route, std::vector<Target> const& targets, double reach) {
    bool is_wide = false;
    ranks_->guard([&] { is_wide = router_.count(route) > owned / 2; });
    if (!ranks_->agree("the halos", is_wide)) return;

    route.is_narrow = true;
    ToNeighbors showing = route;
    showing.once_a_rank = true;
    ranks_->guard([&] { router_.to_neighbors(showing, targets, counts_); });
    swap_counts();
    send("the spheres", {}, [&] {
      buffers_.prepare(out_, in_, sizeof(Sphere) / sizeof(std::uint64_t));
      Launcher{exec_, "plesio::mpi::pack", out_.rows()}.run(
          PackSpheres{route.owned, buffers_.outgoing(0), router_.send_list()});
    });
    ranks_->finish();
    ranks_->guard([&] {
      buffers_.accept();
      route.larger = patches_.mark(route.owned, targets, buffers_.incoming(0), in_, ranks_->rank(),
                                   safe_reach(route.owned.decomposition, extents_, reach));
      // The next exchange may replace the buffers.
      wait_for(exec_);
    });
  }

  /// Makes each field at least `needed` long, and keeps its first `kept` rows.
  void grow(Fields& fields, int kept, std::int64_t needed) const {
    if (needed > max_particles) {
      throw InvalidInput(
          message("this rank would hold ", needed, " particles, but can hold ", max_particles));
    }
    for (auto& old : fields) {
      if (old.field.rows >= needed) continue;
      std::int64_t const rows = with_headroom(needed);
      check_bytes(spaces::SpaceAllocator(exec_), "a field",
                  static_cast<double>(rows * old.field.row_bytes()));
      FieldRef longer = old.replace(rows);
      Launcher{exec_, "plesio::mpi::grow", min<std::int64_t>(old.field.rows, kept)}
          .template by_word<CopyRows>(old.field, longer.field);
      wait_for(exec_);
      old = std::move(longer);
    }
  }

  /// Calls `use(field, offset)` with the word at which each field starts in a row. Returns the end.
  template <class Use>
  static std::int64_t for_fields(Fields const& fields, Use const& use) {
    std::int64_t offset = 0;
    for (auto const& part : fields) {
      use(part.field, offset);
      offset += words_in_row(part.field);
    }
    return offset;
  }

  static std::int64_t row_words(Fields const& fields) {
    return for_fields(fields, [](FieldRows const&, std::int64_t) {});
  }

  /// Packs a row for each send entry. With `as_ghosts`, the first field is the positions of ghosts.
  void pack(Fields const& fields, bool as_ghosts) {
    buffers_.prepare(out_, in_, row_words(fields));
    Launcher const launch{exec_, "plesio::mpi::pack", out_.rows()};
    for_fields(fields, [&](FieldRows const& field, std::int64_t offset) {
      if (as_ghosts && offset == 0 && options.ghosts == Ghosts::images) {
        launch.template by_real<PackImages>(field, buffers_.outgoing(offset), router_.send_list(),
                                            router_.targets(), periodic_vectors(box));
      } else {
        launch.template by_word<Pack>(field, buffers_.outgoing(offset), router_.send_list(), 0);
      }
    });
  }

  void pack_ghosts(Fields const& fields) {
    buffers_.prepare(in_, out_, row_words(fields));
    for_fields(fields, [&](FieldRows const& field, std::int64_t offset) {
      Launcher{exec_, "plesio::mpi::pack", ghosts}.template by_word<Pack>(
          field, buffers_.outgoing(offset), nullptr, owned);
    });
  }

  template <class Fill>
  void release(Fill const& fill) {
    ranks_->guard([&] {
      fill();
      buffers_.release();
    });
  }

  /// These run `fill`, which packs, and then post the buffers.
  template <class Fill>
  std::int64_t send(std::string const& call, Fields const& fields, Fill const& fill) {
    release(fill);
    return ranks_->start(call + " with " + signature_of(fields), buffers_.sends(),
                         buffers_.receives());
  }

  template <class Fill>
  std::int64_t send_unchecked(Direction direction, Fields const& fields, Fill const& fill) {
    release(fill);
    std::uint64_t const kind =
        hash_of(ghosts_found_) + 2 * row_words(fields) + static_cast<int>(direction);
    return ranks_->start_unchecked(kind, buffers_.sends(), buffers_.receives());
  }

  void unpack(Fields const& fields, int first, int rows) const {
    buffers_.accept();
    for_fields(fields, [&](FieldRows const& field, std::int64_t offset) {
      Launcher{exec_, "plesio::mpi::unpack", rows}.template by_word<Unpack>(
          field, buffers_.incoming(offset), first);
    });
  }

  void add_up(Fields const& fields) const {
    buffers_.accept();
    for_fields(fields, [&](FieldRows const& field, std::int64_t offset) {
      Launcher{exec_, "plesio::mpi::add", out_.rows()}.template by_number<AddUp>(
          field, buffers_.incoming(offset), router_.send_list());
    });
  }

  ExecutionSpace exec_;
  CommBuffers<ExecutionSpace> buffers_;
  std::shared_ptr<Ranks> ranks_;
  Router<ExecutionSpace> router_;
  Patches<ExecutionSpace> patches_;
  std::vector<Extent> extents_;
  std::vector<int> counts_;
  /// The rows that the send list sends, and those that arrive.
  RowCounts out_;
  RowCounts in_;
  bool has_migrated_ = false;
  /// Without them, the grid is even.
  std::optional<Cuts> cuts_;
  /// The check at which the ghosts were found, which tells one domain's from another's; or 0.
  std::int64_t ghosts_found_ = 0;
  std::optional<Exchange> under_way_;
};

}  // namespace

template <class ExecutionSpace>
Domain<ExecutionSpace>::Domain(ExecutionSpace const& exec, Communicator const& ranks,
                               Box const& box, DomainOptions const& options)
    : exec_(exec),
      ranks_(ranks),
      state_(std::make_unique<State<ExecutionSpace>>(exec, ranks, box, options)) {}

template <class ExecutionSpace>
void Domain<ExecutionSpace>::check_rows(std::size_t rows, int needed) {
  if (rows >= static_cast<std::size_t>(needed)) return;
  throw InvalidInput(message("a field has ", rows, " rows, but there are ", needed, " particles"));
}

#define PLESIO_INSTANTIATE(Space) template class Domain<Space>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)
#undef PLESIO_INSTANTIATE

}  // namespace plesio::mpi
