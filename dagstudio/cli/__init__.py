"""The `dagstudio` command: thin commands over the API."""

import argparse
import atexit
import difflib
import errno
import gc
import io
import os
import sys
from importlib import import_module
from pathlib import Path

from dagstudio import __version__
from dagstudio.disk import refuse_overwrite
from dagstudio.graph.errors import OUT_OF_MEMORY, DagStudioError

# Each is a module with `configure(parser)` and `run(options)`, imported only when it is named.
COMMANDS = {
    "analyze": "what the graph implies: paths, adjustment sets, identification",
    "identify": "a formula for any probability, from the tables and experiments at hand",
    "questions": "every question of a document, with its verdict, set and estimate",
    "compare": "how two diagrams differ, and the sets that are valid in both",
    "convert": "write a model in another format, or as a picture",
    "describe": "the rows and columns of a data file, as they are read",
    "simulate": "sample data from the model",
    "check": "test the model's implied independences against data",
    "estimate": "estimate the effect that the model identifies",
    "discover": "let the data propose a graph",
    "report": "write up the model, and its data, as HTML or PDF",
    "code": "print an R or Python script that repeats the analysis",
}


def main() -> int:
    # Our matrices are small, and on a busy machine the threads spend their time waiting for each other.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ["DAGSTUDIO_OWN_PROCESS"] = "1"  # No user's code runs here, or in the workers.
    atexit.register(gc.freeze)  # Python's last collection would walk through every library, for nothing.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # A redirected stream on Windows could not hold an arrow.
    try:
        return _run(sys.argv[1:])
    except DagStudioError as error:
        print(f"dagstudio: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print(f"dagstudio: {OUT_OF_MEMORY}", file=sys.stderr)
        return 1
    except OSError as error:
        # Windows calls writing to a closed pipe an invalid argument.
        is_closed = sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None
        if not (is_closed or isinstance(error, BrokenPipeError)):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again at exit
        return 1
    except KeyboardInterrupt:
        return 130


def _spare_inputs(options: argparse.Namespace) -> None:
    """Every command calls its files `model`, `data` and `output`, so that this check comes before any work."""
    output = getattr(options, "output", None)
    if output is not None and output != "-":
        refuse_overwrite(output, getattr(options, "model", None), "the model that this command reads")
        refuse_overwrite(output, getattr(options, "data", None), "the data file that this command reads")


def _run(arguments: list[str]) -> int:
    if arguments and (name := arguments[0]) in COMMANDS:
        gc.disable()  # Importing makes many objects and no garbage.
        command = import_module(f"dagstudio.cli.{name}")
        gc.enable()
        parser = argparse.ArgumentParser(f"dagstudio {name}", description=COMMANDS[name].capitalize() + ".")
        command.configure(parser)
        options = parser.parse_intermixed_args(arguments[1:])
        _spare_inputs(options)
        command.run(options)
        return 0
    parser = argparse.ArgumentParser(
        "dagstudio",
        usage="dagstudio [FILE]\n       dagstudio COMMAND ...",
        description="Open the editor, or run a command.",
        epilog="commands:\n" + "\n".join(f"  {name:11}{summary}" for name, summary in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a model to open")
    parser.add_argument("--version", action="version", version=f"DAG Studio {__version__}")
    options, extra = parser.parse_known_args(arguments)
    if options.file and not options.file.exists():
        close = difflib.get_close_matches(str(options.file), COMMANDS, n=1)
        raise DagStudioError(
            f"There is no file or command “{options.file}”." + "".join(f" Did you mean “{c}”?" for c in close)
        )
    if extra:
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    return _open_editor(options.file)


def _open_editor(file: Path | None) -> int:
    gc.disable()  # Starting makes many objects and no garbage. `run` resumes collecting.
    from dagstudio.ui.application import run

    return run(file)
