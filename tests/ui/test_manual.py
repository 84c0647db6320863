"""The manual's links, pictures, menu paths and Python example all hold."""

import doctest
import re
from pathlib import Path

from PySide6.QtWidgets import QAbstractButton, QMenu, QTabBar

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def without_code(page):
    return re.sub(r"``.+?``|`[^`\n]*`", "", prose(page))


def links(page):
    """Each as the file that it leads to, and its anchor."""
    for target in re.findall(r"\]\(([^)\s]+)\)", without_code(page)):
        if "://" not in target:
            name, _, anchor = target.partition("#")
            yield (page.parent / name).resolve() if name else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken, "; ".join(broken)


def test_every_picture_and_page_is_linked_to():
    linked = {target for page in PAGES for target, _ in links(page) if target != page}
    files = [*(ROOT / "docs" / "pictures").iterdir(), *PAGES[1:]]
    assert [file.name for file in files if file.resolve() not in linked] == []


def plain(title):
    return title.replace("&", "").rstrip("…")


def menu_paths(menu, above=()):
    for action in menu.actions():
        path = (*above, plain(action.text()))
        yield path
        yield *above, re.split("[,:]", path[-1])[0]  # A long title may be cut at its comma or colon.
        if inner := QMenu.menuInAction(action):
            inner.aboutToShow.emit()  # Some are filled only then.
            yield from menu_paths(inner, path)


def panel_paths(tasks):
    """A tab, with one of its topics or buttons."""
    for title in tasks.titles:
        panel = tasks.panel(title)
        for bar in panel.findChildren(QTabBar):
            yield from ((title, plain(bar.tabText(place))) for place in range(bar.count()))
        yield from ((title, plain(button.text())) for button in panel.findChildren(QAbstractButton))


def test_every_menu_path_is_in_the_window(user):
    real = {*menu_paths(user.window.menuBar()), *panel_paths(user.window.tasks)}
    written = [
        (page.name, " ".join(bold.split()))
        for page in PAGES
        for bold in without_code(page).split("**")[1::2]
        if re.search("[›▸>]", bold)
    ]
    assert written
    wrong = [f"{name}: {path}" for name, path in written if tuple(map(plain, path.split(" › "))) not in real]
    assert not wrong, "; ".join(wrong)


def test_the_python_example_runs():
    page = ROOT / "docs" / "python.md"
    failed, tried = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert tried and not failed
