"""Where the bundle starts. Its worker processes start here too."""

import multiprocessing
import sys

if __name__ == "__main__":
    multiprocessing.freeze_support()

    from dagstudio.cli import main

    sys.exit(main())
