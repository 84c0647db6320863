# PyInstaller's recipe for the offline bundle. Run it through `python packaging/launch.py --bundle`.
import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, copy_metadata

from dagstudio.discovery.kernels import KERNELS
from dagstudio.stats.compiled import FOLDER

ROOT = Path(SPECPATH).parent
ICON = ROOT / "build" / ("dagstudio.icns" if sys.platform == "darwin" else "dagstudio.ico")
VERSIONED = ("lightgbm", "numpy", "scikit-learn", "scipy", "statsmodels")  # asked for their version at run time
# Our libraries name these, for features that we never call.
NEVER_IMPORTED = """IPython PIL _pytest dask distributed fontTools formulaic fsspec hypothesis jinja2 matplotlib mypy numba openpyxl
    psutil pygments pytest readline rich setuptools sqlite3 tkinter tornado yaml PySide6.QtNetwork pyarrow.flight""".split()
UNUSED_FILES = re.compile(
    r"""
    # Arrow's clients for remote storage, which it imports only if they are there, and its sources.
    arrow.*flight | arrow_(s3|gcs|azure) | pyarrow/(_(s3|gcs|azure)fs|(include|includes|src|tests)/|.*\.p(yx|xd|xi)$)
    # Qt's network stack, its translations, its screens for embedded devices, and OpenGL in software.
    | Qt6?Network | PySide6/.*(translations|tls|networkinformation|egldeviceintegrations|generic)/
    | (?i:eglfs) | libq(vnc|linuxfb|vkkhrdisplay|minimalegl) | opengl32sw
    """,
    re.VERBOSE,
)

# The bundle holds the machine code and llvmlite, which loads it. It never compiles, so numba is left out.
MACHINE_CODE = ROOT / "build" / FOLDER
MACHINE_CODE.mkdir(parents=True, exist_ok=True)
for kernel in KERNELS:
    (MACHINE_CODE / kernel.file_name).write_bytes(kernel.file_content())

# Much is imported by name when first used, which PyInstaller cannot follow. So all of our modules go in, and
# so does any part of a large library whose name stands in them as a string.
SOURCES = sorted((ROOT / "dagstudio").rglob("*.py"))
OUR_MODULES = [".".join(source.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__") for source in SOURCES]
NAMED_LIBRARIES = {
    name
    for source in SOURCES
    for name in re.findall(r'"((?:PySide6|networkx|numpy|pandas|pyarrow|pyqtgraph|scipy)(?:\.\w+)*)"', source.read_text("utf-8"))
}

analysis = Analysis(
    [str(ROOT / "packaging" / "entry.py")],
    pathex=[str(ROOT)],
    hiddenimports=[*OUR_MODULES, *NAMED_LIBRARIES],
    binaries=collect_dynamic_libs("lightgbm") + collect_dynamic_libs("llvmlite"),
    datas=[
        (str(ROOT / "resources"), "dagstudio/resources"),
        (str(MACHINE_CODE), FOLDER),
        *collect_data_files("lark"),
        *collect_data_files("docx"),
        *collect_data_files("rdata", excludes=["**/*.rda", "**/*.rds"]),
        *(entry for name in VERSIONED for entry in copy_metadata(name)),
    ],
    excludes=NEVER_IMPORTED,
)
analysis.binaries, analysis.datas = (
    [entry for entry in entries if not UNUSED_FILES.search(Path(entry[0]).as_posix())]
    for entries in (analysis.binaries, analysis.datas)
)

archive, icon = PYZ(analysis.pure), None if sys.platform == "linux" else str(ICON)
programs = [EXE(archive, analysis.scripts, name="dagstudio", exclude_binaries=True, console=sys.platform != "darwin", icon=icon)]
if sys.platform == "win32":  # One without a console window, to start from Explorer.
    programs.append(EXE(archive, analysis.scripts, name="DAG Studio", exclude_binaries=True, console=False, icon=icon))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="dagstudio")

if sys.platform == "darwin":
    documents = [{"CFBundleTypeName": "DAG Studio document", "CFBundleTypeExtensions": ["dagstudio"], "CFBundleTypeRole": "Editor"}]
    BUNDLE(folder, name="DAG Studio.app", icon=icon, bundle_identifier="dagstudio", info_plist={"CFBundleDocumentTypes": documents})
