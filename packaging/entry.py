"""Where the bundle starts. Its worker processes start here too."""

import multiprocessing
import os
import re
import sys

# joblib starts this helper as if the bundle were Python, and `freeze_support` does not know it.
TRACKER = r"from joblib\.externals\.loky\.backend\.resource_tracker import main; main\((\d+), False\)"

if __name__ == "__main__":
    for name in ("stdout", "stderr"):
        if (
            getattr(sys, name) is None
        ):  # A Windows program without a console has none, and libraries write to them.
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
    multiprocessing.freeze_support()
    if tracked := re.fullmatch(TRACKER, sys.argv[-1]):
        from joblib.externals.loky.backend import resource_tracker

        sys.exit(resource_tracker.main(int(tracked[1])))

    from dagstudio.cli import main

    sys.exit(main())
