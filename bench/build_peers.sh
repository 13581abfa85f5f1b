#!/usr/bin/env bash
# build_peers.sh FOLDER: builds FFTW and ducc0 for this processor in FOLDER/lib, for LD_LIBRARY_PATH to name.
# FFTW's source is that of the system's Debian or Ubuntu package, and ducc0's is PyPI's.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
ducc=0.42.0
mkdir -p "$1/lib" "$1/lists/partial"
cd "$1"

if [ ! -e lib/libfftw3f_omp.so.3 ]; then
  # shellcheck disable=SC2016 # These are apt's variables.
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Identifier: Packages' 'Component: main' |
    grep -E 'debian|ubuntu' | sort -u >sources.list
  apt=(apt-get -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=- -o Dir::Cache="$PWD"
    -o Dir::State::Lists="$PWD/lists")
  "${apt[@]}" update
  "${apt[@]}" source --download-only fftw3
  mkdir -p fftw && tar xf fftw3_*.orig.tar.gz -C fftw --strip-components=1
  sets=(--enable-neon)
  [ "$(uname -m)" = aarch64 ] || sets=(--enable-sse2 --enable-avx --enable-avx2)
  ! grep -q avx512f /proc/cpuinfo || sets+=(--enable-avx512)
  for precision in --disable-float --enable-float; do
    mkdir -p "objects$precision"
    (cd "objects$precision" && ../fftw/configure --quiet --prefix="${PWD%/*}" --enable-shared --disable-static \
      --disable-doc --enable-openmp --enable-threads "$precision" "${sets[@]}" && make -s -j"$(nproc)" install) >/dev/null
  done
fi

if [ ! -e lib/libducc_peer.so ]; then
  python3 -m pip download --quiet --no-deps --no-binary ducc0 "ducc0==$ducc"
  tar xf "ducc0-$ducc.tar.gz"
  # With ducc0's own flags. Linking with -ffast-math would make the whole process flush denormal numbers.
  c++ -std=c++20 -O3 -ffast-math -march=native -fopenmp -fPIC -DDUCC_VERSION="\"$ducc\"" -I"$root/include" \
    -isystem "ducc0-$ducc/src" -c "$root/bench/ducc_peer.cpp" "ducc0-$ducc"/src/ducc0/infra/{mav,string_utils,threading}.cc
  c++ -shared -fopenmp ./*.o -o lib/libducc_peer.so
fi
