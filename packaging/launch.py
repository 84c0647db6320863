"""Sets up DAG Studio in `.venv` from pinned versions, then runs it. Needs only Python.

python packaging/launch.py [ARGUMENTS]    the editor, or any dagstudio command
python packaging/launch.py --test         the tests; further arguments go to pytest
python packaging/launch.py --setup        only set up, with the development tools
python packaging/launch.py --bundle       build the offline bundle in dist/
"""

import hashlib
import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PINS = ROOT / "packaging" / "constraints.txt"
EXTRAS = {"--test": "[dev]", "--setup": "[dev]", "--bundle": "[bundle]"}

# What Qt's window needs on X11 and Wayland, beyond what its wheels bring, a font, and LightGBM's OpenMP.
SYSTEM_PACKAGES = {
    "apt-get install -y --no-install-recommends": "fonts-liberation libdbus-1-3 libegl1 libfontconfig1 libgl1 "
    "libglib2.0-0 libgomp1 libwayland-cursor0 libx11-xcb1 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-randr0 "
    "libxcb-shape0 libxcb-sync1 libxcb-xfixes0 libxcb-xkb1 libxkbcommon-x11-0",
    "dnf install -y": "dbus-libs fontconfig glib2 liberation-sans-fonts libglvnd-egl libglvnd-glx libX11-xcb "
    "libgomp libwayland-cursor libxkbcommon-x11 xcb-util-cursor xcb-util-keysyms xcb-util-wm",
    "pacman -S --needed --noconfirm": "dbus fontconfig glib2 libglvnd libxkbcommon-x11 ttf-liberation wayland "
    "xcb-util-cursor xcb-util-keysyms xcb-util-wm",
}


def run(*command: "str | Path") -> None:
    """Its output goes to standard error, which keeps the output of a dagstudio command clean."""
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        sys.exit(f"Setting up failed at: {' '.join(map(str, command))}")


def install_system_packages(command: str, reason: str) -> None:
    """Installs them if that is allowed, and otherwise prints the line to run."""
    lines = ["apt-get update", command] if command.startswith("apt-get") else [command]
    is_root = sys.platform != "win32" and os.geteuid() == 0
    advice = f"{reason} To install:\n\n    {' && '.join(f'sudo {line}' for line in lines)}\n"
    sudo = shutil.which("sudo")
    if not is_root and not (
        sudo and (sys.stdin.isatty() or not subprocess.call([sudo, "-n", "true"], stderr=subprocess.DEVNULL))
    ):
        sys.exit(advice)
    print(reason, "Installing.", file=sys.stderr)
    for line in lines:
        if subprocess.run(["sudo"] * (not is_root) + line.split(), stdout=sys.stderr, check=False).returncode:
            sys.exit(advice)


def set_up_python(extras: str) -> None:
    recipe = PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    stamp, digest = VENV / "installed.txt", hashlib.sha256(recipe).hexdigest()
    done = stamp.read_text().split() if PYTHON.exists() and stamp.exists() else []
    done = done if done[:1] == [digest] else []
    if done and extras in ("", *done):
        return
    print(f"Setting up {VENV}. This takes a few minutes, once.", file=sys.stderr)
    if not PYTHON.exists():
        if importlib.util.find_spec("ensurepip") is None and shutil.which("apt-get"):
            package = f"python{sys.version_info[0]}.{sys.version_info[1]}-venv"
            install_system_packages(f"apt-get install -y {package}", "This Python cannot make environments.")
        run(sys.executable, "-m", "venv", "--clear", VENV)
    if not list(VENV.glob("*/pip*")):  # uv makes environments without it
        run(PYTHON, "-m", "ensurepip")
    # Building a library from source would take a compiler and an hour.
    install = [
        str(PYTHON),
        "-m",
        "pip",
        "install",
        "--quiet",
        "--only-binary=:all:",
        "--editable",
        f"{ROOT}{extras}",
    ]
    if subprocess.call([*install, "--constraint", str(PINS)], stdout=sys.stderr):
        # The pinned Qt, for one, needs macOS 14 or a Linux of 2022.
        print(
            "The pinned versions could not be installed. Trying those that suit this system.", file=sys.stderr
        )
        if subprocess.call(install, stdout=sys.stderr):
            sys.exit(
                "Setting up failed. It needs the network, and works with Python 3.11 to 3.13 in 64 bits."
            )
    stamp.write_text(" ".join([digest, *done[1:], extras]))


def set_up_system_libraries() -> None:
    plugins = list(VENV.glob("lib/python*/site-packages/PySide6/Qt/plugins/platforms/libqxcb.so"))
    if not plugins or not shutil.which("ldd"):
        return
    binaries = [plugins[0], *VENV.glob("lib/python*/site-packages/lightgbm/lib/*.so")]
    links = subprocess.run(["ldd", *binaries], capture_output=True, text=True, check=False).stdout
    if missing := sorted(set(re.findall(r"(\S+) => not found", links))):
        reason = f"DAG Studio needs system libraries that are missing: {', '.join(missing)}."
        for command, packages in SYSTEM_PACKAGES.items():
            if shutil.which(command.split()[0]):
                install_system_packages(f"{command} {packages}", reason)
                return
        sys.exit(f"{reason} Install them with your package manager.")


def main(arguments: "list[str]") -> int:
    if tuple(sys.version_info) < (3, 11):
        sys.exit("DAG Studio needs Python 3.11 or later.")
    mode = arguments[0] if arguments and arguments[0] in EXTRAS else ""
    set_up_python(EXTRAS.get(mode, ""))
    set_up_system_libraries()
    if mode == "--test":
        return subprocess.call(
            [
                PYTHON,
                "-m",
                "pytest",
                "-n",
                "auto",
                "--maxprocesses",
                "4",
                "--dist",
                "worksteal",
                *arguments[1:],
            ],
            cwd=ROOT,
        )
    if mode == "--bundle":
        return subprocess.call([PYTHON, ROOT / "packaging" / "bundle.py"])
    return 0 if mode else subprocess.call([PYTHON, "-m", "dagstudio", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
