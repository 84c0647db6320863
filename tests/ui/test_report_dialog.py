import docx
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter

from dagstudio.present.report.pdf_pages import _text
from dagstudio.ui.report_dialog import ReportDialog
from tests.ui.user import PATIENCE


def test_the_preview_follows_the_sections_and_saves_what_it_shows(user, example, qtbot, tmp_path):
    user.load(example("statins"))
    user.press("Ctrl+R")
    dialog = user.window.findChild(ReportDialog)

    def pages():
        qtbot.waitUntil(lambda: "as a PDF" in dialog.status.text(), timeout=PATIENCE)
        return len(dialog.pages)

    before = pages()
    assert not dialog.boxes["estimates"].isEnabled()
    user.push("Diagram, variables and edges")
    assert user.session.document.report_omits == ("diagram",)
    assert 0 < pages() < before
    with user.answering(tmp_path / "r"):
        user.push("Save as Word…")
    qtbot.waitUntil((tmp_path / "r.docx").exists, timeout=PATIENCE)
    texts = [paragraph.text for paragraph in docx.Document(tmp_path / "r.docx").paragraphs]
    assert "Identification" in texts and "The diagram" not in texts


def test_the_panel_has_the_papers_tables(user, example):
    user.load(example("nhefs"))
    user.task("Estimate", "Table 1")
    user.row("1,629 rows analysed")
    cells = [row.cells for row in user.list.rows]
    assert ("Age", "42.9 (11.9)", "46.7 (12.5)", "0.31") in [line[:4] for line in cells]


def test_the_pages_have_dark_text_though_the_window_is_dark(user):
    user.window.set_appearance("dark")
    (piece,) = _text("<p>Results</p>")
    page = QImage(200, 30, QImage.Format.Format_RGB32)
    page.fill(Qt.GlobalColor.white)
    with QPainter(page) as painter:
        piece.paint(painter)
    assert min(page.pixelColor(x, y).lightness() for x in range(60) for y in range(30)) < 60
