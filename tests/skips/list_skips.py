"""Lists the tests that were skipped, by reason, from the JUnit files of CTest, GoogleTest and pytest.

A CTest test may be a whole GoogleTest program or a script, so its output is searched too, for what GoogleTest prints:
a line that ends in ": Skipped", and the reason on the next.
"""

import argparse
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree


def reasons_in(case: ElementTree.Element) -> list[str]:
    """One for each part of the test that was skipped."""
    output = case.findtext("system-out", "")
    if "test output was removed" in output:
        return ["CTest cut its output short, which may hide skips"]
    if reasons := re.findall(r": Skipped\n(.*)", output):
        return reasons
    if case.get("status") == "disabled" or case.get("result") == "suppressed":
        return ["it is disabled"]
    skipped = case.find("skipped")
    if skipped is None or skipped.get("type") == "pytest.xfail":
        return []
    if case.get("status") == "notrun":  # CTest's message only names the property that made it a skip.
        return [output.strip().rpartition("\n")[2]]
    message = skipped.get("message", "")
    if message == "collection skipped":  # For a whole module, pytest gives the reason in the text alone.
        return [(skipped.text or "").partition("Skipped: ")[2].rstrip("\"')")]
    return [re.sub(r"^\S+:\d+\n", "", message).partition("\n")[0]]  # GoogleTest begins with the place.


def skips_in(results: Path) -> Iterator[tuple[str, str]]:
    """The suite or CTest test, and the reason, of each skip."""
    cases = list(ElementTree.parse(results).iter("testcase"))
    if not cases:
        yield results.name, "it holds no tests"
    for case in cases:
        for reason in reasons_in(case):
            yield (case.get("classname") or case.get("name", "")), reason or "no reason was given"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path)
    parser.add_argument("--expected", type=Path, help="fail unless a line of this file matches each 'test: reason'")
    arguments = parser.parse_args()

    skips = [skip for results in arguments.results for skip in skips_in(results)]
    tests_by_reason = defaultdict(list)
    for test, reason in skips:
        tests_by_reason[reason].append(test)
    for reason, tests in sorted(tests_by_reason.items()):
        names = list(dict.fromkeys(tests))
        print(f"Skipped {len(tests):3}: {reason} ({', '.join(names[:3])}{', ...' if names[3:] else ''})")
    if not arguments.expected:
        return 0

    lines = arguments.expected.read_text(encoding="utf-8").splitlines()
    patterns = [re.compile(line) for line in lines if line.strip() and not line.startswith("#")]
    unexpected = {skip for skip in map(": ".join, skips) if not any(pattern.search(skip) for pattern in patterns)}
    for skip in sorted(unexpected):
        print(f"{arguments.expected} does not expect this skip: {skip}")
    return 1 if unexpected else 0


if __name__ == "__main__":
    sys.exit(main())
