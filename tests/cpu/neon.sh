#!/bin/sh
# Builds the skipper command for AArch64 in build-neon, and checks its accuracy under qemu-user. For Debian.
set -eu
cd "$(dirname "$0")/../.."
root=$PWD/build-neon/root

# The Arm libraries are only unpacked, so the system's list of architectures stays as it is.
if [ ! -d "$root" ]; then
  mkdir -p build-neon/apt/partial
  (
    cd build-neon/apt
    set -- -oAPT::Architecture=arm64 -oAPT::Architectures=arm64 -oDir::State::Lists="$PWD" \
      -oDir::State::Status=/dev/null -oDir::Cache="$PWD"
    apt-get "$@" -qq update
    apt-cache "$@" depends libcli11-dev libfmt-dev libsqlite3-dev libxxhash-dev libfftw3-long3 |
      sed -En 's/^(  Depends: )?(lib(cli11|fmt|sqlite3|xxhash|fftw3).*)/\2/p' | xargs apt-get "$@" -qq download
    for package in ./*.deb; do dpkg --extract "$package" unpacked; done
    mv unpacked "$root"
  )
fi

# Only the kernels are optimised, as they are in any release. The time goes to the reference's emulated long double.
cmake --preset tools -B build-neon -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_FIND_ROOT_PATH="$root" \
  -DCMAKE_CXX_FLAGS_RELEASE=-DNDEBUG -DSKIPPER_MPI=OFF -DSKIPPER_NVCC=OFF
cmake --build build-neon --target skipper_command -j "${JOBS:-$(nproc)}"

verify() {
  qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH="$root/usr/lib/aarch64-linux-gnu" -E SKIPPER_CPU_ISA=neon \
    -E OMP_WAIT_POLICY=passive build-neon/bin/skipper verify --backend cpu --quiet "$@"
}
verify c2c,r2c,c2r f64,f32,f16 1..130 batch=5
verify --list tests/cpu/kernels.txt
verify --random 200 --elements 4096
