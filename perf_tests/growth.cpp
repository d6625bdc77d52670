// The calls whose growth is measured.

#include "growth.hpp"

#include <unistd.h>

#include <filesystem>

#include <plesio/io/list_file.hpp>
#include <plesio/io/positions_view.hpp>

#include "support/random.hpp"
#include "support/text.hpp"
#include "support/upload.hpp"

namespace plesio::perf {
namespace {

using Count = std::int64_t;

struct CountAll {
  KOKKOS_FUNCTION void operator()(Pair<> const& /*pair*/, Count& sum) const { ++sum; }
  KOKKOS_FUNCTION void operator()(Pair<> const& /*first*/, Pair<> const& /*second*/,
                                  Count& sum) const {
    ++sum;
  }
  KOKKOS_FUNCTION void operator()(int /*i*/, Neighbor const& /*entry*/, Count& sum) const { ++sum; }
  KOKKOS_FUNCTION bool operator()(int i, Neighbor const& entry) const {
    return (i + entry.index) % 2 == 0;
  }
};

Options with_shifts(int nearest = 0) {
  Options options;
  options.shifts = true;
  options.nearest = nearest;
  return options;
}

NeighborList<> list_of(Scene const& scene) {
  return build(Space(), scene.particles, scene.system.box, scene.rules, with_shifts());
}

/// `call(builder, list)` fills the list.
template <class Call>
Work building(Options const& options, Call const& call) {
  return [=, builder = std::make_shared<Builder<>>(Space(), options),
          list = NeighborList<>()]() mutable {
    call(*builder, list);
    return list.pairs();
  };
}

/// As many as there are particles, in random order. They lie so many sides above those.
Particles<> queries_of(Scene const& scene, double height) {
  support::Random random(2);
  io::Snapshot queries = scene.system;
  random.shuffle(queries.positions);
  for (Vector& x : queries.positions) x += Vector{0.1, 0.1, height * scene.side};
  return Particles(io::positions_view(Space(), queries));
}

void add_build_growth(Suite& suite) {
  Options sorted = with_shifts();
  sorted.half = sorted.sorted = true;
  for (auto const& [name, options] :
       {std::pair{"build", Options()}, {"build-half-sorted", sorted}}) {
    add_growth_of(suite, name, [chosen = options](Scene const& s) {
      return building(chosen, [&](auto& builder, auto& list) {
        builder.build(list, s.particles, s.system.box, s.rules);
      });
    });
  }
  add_growth_of(suite, "predicate", [](Scene const& s) {
    return building({}, [&](auto& builder, auto& list) {
      builder.build(list, s.particles, s.system.box, s.rules, CountAll{});
    });
  });
  add_growth_of(suite, "query", [](Scene const& s) {
    return building({}, [&](auto& builder, auto& list) {
      builder.query(list, s.particles, s.particles, s.system.box, s.rules);
    });
  });
  add_growth_of(suite, "batch", [](Scene const& s) {
    Batch<> const batch(Space(), std::vector(10, s.system.size() / 10),
                        std::vector(10, s.system.box));
    return building(with_shifts(), [&, batch](auto& builder, auto& list) {
      builder.build(list, s.particles, batch, s.rules);
    });
  });
  add_growth_of(suite, "prune", [](Scene const& s) {
    return building({}, [&, longer = list_of(s)](auto& builder, auto& list) {
      builder.prune(list, longer, s.particles, s.system.box, s.rules);
    });
  });
}

void add_nearest_growth(Suite& suite) {
  for (auto const& [name, cutoff] : {std::pair{"nearest", no_cutoff},
                                     {"nearest-short-cutoff", 1.5},
                                     {"nearest-long-cutoff", 1e4}}) {
    add_growth_of(suite, name, [length = cutoff](Scene const& s) {
      return building(with_shifts(8), [&s, length](auto& builder, auto& list) {
        builder.build(list, s.x, s.system.box, length);
      });
    });
  }
  for (auto const& [name, height] :
       {std::pair{"nearest-of-queries", 0.0}, {"nearest-of-far-queries", 10.0}}) {
    add_growth_of(suite, name, [sides = height](Scene const& s) {
      return building(with_shifts(8),
                      [&, queries = queries_of(s, sides)](auto& builder, auto& list) {
                        builder.query(list, queries, s.x, s.system.box, no_cutoff);
                      });
    });
  }
}

void add_loop_growth(Suite& suite) {
  for (int const nearest : {0, 8}) {
    add_growth_of(suite, nearest > 0 ? "verlet-nearest" : "verlet", [=](Scene const& s) -> Work {
      PairOptions options;
      options.nearest = nearest;
      return [&, pairs = std::make_shared<VerletList<>>(Space(), nearest > 0 ? Rules(1e4) : s.rules,
                                                        s.skin, options)]() mutable {
        pairs->rebuild(s.particles, s.system.box);
        pairs->update(s.particles, s.system.box);
        return sum_pairs<Count>(*pairs, CountAll{}) + static_cast<Count>(pairs->order().size());
      };
    });
  }
  add_growth_of(suite, "list-pairs", [](Scene const& s) -> Work {
    return [&, list = list_of(s)] {
      return sum_pairs<Count>(ListPairs(Space(), list, s.particles, s.system.box, s.rules),
                              CountAll{});
    };
  });
  add_growth_of(suite, "cell-pairs", [](Scene const& s) -> Work {
    return [&] {
      return sum_pairs<Count>(CellPairs(Space(), s.particles, s.system.box, s.rules), CountAll{});
    };
  });
  add_growth_of(suite, "triplets", [](Scene const& s) -> Work {
    // A giant's own row has triplets that grow with the square of its length, and one thread for
    // them.
    Particles<> particles = s.particles;
    std::vector<int> ordinary;
    for (int i = 0; i < s.system.size(); ++i) {
      if (s.system.radii.empty() || s.system.radii[i] < 1) ordinary.push_back(i);
    }
    particles.active = support::copy_to(Space(), "ordinary", ordinary);
    auto const list = build(Space(), particles, s.system.box, s.rules);
    return [pairs = ListPairs(Space(), list, particles, s.system.box, s.rules)] {
      return sum_triplets<Count>(pairs, CountAll{});
    };
  });
  add_growth_of(suite, "entries", [](Scene const& s) -> Work {
    return [list = list_of(s)] {
      Count count = 0;
      reduce_pairs(Space(), list, CountAll{}, count);
      return count;
    };
  });
}

void add_list_growth(Suite& suite) {
  add_growth_of(suite, "edges", [](Scene const& s) -> Work {
    NeighborList<> const list = list_of(s);
    auto const arrays = edges(Space(), list, s.x, s.system.box, "jD");
    EdgeViews<> views;
    views.j = arrays.j;
    views.vectors = arrays.vectors;
    return [&s, list, views] {
      write_edges(Space(), list, s.x, s.system.box, views);
      return list.pairs();
    };
  });
  add_growth_of(suite, "reverse-edges", [](Scene const& s) -> Work {
    return [list = list_of(s)] { return static_cast<Count>(reverse_edges(Space(), list).size()); };
  });
  add_growth_of(suite, "pair-data", [](Scene const& s) -> Work {
    NeighborList<> const list = list_of(s);
    return [&s, list, data = std::make_shared<PairData<float>>(Space(), 4)] {
      data->restore(list, s.particles, s.system.box);
      data->save(list, s.particles, s.system.box);
      return list.pairs();
    };
  });
  add_growth_of(suite, "files", [](Scene const& s) -> Work {
    return [&s, list = list_of(s)] {
      auto const path = std::filesystem::temp_directory_path() /
                        support::text_of("plesio-growth-", getpid(), ".h5");
      io::write_list(path, {host_copy(Space(), list), s.system.box, 1.5, {}});
      Count const pairs = io::read_list(path).list.pairs();
      io::write_h5md(path, {s.system});
      auto const particles = static_cast<Count>(io::read_snapshot(path).positions.size());
      std::filesystem::remove(path);
      return pairs + particles;
    };
  });
}

void add_particle_growth(Suite& suite) {
  add_growth_of(suite, "bin", [](Scene const& s) -> Work {
    return [&] {
      return static_cast<Count>(bin(Space(), s.x, s.system.box, 1.5).permutation().size());
    };
  });
  add_growth_of(suite, "sort", [](Scene const& s) -> Work {
    return [&, sorter = std::make_shared<SpatialSort<>>(Space())] {
      sorter->sort(s.x, s.system.box, 1.5);
      return s.system.size();
    };
  });
  add_growth_of(suite, "skin", [](Scene const& s) -> Work {
    return [&, skin = Skin(Space(), s.rules.cutoff, 0.3)]() mutable {
      skin.remember(s.particles, s.system.box);
      return skin.needs_rebuild(s.particles, s.system.box) ? 0 : s.system.size();
    };
  });
  add_growth_of(suite, "special-bonds", [](Scene const& s) -> Work {
    std::vector<Bond> chain;
    for (int id = 1; id < s.system.size(); ++id) chain.push_back({id, id + 1});
    return [&s, chain] {
      return static_cast<Count>(find_special_bonds(Space(), s.system.ids, chain).partners.size());
    };
  });
}

}  // namespace

void add_growth(Suite& suite) {
  add_build_growth(suite);
  add_nearest_growth(suite);
  add_loop_growth(suite);
  add_list_growth(suite);
  add_particle_growth(suite);
}

}  // namespace plesio::perf
