"""`python -m dvfi`, for where the `dvfi` command is not on the PATH."""

import sys

from dvfi.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
