#pragma once

#include <plesio/detail/positions.hpp>
#include <plesio/detail/systems.hpp>

#include "rules/pair_rules.hpp"

namespace plesio::detail {

/// What it takes to work out the vector of each entry of a finished list, by the definition.
struct Separations {
  /// Those that have rows, and those that rows hold.
  Positions own;
  Positions other;
  Box box;
  Systems systems;

  class Row {
   public:
    PLESIO_FUNCTION Row(Separations const& all, int i)
        : other_(all.other),
          rules_{all.systems.given() ? periodic_vectors(all.systems.boxes[all.systems.system_of[i]])
                                     : periodic_vectors(all.box),
                 0, false, false},
          x_(all.own(i)) {}

    PLESIO_FUNCTION Vector operator()(int entry, Shift const& shift) const {
      return displacement(rules_, x_, other_(index_of(entry)), shift);
    }

   private:
    Positions other_;
    PairRules rules_;
    Vector x_;
  };
};

}  // namespace plesio::detail
