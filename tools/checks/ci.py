"""The body of .ci/run: every test, then every linter."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree

from lint import Tally, run_linters
from sources import ROOT, find_sources


def _reports(events: Path) -> Iterator[Path]:
    """The XML reports of this run. bazel-testlogs also keeps stale ones."""
    for line in events.read_text().splitlines():
        for output in json.loads(line).get("testResult", {}).get("testActionOutput", []):
            if output["name"] == "test.xml":
                yield Path(unquote(urlparse(output["uri"]).path))


def _count_cases(report: Path, tally: Tally) -> None:
    try:
        tree = ElementTree.parse(report)
    except ElementTree.ParseError:
        tally.record(passed=False)  # The test died while writing it.
        return
    for case in tree.iter("testcase"):
        outcomes = {child.tag for child in case}
        if "skipped" not in outcomes and case.get("status") != "notrun":
            tally.record(passed=not outcomes & {"failure", "error"})


def run_tests(tally: Tally) -> None:
    with tempfile.NamedTemporaryFile() as events:
        command = ["tools/bazel", "test", "//...", "--keep_going"]
        status = subprocess.call([*command, f"--build_event_json_file={events.name}"], cwd=ROOT)
        for report in _reports(Path(events.name)):
            _count_cases(report, tally)
    if status != 0 and tally.failed == 0:
        tally.record(passed=False)  # A build error, which no report shows.


def main() -> int:
    tally = Tally()
    run_tests(tally)
    run_linters(find_sources([]), tally)
    return tally.finish()


if __name__ == "__main__":
    sys.exit(main())
