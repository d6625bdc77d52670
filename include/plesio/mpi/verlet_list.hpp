#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

#include <plesio/mpi/detail/domain_halo.hpp>
#include <plesio/mpi/domain.hpp>
#include <plesio/permute.hpp>
#include <plesio/verlet_list.hpp>

namespace plesio::mpi {

/// A `plesio::VerletList` of one rank's particles that keeps their ghosts too. Its loops are
/// collective. They take the pairs far from any ghost while the ghosts' positions are on their way.
template <class ExecutionSpace = Kokkos::DefaultExecutionSpace, class Scalar = double>
class VerletList : public plesio::VerletList<ExecutionSpace, Scalar> {
  using Base = plesio::VerletList<ExecutionSpace, Scalar>;

 public:
  /// Gives `Particles` the members that the rules ask about, from the fields as they are then.
  using Members = std::function<void(Particles<typename ExecutionSpace::memory_space>&)>;

  /// It has the first `owned` particles of this rank's fields, which may lie anywhere. The `domain`
  /// must last as long as it does. Throws `InvalidInput` for a list of the nearest.
  VerletList(Domain<ExecutionSpace>& domain, int owned, Rules const& rules, double skin,
             PairOptions const& options = {}, Members members = {})
      : Base(domain.exec_, rules, skin, options),
        domain_(&domain),
        halo_(std::make_shared<detail::DomainHalo>(*domain.state_)),
        members_(std::move(members)),
        owned_(owned),
        reach_(rules.cutoff + skin),
        has_radii_(rules.add_radii) {
    if (options.nearest > 0) throw InvalidInput("a list on ranks cannot be of the nearest");
    for (TypeCutoff const& each : rules.type_cutoffs) reach_ = std::max(reach_, each.cutoff + skin);
    // A single rank has no copies of its own particles.
    if (domain.ranks_.size() > 1 || domain.state_->options.ghosts == Ghosts::images)
      this->storage_.source->halo = halo_.get();
  }

  /// Collective. Takes the present positions. If any rank's list might lack a pair, it migrates the
  /// particles with all their `fields`, finds ghosts with those too, rebuilds, and returns true. It
  /// may then reorder the particles and replace the views. Otherwise it sends only positions, which
  /// the ghosts have after the next loop or `wait`. Until then the domain is busy.
  template <class Positions, class... Fields>
  bool update(Positions& x, Fields&... fields) {
    wait();
    if (rebuilds_ > 0 && !follow(x)) return false;
    rebuild(x, fields...);
    return true;
  }

  /// Collective. Updates, and rebuilds in any case, as it must after the domain has been balanced.
  template <class Positions, class... Fields>
  void rebuild(Positions& x, Fields&... fields) {
    wait();
    // Particles that are near each other in space stay near in memory for many rebuilds.
    constexpr int sort_interval = 16;
    domain_->ranks_.together([&] {
      if (rebuilds_ % sort_interval == 1) permute(domain_->exec_, this->order(), x, fields...);
      domain_->migrate(rebuilds_ > 0 ? domain_->owned() : owned_, x, fields...);
      owned_ = domain_->owned();
      int const earlier = std::exchange(rebuilds_, 0);
      if (has_radii_) {
        domain_->find_ghosts(particles(x).radii, reach_, x, fields...);
      } else {
        domain_->find_ghosts(reach_, x, fields...);
      }
      Base::rebuild(particles(x), domain_->local_box());
      rebuilds_ = earlier % sort_interval + 1;
    });
  }

  /// Collective. Ends the exchange that `update` has begun, unless a loop has.
  void wait() {
    if (halo_->is_under_way()) halo_->receive();
  }

 private:
  using Base::due;
  using Base::move;

  template <class Positions>
  [[nodiscard]] auto particles(Positions const& x) const {
    auto all = domain_->particles(x);
    if (members_) members_(all);
    return all;
  }

  /// Returns whether a rebuild is due on any rank.
  template <class Positions>
  bool follow(Positions const& x) {
    auto const all = particles(x);
    auto const step = [this, all, box = domain_->local_box()](detail::Step part) {
      return this->run(detail::erase_particles<ExecutionSpace>(all), box, part);
    };
    if (domain_->ranks_.any(step(detail::Step::follow_owned))) return true;
    if (this->storage_.source->halo == nullptr) return false;
    domain_->begin_forward(x);
    halo_->expect([step] { step(detail::Step::move_ghosts); });
    return false;
  }

  Domain<ExecutionSpace>* domain_;
  std::shared_ptr<detail::DomainHalo> halo_;
  Members members_;
  int owned_;
  double reach_;
  bool has_radii_;
  /// Since the last sort, or 0 if there is no list.
  int rebuilds_ = 0;
};

}  // namespace plesio::mpi
