#pragma once

#include <cmath>

#include "rules/attributes.hpp"
#include "rules/input_errors.hpp"
#include "rules/size_classes.hpp"

namespace plesio::detail::search {

/// What one particle's cutoffs depend on.
struct Size {
  rules::InputError error;
  int size_class;
  int kind;
  double radius;
};

/// Checks a particle's type and radius, and tells its size class.
struct Classifier {
  int types;
  /// Null if no rule is about types.
  int const* kind_of_type;
  int const* class_of_kind;
  rules::SizeClasses classes;

  [[nodiscard]] PLESIO_FUNCTION Size size_of(Columns const& columns, int i) const {
    auto const bad = [](rules::InputError error) {
      return Size{error, rules::no_size_class, 0, 0};
    };
    Size size{};
    int type_class = 0;
    if (kind_of_type != nullptr) {
      auto const type = columns.types(i);
      if (type < 0 || type >= types) return bad(rules::InputError::type);
      size.kind = kind_of_type[type];
      type_class = class_of_kind[size.kind];
    }
    if (classes.octaves > 0) {
      size.radius = columns.radii(i);
      if (!(size.radius >= 0) || size.radius == HUGE_VAL) return bad(rules::InputError::radius);
      if (size.radius > classes.largest_radii[0]) return bad(rules::InputError::outgrown);
    }
    size.size_class = classes.class_of(type_class, size.radius);
    return size.size_class < classes.present ? size : bad(rules::InputError::outgrown);
  }
};

}  // namespace plesio::detail::search
