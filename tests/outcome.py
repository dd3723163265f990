"""What a run of clsan printed and reported."""

import json
from dataclasses import dataclass


@dataclass
class Outcome:
    status: int
    output: str
    errors: str
    report: dict | None

    @property
    def findings(self):
        """One for each place: those that were folded follow the first of their cause."""
        found = []
        for finding in self.report["findings"]:
            if "folded" in finding:
                own = finding["source"][: finding["detail"]["own_places"]]
                found += [{**finding, "source": own}, *finding["folded"]]
            else:
                found.append(finding)
        return found

    @property
    def coverage(self):
        """Launches checked, and launches."""
        return self.report["coverage"]["launches_checked"], self.report["coverage"]["launches"]

    @property
    def shown(self):
        """What the script passed to show()."""
        return [json.loads(line) for line in self.output.splitlines()]

    def only(self, kind):
        assert [finding["kind"] for finding in self.findings] == [kind], self.errors
        return self.findings[0]

    def assert_clean(self):
        assert (self.status, self.findings) == (0, []), self.errors
        assert self.coverage[0] == self.coverage[1], self.errors
