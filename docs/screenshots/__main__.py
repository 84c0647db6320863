"""python -m docs.screenshots [PAGE ...] [--data FOLDER]

Makes the pictures in docs/pictures again, and prints how many clicks each page's example took. Needs a display.
A page whose data the project does not ship looks for them in FOLDER, and is skipped without it.
"""

import argparse
import importlib
import pkgutil
import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

from docs.screenshots.reader import MissingData, Reader

PAGES = [
    module.name
    for module in pkgutil.iter_modules([str(Path(__file__).parent)])
    if module.name not in ("__main__", "reader")
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", help=", ".join(PAGES))
    parser.add_argument("--data", type=Path)
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[1] / "pictures")
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    application = QApplication([])
    application.setStyle("Fusion")
    application.setOrganizationName("dagstudio-manual")
    for page in options.pages or PAGES:
        with tempfile.TemporaryDirectory() as folder:
            reader = Reader(Path(folder), options.data, options.output)
            try:
                importlib.import_module(f"docs.screenshots.{page}").follow(reader)
                print(f"{page}: {reader.effort}", flush=True)
            except MissingData as missing:
                print(f"{page}: skipped, as it needs {missing}", flush=True)
            finally:
                reader.leave()


if __name__ == "__main__":
    main()
