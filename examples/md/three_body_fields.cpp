#include <plesio/potentials/stillinger_weber.hpp>
#include <plesio/potentials/tersoff.hpp>

#include "force_field.hpp"

using namespace plesio::potentials;

template <class Real>
ForceField<Real> ThreeBodyFields<Real>::of(StillingerWeberFile const& file,
                                           Elements const& elements) {
  return {StillingerWeber<Space, Real>(Space(), file, elements), metal_units, false};
}

template <class Real>
ForceField<Real> ThreeBodyFields<Real>::of(TersoffFile const& file, Elements const& elements) {
  return {Tersoff<Space, Real>(Space(), file, elements), metal_units, false};
}

template struct ThreeBodyFields<double>;
template struct ThreeBodyFields<float>;
