#!/bin/bash
# Gets SkipperFFT by one route, as a newcomer would, and runs transforms with it outside the checkout.
#   check.sh moved|tarball|deb BUILD    from a finished build
#   check.sh amd PREFIX|BUILD           as a project for AMD's GPUs does, with $NVCC if that is set
#   check.sh wheel FILE
#   check.sh fetch|pip                  from the checkout's last commit, which is built again
set -euo pipefail
route=$1
source=$(realpath "${2:-.}")
here=$(cd "$(dirname "$0")" && pwd)
checkout=$(realpath "$here/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset LD_LIBRARY_PATH PYTHONPATH

use_from_cmake() {
  cp -r "$here/consumer" .
  cmake -S consumer -B consumer/build -G Ninja --log-level=WARNING "$@"
  cmake --build consumer/build
  ctest --test-dir consumer/build --output-on-failure --no-tests=error
}

# It runs, and refuses to work for anyone but the library.
find_background_compiler() { { "$(find "$1" -path '*/skipper/compile')" 2>&1 || true; } | grep libskipper; }

use_prefix() {
  find_background_compiler "$1"
  "$1/bin/skipper" verify c2c f32 60
  use_from_cmake -DCMAKE_PREFIX_PATH="$1" -DSKIPPER_HIP_LAYER=ON
}

use_from_pkg_config() {
  read -ra flags < <(PKG_CONFIG_PATH=$(dirname "$(find "$1" -name skipper.pc)") pkg-config --cflags --libs skipper-fftw)
  cc consumer/fftw.c "${flags[@]}" -o with_pkg_config
  ./with_pkg_config
}

use_in_place_of_fftw() {
  cc consumer/fftw.c -lfftw3 -o linked_to_fftw
  LD_PRELOAD=$(echo "$1"/lib*/libhipfftw.so.0) ./linked_to_fftw
  "$1/bin/skipper" run --report ./linked_to_fftw 2>&1 | grep "skipper: served"
}

use_from_python() {
  python3 -m venv venv
  venv/bin/pip install --quiet "$1"
  venv/bin/python -c 'import skipperfft; assert skipperfft.fft([1, 2, 3, 4]).tolist() == [10, -2 + 2j, -2, -2 - 2j]'
  venv/bin/python -c 'import ctypes, skipperfft; skipperfft.replace_cufft()
assert ctypes.CDLL("libcufft.so.12").cufftDestroy(-1) == 0'
  ls venv/lib/*/site-packages/skipperfft/py.typed
  find_background_compiler venv
}

give_way_to_rocm() {
  mkdir -p rocm/lib/cmake/hip project
  printf 'if(NOT TARGET hip::host)\nadd_library(hip::host INTERFACE IMPORTED)\nendif()\n' >rocm/lib/cmake/hip/hip-config.cmake
  echo 'set(PACKAGE_VERSION 6.4.3)' >rocm/lib/cmake/hip/hip-config-version.cmake
  for first in hip rocfft; do
    cat >project/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.21)
project(beside_rocm LANGUAGES NONE)
find_package($first REQUIRED)
find_package(hipfft REQUIRED)
message(STATUS "HIP \${hip_VERSION} from \${hip_DIR}")
END
    cmake -S project -B "project/$first" -DCMAKE_PREFIX_PATH="$1;$work/rocm" | grep -F "HIP 6.4.3 from $work/rocm/"
  done
}

use_with_nvcc() {
  skip() { printf '%s: Skipped\n%s\n' "$1" "$2" && exit; }
  [[ -n ${NVCC:-} ]] || skip "Building a kernel" "there is no nvcc"
  cmake -S "$here/for_amd" -B for_amd -DCMAKE_PREFIX_PATH="$1" -DCMAKE_CXX_COMPILER="$NVCC" -DSKIPPER_HIP_LAYER=ON
  cmake --build for_amd
  [[ $("$1/bin/skipper" explain c2c f32 2) == *NVIDIA* ]] || skip "Running that kernel" "this needs an NVIDIA GPU"
  for_amd/tone
}

case $route in
  amd)
    prefix=$source
    if [[ -e $source/CMakeCache.txt ]]; then prefix=$work/prefix && cmake --install "$source" --prefix "$prefix" >/dev/null; fi
    give_way_to_rocm "$prefix"
    use_with_nvcc "$prefix"
    ;;
  moved)
    cmake --install "$source" --prefix "$work/first" >/dev/null
    mv first "moved elsewhere"
    use_prefix "$work/moved elsewhere"
    ;;
  tarball)
    cpack --config "$source/CPackConfig.cmake" -G TGZ -B "$work"
    mkdir unpacked
    tar -xf skipperfft-*.tar.gz -C unpacked --strip-components=1
    use_prefix "$work/unpacked"
    use_from_pkg_config "$work/unpacked"
    use_in_place_of_fftw "$work/unpacked"
    ;;
  deb)
    cpack --config "$source/CPackConfig.cmake" -G DEB -B "$work"
    dpkg-deb --field skipperfft_*.deb Depends | grep libsqlite3
    dpkg-deb --extract skipperfft_*.deb root
    use_prefix "$work/root/opt/skipperfft"
    ;;
  fetch) use_from_cmake -DREPOSITORY="file://$checkout" -DCOMMIT="$(git -C "$checkout" rev-parse HEAD)" ;;
  wheel) use_from_python "$source" ;;
  pip) use_from_python "git+file://$checkout@$(git -C "$checkout" rev-parse HEAD)" ;;
  *) echo "There is no route '$route'" >&2 && exit 2 ;;
esac
echo "A transform ran by the route '$route'."
