// Long-lived objects against brute force, after each of a random sequence of changes. PLESIO_CASES
// is ten times the number of sequences, and PLESIO_SEED is the first.

#include <functional>

#include <plesio/plesio.hpp>

#include "harness/changes.hpp"
#include "harness/errors.hpp"
#include "harness/graphs.hpp"
#include "harness/random_case.hpp"
#include "harness/visited_pairs.hpp"
#include "support/reference.hpp"
#include "support/upload.hpp"

namespace plesio::test {
namespace {

using support::System;
constexpr double sequence_skin = 0.4;

/// One kind of user. It keeps its objects, and checks what they give for each new state.
using User = std::function<void(System const&, Particles<> const&)>;

void expect_rows(NeighborList<> const& list, System const& system, Rules const& rules) {
  EXPECT_EQ(support::first_difference(support::rows_of(host_copy(Space(), list)),
                                      support::reference_rows(system, rules, list.options())),
            std::nullopt);
}

User verlet_user(Rules const& rules, Options const& options) {
  PairOptions chosen;
  chosen.kernels = options.kernels;
  chosen.nearest = options.nearest;
  return [=, pairs = std::make_shared<VerletList<>>(Space(), rules, sequence_skin, chosen)](
             System const& system, Particles<> const& particles) mutable {
    bool const is_due = pairs->due(particles, system.box);
    EXPECT_EQ(pairs->update(particles, system.box), is_due);
    Options asked;
    asked.nearest = options.nearest;
    expect_pairs<Space>(*pairs, {system, rules, asked});
  };
}

User builder_user(Rules const& rules, Options const& options) {
  auto const builder = std::make_shared<Builder<>>(Space(), options);
  return [=, list = NeighborList<>()](System const& system, Particles<> const& particles) mutable {
    do builder->build(list, particles, system.box, rules);
    while (!builder->finish(list));
    expect_rows(list, system, rules);
  };
}

/// Rebuilds when a `Skin` says so, and loops and prunes in between.
User skin_user(Rules const& rules, Options const& options) {
  auto const builder = std::make_shared<Builder<>>(Space(), options);
  return [=, skin = Skin(Space(), rules.cutoff, sequence_skin), longer = NeighborList<>(),
          shorter = NeighborList<>()](System const& system, Particles<> const& particles) mutable {
    if (skin.needs_rebuild(particles, system.box) || longer.size() == 0) {
      builder->build(longer, particles, system.box, widened(rules, sequence_skin));
      skin.remember(particles, system.box);
    }
    expect_pairs<Space>(ListPairs(Space(), longer, particles, system.box, rules),
                        {system, rules, options});
    builder->prune(shorter, longer, particles, system.box, rules);
    expect_rows(shorter, system, rules);
  };
}

#ifdef KOKKOS_ENABLE_CUDA
/// Replays a graph for as long as that serves, on arrays of its own that stay in their places.
class GraphUser {
 public:
  explicit GraphUser(Rules const& rules) : rules_(rules), pairs_(exec_, rules, sequence_skin) {}
  GraphUser(GraphUser const&) = delete;
  GraphUser& operator=(GraphUser const&) = delete;
  ~GraphUser() { forget(); }

  void operator()(System const& system) {
    if (system.ids != captured_.ids || system.box.vector(1) != captured_.box.vector(1)) {
      forget();
      x_ = io::positions_view(exec_, system);
      types_ = support::copy_to(exec_, "types", system.types);
      groups_ = support::copy_to(exec_, "groups", system.groups);
      radii_ = support::copy_to(exec_, "radii", system.radii);
      auto const others = support::upload(exec_, system);
      particles_.emplace(x_);
      particles_->types = types_;
      particles_->groups = groups_;
      particles_->radii = radii_;
      particles_->ids = others.ids;
      particles_->molecules = others.molecules;
      particles_->special_counts = others.special_counts;
      particles_->special_partners = others.special_partners;
      captured_ = system;
    }
    Kokkos::deep_copy(x_, io::positions_view(exec_, system));
    Kokkos::deep_copy(types_, support::copy_to(exec_, "types", system.types));
    Kokkos::deep_copy(groups_, support::copy_to(exec_, "groups", system.groups));
    Kokkos::deep_copy(radii_, support::copy_to(exec_, "radii", system.radii));
    if (graph_ == nullptr || !replay()) {
      forget();
      pairs_.rebuild(*particles_, system.box);
      graph_ = capture(exec_.cuda_stream(), [&] { pairs_.update(*particles_, system.box); });
      EXPECT_TRUE(replay());
    }
    expect_pairs<Space>(pairs_, {system, rules_});
  }

