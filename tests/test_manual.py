"""The manual holds together."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("benchmarks/*/README.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)


def links(page):
    return [link for link in re.findall(r'(?:\]\(|src=")([^)"\s]+)', prose(page)) if "://" not in link]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_leads_to_every_page():
    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} <= set(links(ROOT / "README.md"))


def test_every_test_and_variable_that_the_manual_names_exists():
    def words(pattern, *folders):
        files = (file for folder in folders for file in (ROOT / folder).rglob("*.py"))
        return {word for file in files for word in re.findall(pattern, file.read_text(encoding="utf-8"))}

    manual = "".join(map(prose, PAGES))
    assert set(re.findall(r"`(test_\w+)`", manual)) <= words(r"def (test_\w+)", "tests")
    variables = r"CHARTSIDE_[A-Z_]+\b"
    known = set(re.findall(variables, prose(ROOT / "docs" / "settings.md")))
    named = {
        name.removesuffix("_FILE") if name not in known else name for name in re.findall(variables, manual)
    }
    assert named <= known | words(variables, "sandbox", "tests")
