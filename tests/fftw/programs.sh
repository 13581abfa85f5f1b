#!/bin/bash
# programs.sh BUILD [mpi]: builds programs that know only FFTW against an installation's folder with FFTW's names, and
# against FFTW itself for `skipper run`.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
programs=$here/programs
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cmake --install "$1" --prefix "$work/first" >/dev/null
cd "$work"
mv first moved
names=$(echo "$work"/moved/lib*/skipper/fftw)
read -ra flags < <(PKG_CONFIG_PATH=$names/lib/pkgconfig pkg-config --cflags --libs fftw3 fftw3f)
served() { "$@" 2>report && grep "skipper: served" report; }

cc "$programs/names.c" "${flags[@]}" -lfftw3l
./a.out
cc "$programs/names.c" -lfftw3 -lfftw3l -o theirs 2>/dev/null
LD_LIBRARY_PATH=$names/lib ./theirs
cmake -S "$programs" -B project -G Ninja --log-level=WARNING -DCMAKE_PREFIX_PATH="$names"
cmake --build project
ctest --test-dir project --output-on-failure --no-tests=error

for program in legacy.f modern.f90; do
  gfortran "$programs/$program" "${flags[@]}" -lfftw3_threads -o ours
  gfortran "$programs/$program" -I/usr/include -lfftw3_threads -lfftw3 -lfftw3f -o theirs
  ./ours
  ./theirs
  served moved/bin/skipper run --report ./theirs
done

[ "${2:-}" = mpi ] || exit 0
mpifort "$programs/slabs.f90" "${flags[@]}" -lfftw3_mpi -o ours
mpifort "$programs/slabs.f90" -I/usr/include -lfftw3_mpi -lfftw3 -o theirs
"$here/../distributed/mpirun.sh" 3 ./ours
served "$here/../distributed/mpirun.sh" 2 moved/bin/skipper run --report ./theirs
# Without our MPI library, FFTW makes the plan and gets it back.
rm moved/lib*/libskipper_mpi.*
"$here/../distributed/mpirun.sh" 2 moved/bin/skipper run ./theirs
