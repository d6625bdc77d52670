# shellcheck shell=bash
# What the scripts and .ci/run share. Progress goes to standard error, so that
# standard output is the runner's alone.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Installs those of the named Debian packages that are missing.
install_packages() {
  command -v dpkg-query > /dev/null || return 0 # Elsewhere, CMake names what it cannot find.
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2> /dev/null) =~ (^|$'\n')installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2 || echo "Some package lists could not be updated" >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Prints the folder of the KokkosConfig.cmake that Kokkos_ROOT or CMAKE_PREFIX_PATH leads to.
find_own_kokkos() {
  local prefixes prefix config
  IFS=':;' read -ra prefixes <<< "${Kokkos_ROOT:-}:${CMAKE_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}"; do
    [[ -n $prefix ]] || continue
    for config in "$prefix"/{.,Kokkos,{lib*,lib/*,share}/cmake/Kokkos}/KokkosConfig.cmake; do
      if [[ -f $config ]]; then
        realpath "$(dirname "$config")"
        return
      fi
    done
    if [[ $prefix == "${Kokkos_ROOT:-}" ]]; then
      echo "Kokkos_ROOT is $prefix, but no Kokkos is installed there" >&2
      return 2
    fi
  done
}

# CMake would keep the Kokkos that it found last time, and all that it derived from it.
prepare_build_folder() {
  local build=$1 kokkos=$2
  if [[ -f $build/kokkos-choice && $(< "$build/kokkos-choice") != "$kokkos" ]]; then
    rm -rf "$build/CMakeCache.txt" "$build/CMakeFiles"
  fi
  mkdir -p "$build"
  echo "$kokkos" > "$build/kokkos-choice"
}

# Installs what is missing and builds the named target into build/, or into a second argument.
# PLESIO_CMAKE_FLAGS holds further flags for CMake.
build_plesio() {
  local kokkos flags build=$root/${2:-build}
  kokkos=$(find_own_kokkos)
  install_packages g++ cmake ninja-build libhwy-dev libhdf5-dev zlib1g-dev libzstd-dev \
    libcli11-dev nlohmann-json3-dev libgtest-dev libbenchmark-dev
  [[ -n $kokkos ]] || install_packages libtrilinos-kokkos-dev
  prepare_build_folder "$build" "$kokkos"

  read -ra flags <<< "-DPLESIO_BUILD_EXAMPLES=ON -DPLESIO_BUILD_TESTS=ON ${PLESIO_CMAKE_FLAGS:-}"
  if [[ ! -f $build/CMakeCache.txt ]] && command -v ninja > /dev/null; then flags+=(-G Ninja); fi
  cmake -S "$root" -B "$build" ${kokkos:+"-DKokkos_DIR=$kokkos"} "${flags[@]}" >&2
  cmake --build "$build" --parallel "$(nproc)" --target "$1" >&2
}
