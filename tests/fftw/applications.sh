#!/bin/bash
# applications.sh SKIPPER [NAME]...: runs Debian's builds of programs that use FFTW, plainly and under `skipper run`.
# It fails unless their results agree and the report shows calls, and prints the best of three times for each.
set -euo pipefail
skipper=$(realpath "$1")
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$here"/applications/* "$work"
cd "$work"
export OMP_NUM_THREADS=1
on_ranks() { "$here/../distributed/mpirun.sh" "$@"; }

# Each is given the words that go before its program, and prints numbers.
espresso() { on_ranks 1 "$@" pw.x -in silicon.in </dev/null | awk '/^!/ { print $5 }'; }
cp2k() { on_ranks 1 "$@" cp2k.psmp -i water.inp </dev/null | awk '/ENERGY\| Total/ { print $NF }'; }
mpb() { on_ranks 2 "$@" mpb-mpi diamond.ctl </dev/null | awk -F, '/^freqs:, [0-9]/ { print $7, $8, $9, $10 }'; }
octave() { "$@" octave-cli --no-history spectra.m; }
gromacs() {
  if [ ! -e water.tpr ]; then
    gmx solvate -cs spc216.gro -box 4 -o water.gro -p water.top
    gmx grompp -f water.mdp -c water.gro -p water.top -o water.tpr -maxwarn 2
  fi >&2
  "$@" gmx -nobackup mdrun -s water.tpr -nt 1 -notunepme -deffnm run >&2
  echo Coul.-recip. | gmx -nobackup energy -f run.edr -e 0 -o energy.xvg >&2
  awk '/^ / { print $2 }' energy.xvg
}

# timed FILE COMMAND...: adds the seconds to FILE.times.
timed() {
  local start=$EPOCHREALTIME
  "${@:2}" >"$1" 2>"$1.log" || { cat "$1.log" && exit 1; }
  awk "BEGIN { print $EPOCHREALTIME - $start }" >>"$1.times"
}

names=("${@:2}")
[ $# -gt 1 ] || names=(espresso cp2k mpb gromacs octave)
printf 'program\tFFTW, s\tours\tdifference\tserved\n'
for name in "${names[@]}"; do
  for _ in 1 2 3; do
    timed "$name.plain" "$name" env
    timed "$name.ours" "$name" "$skipper" run --report
  done
  difference=$(paste <(xargs -n1 <"$name.plain") <(xargs -n1 <"$name.ours") | awk '
    NF == 2 { d = ($1 - $2) / $1; d = d < 0 ? -d : d; most = d > most ? d : most; ++count }
    END { printf "%.0e", most; exit !(count > 0 && count == NR && most < 1e-5) }') ||
    { echo "$name differs:" && cat "$name.plain" "$name.ours" && exit 1; }
  served=$(grep -m1 -o '[0-9]* transforms of [0-9]* problems' "$name.ours.log")
  printf '%s\t%.2f\t%.2f\t%s\t%s\n' "$name" "$(sort -n "$name.plain.times" | head -1)" \
    "$(sort -n "$name.ours.times" | head -1)" "$difference" "$served"
done