 private:
  bool replay() {
    EXPECT_EQ(cudaGraphLaunch(graph_, exec_.cuda_stream()), cudaSuccess);
    try {
      return pairs_.finish();
    } catch (InvalidInput const&) {
      forget();
      throw;
    }
  }

  void forget() {
    if (graph_ != nullptr) cudaGraphExecDestroy(std::exchange(graph_, nullptr));
  }

  Space exec_ = Kokkos::Experimental::partition_space(Space(), 1)[0];
  Rules rules_;
  VerletList<> pairs_;
  System captured_;
  Kokkos::View<double* [3]> x_;
  Kokkos::View<int*> types_;
  Kokkos::View<std::uint32_t*> groups_;
  Kokkos::View<double*> radii_;
  std::optional<Particles<>> particles_;
  cudaGraphExec_t graph_ = nullptr;
};
#endif

Rules random_rules(support::Random& random) {
  int const kind = random.integer(0, 3);
  Rules rules = kind == 0 ? every_rule(1.8) : Rules(kind == 1 ? 1.6 : 0.1);
  // Whether the image of a partner is far is settled at a rebuild.
  rules.special = {};
  rules.add_radii = kind > 1;
  if (kind == 3) rules.combine = static_cast<Combine>(random.integer(1, 3));
  return rules;
}

std::vector<User> random_users(support::Random& random, Kernels kernels) {
  Rules const rules = random_rules(random);
  Options options;
  options.kernels = kernels;
  options.shifts = true;
  Options nearest = options;
  nearest.nearest = random.integer(1, 6);
  std::vector<User> users{verlet_user(rules, options), verlet_user(rules, nearest)};
  options.half = rules.combine != Combine::own && random.integer(0, 1) == 0;
  options.layout = nearest.layout = static_cast<Layout>(random.integer(0, 1));
  users.push_back(skin_user(rules, options));
  options.capacity = nearest.capacity = random.integer(0, 1) * random.integer(1, 20);
  users.push_back(builder_user(rules, options));
  users.push_back(builder_user(rules, nearest));
#ifdef KOKKOS_ENABLE_CUDA
  if (kernels == Kernels::native) {
    users.emplace_back([user = std::make_shared<GraphUser>(rules)](
                           System const& system, Particles<> const&) { (*user)(system); });
  }
#endif
  return users;
}

void run_sequence(std::uint64_t seed, Kernels kernels) {
  support::Random random(seed);
  double const side = random.real(4, 9);
  Box const box({side, 0, 0}, {1, side, 0}, {-1, 0.5, side},
                {seed % 2 == 0, seed % 3 != 0, seed % 5 != 0});
  // From this size on, a crowd makes a cutoff long for the nearest.
  System system = molecules(box, seed % 10 == 9 ? 600 : random.integer(20, 120), seed);
  std::vector<User> const users = random_users(random, kernels);
  Changes changes(system, random);
  for (int step = 0; step < (system.size() > 400 ? 10 : 30) && !testing::Test::HasFailure();
       ++step) {
    Change const change = changes.make_one();
    System now = system;
    if (change == Change::spoil) now.positions[random.integer(0, now.size() - 1)][1] = NAN;
    auto const particles = support::upload(Space(), now);
    for (std::size_t n = 0; n < users.size(); ++n) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", step " << step << ", change "
                                      << static_cast<int>(change) << ", user " << n);
      if (change == Change::spoil) {
        EXPECT_TRUE(refuses([&] { users[n](now, particles); }, "NaN"));
      } else {
        EXPECT_NO_THROW(users[n](now, particles));
      }
    }
  }
}

class Sequences : public EachKernels {};
PLESIO_ON_EACH_KERNELS(Sequences);

TEST_P(Sequences, EqualBruteForceAfterEachChange) {
  auto const [first, cases] = random_seeds();
  for (auto seed = first; seed < first + cases / 10 && !HasFailure(); ++seed)
    run_sequence(seed, GetParam());
}

}  // namespace
}  // namespace plesio::test
