# PyInstaller's recipe for the offline bundle. Run it through `python packaging/launch.py --bundle`.
import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules, copy_metadata

from dagstudio.discovery.kernels import KERNELS
from dagstudio.stats.compiled import FOLDER

ROOT = Path(SPECPATH).parent
ICON = ROOT / "build" / ("dagstudio.icns" if sys.platform == "darwin" else "dagstudio.ico")
VERSIONED = ("numpy", "scipy", "statsmodels")  # asked for their version at run time

# The bundle holds the machine code and llvmlite, which loads it. It never compiles, so numba is left out.
MACHINE_CODE = ROOT / "build" / FOLDER
MACHINE_CODE.mkdir(parents=True, exist_ok=True)
for kernel in KERNELS:
    (MACHINE_CODE / kernel.file_name).write_bytes(kernel.file_content())

analysis = Analysis(
    [str(ROOT / "packaging" / "entry.py")],
    pathex=[str(ROOT)],
    # Commands, formats and panels are imported by name, when first used.
    hiddenimports=collect_submodules("dagstudio", lambda name: ".resources" not in name),
    binaries=collect_dynamic_libs("lightgbm") + collect_dynamic_libs("llvmlite"),
    datas=[
        (str(ROOT / "resources"), "dagstudio/resources"),
        (str(MACHINE_CODE), FOLDER),
        *collect_data_files("lark"),
        *collect_data_files("docx"),
        *collect_data_files("rdata", excludes=["**/*.rda", "**/*.rds"]),
        *(entry for name in VERSIONED for entry in copy_metadata(name)),
    ],
    excludes=["IPython", "dask", "distributed", "hypothesis", "mypy", "numba", "openpyxl", "pytest", "tkinter"],
    hooksconfig={"matplotlib": {"backends": "Agg"}},  # causal-learn imports it
)
# Qt's network stack is never used, so it is not shipped.
analysis.binaries = [entry for entry in analysis.binaries if not {"tls", "networkinformation"} & set(Path(entry[0]).parts)]
# Nor are Arrow's clients for remote storage, which it imports only if they are there, or its C++ headers.
UNUSED = re.compile(r"flight|arrow_(s3|gcs|azure)|_(s3|gcs|azure)fs|pyarrow[\\/](include|src|tests)[\\/]")
analysis.binaries, analysis.datas = (
    [entry for entry in entries if not ("arrow" in entry[0] and UNUSED.search(entry[0]))]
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
