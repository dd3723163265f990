"""Shows each finding under the cell that caused it, in Jupyter and IPython."""

import sys
from typing import Any

from ._session import Error, Session
from ._startup import refuse_deaf_loaders


class Cells:
    def __init__(self, shell: Any, session: Session) -> None:
        self.shell = shell
        self.session = session
        self.name = ""
        self.has_stopped = False
        # These include the cell that is running.
        for number, text in enumerate(shell.history_manager.input_hist_raw):
            self.begin(number, text)

    def begin(self, number: int, text: str) -> None:
        """A cell has no file, so it gets one, in which the command can find a kernel's lines."""
        self.name = f"In[{number}]"
        path = self.session.folder / self.name
        path.write_text(text, encoding="utf-8", errors="replace")
        self.session.add_source(str(path))
        self.session.enter(self.name)

    def before(self, cell: Any) -> None:
        if cell.store_history and not self.has_stopped and self.session.folder.is_dir():
            self.begin(len(self.shell.history_manager.input_hist_raw), cell.raw_cell)

    def after(self, _result: Any) -> None:
        if self.has_stopped:
            return
        try:
            if not self.session.is_attached():
                refuse_deaf_loaders()
            found = self.session.new_findings()
        except Error as problem:
            self.has_stopped = True
            print(f"clsan: {problem}", file=sys.stderr)
            return
        for finding in found:
            late = "" if finding.cause == self.name else f"clsan: from {finding.cause}:\n"
            print(f"{late}{finding}\n", file=sys.stderr)

    def names_of_files(self) -> dict[str, str]:
        """The cell for each of the made-up files that Python's frames name."""
        numbers = getattr(self.shell.compile, "_filename_map", {})
        return {file: f"In[{number}]" for file, number in numbers.items()}


_cells: Cells | None = None


def follow_cells(shell: Any, session: Session) -> None:
    global _cells
    if not _cells:
        _cells = Cells(shell, session)
        session.renamed_files = _cells.names_of_files
        shell.events.register("pre_run_cell", _cells.before)
        shell.events.register("post_run_cell", _cells.after)
