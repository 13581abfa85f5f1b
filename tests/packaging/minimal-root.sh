#!/bin/bash
# Runs the README's commands on the last commit, in a minimal Debian root that has only git and make added.
#   minimal-root.sh FOLDER [TARGET...]    as root; the targets are run and test unless given
# A root that an earlier run made is used again, with whatever its make targets installed and built.
set -euo pipefail
root=${1:?usage: minimal-root.sh FOLDER [TARGET...]}
targets=("${@:2}")
[ $# -gt 1 ] || targets=(run test)
checkout=$(realpath "$(dirname "$0")/../..")

if [ ! -d "$root/skipperfft/.git" ]; then
  "$checkout/tools/install-packages" debootstrap
  mkdir "$root"
  debootstrap --variant=minbase --include=git,make bookworm "$root" >/dev/null
  cp /etc/hosts "$root/etc/hosts"
  git init --quiet "$root/skipperfft"
fi
git -C "$root/skipperfft" fetch --quiet "$checkout" HEAD
git -C "$root/skipperfft" checkout --quiet --detach FETCH_HEAD

# The mounts end with this process, so the folder can be removed like any other.
# shellcheck disable=SC2016 # The inner shell expands them.
unshare --mount --pid --fork --mount-proc="$root/proc" sh -ec '
  root=$1 && shift
  mount --rbind /dev "$root/dev"
  mount --rbind /sys "$root/sys"
  for target; do
    env -i HOME=/root PATH=/usr/sbin:/usr/bin chroot "$root" make -C /skipperfft "$target"
  done' sh "$root" "${targets[@]}"
echo "Passed in a minimal root: ${targets[*]}"
