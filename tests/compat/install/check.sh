#!/bin/bash
# Installs the libraries of the build in $1, moves them, and uses them through pkg-config alone.
# FLAGS holds what a program needs to load them, such as a sanitizer's flags.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"${CMAKE:-cmake}" --install "$1/packaging" --prefix "$work/first" >/dev/null
cd "$work"
mv first moved
unset LD_LIBRARY_PATH
PKG_CONFIG_PATH=$(dirname "$(find "$work/moved" -name hipfft.pc)")
export PKG_CONFIG_PATH
read -ra cflags < <(pkg-config --cflags hipfft rocfft)
read -ra libs < <(pkg-config --libs hipfft rocfft)
read -ra flags <<<"${FLAGS:-}"
strict=(-Wall -Wextra -pedantic -Werror)
c=("${CC:-cc}" -std=c99 -x c "${strict[@]}" "${cflags[@]}")
cxx=("${CXX:-c++}" -std=c++11 -x c++ "${strict[@]}" "${cflags[@]}")

echo "Each header stands alone, as C99 and as C++11."
for header in $(cd moved/include && find . -name '*.h' ! -name hip_templates.h ! -name fftw3-mpi.h |
  sed 's|^\./||; s|^skipper-hip/||'); do
  printf '#include <%s>\nextern int something;\n' "$header" >header.txt
  "${c[@]}" -fsyntax-only header.txt
  "${cxx[@]}" -fsyntax-only header.txt
done

echo "Each library exports its listed functions and nothing else."
for library in rocfft hipfft skipper_hip; do
  nm -D --defined-only --format=just-symbols "$PKG_CONFIG_PATH/../lib$library.so.0" | sed "s/^/$library /"
done | LC_ALL=C sort | diff - "$here/exports.txt"

echo "Programs build and run."
"${c[@]}" "${flags[@]}" "$here/plain.c" "${libs[@]}" -o plain
./plain
"${cxx[@]}" "${flags[@]}" "$here/widen.cpp" "${libs[@]}" -o widen
SKIPPER_BACKEND=cpu ./widen
"${cxx[@]}" "${flags[@]}" "$here/ported.cpp" "${libs[@]}" -o ported
SKIPPER_BACKEND=cpu ./ported

echo "A program that is linked to our cuFFT finds the library behind it."
read -ra cufft < <(pkg-config --libs skipper-cufft11)
echo 'int cufftGetVersion(int*); int main(void) { int v = 0; return cufftGetVersion(&v) || v != 11401; }' |
  "${c[@]}" "${flags[@]}" - "${cufft[@]}" -o cufft
./cufft

skip() { printf '%s: Skipped\n%s\n' "$1" "$2"; }
if [[ -z ${NVCC:-} ]]; then
  skip "Building with nvcc" "there is no nvcc"
elif [[ ${FLAGS:-} == *-fsanitize* ]]; then
  skip "Building with nvcc" "nvcc cannot link to libraries that have a sanitizer"
else
  echo "nvcc takes the same flags."
  for program in widen ported; do
    "$NVCC" -x cu "$here/$program.cpp" "${cflags[@]}" "${libs[@]}" -o $program
    if [[ $(./plain) == NVIDIA* ]]; then ./$program; else skip "Running what nvcc built" "this needs an NVIDIA GPU"; fi
  done
fi
