#!/bin/bash
# check.sh SAMPLES: shows that skips.cmake and list_skips.py hide no skip, and take no failure for one.
set -euo pipefail
samples=$1
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.25)
project(Samples NONE)
enable_testing()
include("$here/skips.cmake")
add_test(all_skip "$samples" --gtest_filter=*Skips)
add_test(one_skips "$samples" --gtest_filter=*Skips:*Passes)
add_test(one_fails "$samples" --gtest_filter=*Skips:*Fails)
add_test(none_chosen "$samples" --gtest_filter=Absent)
skipper_skip_if_none_ran(all_skip one_skips one_fails none_chosen)
skipper_skipped_tests("there is no sun" left_out)
END
"$CMAKE" . -G Ninja >/dev/null
"$CTEST" --output-junit ctest.xml >log 2>&1 || true
"$samples" --gtest_filter='*Skips' --gtest_output=xml:gtest.xml >/dev/null
sed -En 's/.*Test +#[0-9]+: ([a-z_]+) [. *]*([A-Za-z]+).*/\1 \2/p' log | sort | diff - <(
  printf '%s\n' "all_skip Skipped" "left_out Skipped" "none_chosen Skipped" "one_fails Failed" "one_skips Passed"
)

# Prints the skips that none of the given patterns expects, and the exit status.
unexpected() {
  printf '%s\n' "# A comment" "" "$@" >expected
  "$PYTHON" "$here/list_skips.py" ctest.xml gtest.xml --expected expected | sed -n 's/.*expect this skip: //p' ||
    echo failed
}
unexpected moon sun '^none_chosen:' | diff - /dev/null
unexpected '^(all_skip|one_fails): there is no moon$' | diff - <(
  printf '%s\n' "Sample: there is no moon" "left_out: there is no sun" "none_chosen: [  PASSED  ] 0 tests." \
    "one_skips: there is no moon" failed
)
