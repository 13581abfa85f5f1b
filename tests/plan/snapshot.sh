#!/usr/bin/env bash
# snapshot.sh check|renew SKIPPER ARCHITECTURE...: the plans of the benchmark's shapes, against those in snapshots/.
set -euo pipefail
here=$(dirname "$0")

for architecture in "${@:3}"; do
  plans=$(SKIPPER_PLANNING=specialised "$2" explain --arch "$architecture" --list "$here/../../bench/gpu-shapes.tsv" |
    grep -v -e '^device: ' -e '^$' -e '^work memory: 0 ')
  if [ "$1" = renew ]; then
    echo "$plans" >"$here/snapshots/$architecture.txt"
  elif ! diff -u "$here/snapshots/$architecture.txt" - <<<"$plans"; then
    echo "These plans have changed. If that is meant, time them, and run: make snapshots"
    exit 1
  fi
done
