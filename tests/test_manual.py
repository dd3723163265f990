"""The manual names all that the command has, and its links lead somewhere."""

import re

from support import DOCS, ROOT


def test_every_option_command_and_kind_is_on_the_page_of_the_command(run):
    forms = re.findall(r"^  (--[\w-]+|clsan \w+)", run.clsan("--help").output, re.MULTILINE)
    kinds = [page.stem for page in (DOCS / "kinds").glob("*.md")]
    named = set(re.findall(r"`((?:clsan )?[\w-]+)", (DOCS / "command.md").read_text()))
    assert len(forms) > 30
    assert {*forms, *kinds} - named == set()


def test_page_and_help_agree_on_the_default_groups(run):
    rows = re.findall(
        r"^\| `(\w+)` \|.*\| (on|off) \|$", (DOCS / "command.md").read_text(), re.MULTILINE
    )
    lists = re.findall(r"^  (on|off) by default +(.*)", run.clsan("--help").output, re.MULTILINE)
    assert len(rows) == 11
    assert dict(rows) == {group: state for state, groups in lists for group in groups.split(", ")}


def test_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in DOCS.glob("*.md") if f"(docs/{page.name})" not in readme] == []


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_links():
    broken = []
    for page in [*ROOT.glob("*.md"), *DOCS.rglob("*.md")]:
        prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
        for path, anchor in re.findall(r'(?:\]\(|src=")([\w./-]*)(?:#([\w-]+))?[)"]', prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, path, anchor))
    assert broken == []


def test_sources_that_the_design_names_exist():
    text = (DOCS / "design.md").read_text() + (ROOT / "CONTRIBUTING.md").read_text()
    named = {path for path in re.findall(r"`([\w.-]+/[\w./-]*)`", text) if "shift" not in path}
    roots = [ROOT, ROOT / "src", ROOT / "src" / "layer", ROOT / "src" / "rewrite"]
    assert len(named) > 50
    assert {path for path in named if not any((root / path).exists() for root in roots)} == set()
