// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// What the library of styles offers to the plug-in and the launcher. It is plain C, since the
// plug-in must be able to refuse a LAMMPS whose classes are different.

extern "C" {

struct PlesioStyle {
  char const* name;
  /// It takes a `LAMMPS*` and returns a `Pair*`.
  void* (*create)(void*);
};

/// They end with one that has no name. Null if the classes of `lammps` do not fit those that the
/// styles were compiled with.
[[gnu::visibility("default")]] PlesioStyle const* plesio_styles(void* lammps);
}
