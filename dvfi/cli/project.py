"""What `mlflow run` starts: `python -m dvfi.cli.project FOLDER COMMAND "ARGUMENTS"`.

MLflow runs a project in the project's folder, but the paths on a command line are the caller's.
"""

import os
import shlex
import sys

from dvfi.cli.main import main

if __name__ == "__main__":
    folder, command, arguments = sys.argv[1:]
    os.chdir(folder)
    try:
        words = shlex.split(arguments)
    except ValueError as error:
        sys.exit(f"dvfi: Cannot split the overrides: {error}. Quote them as a shell would.")
    sys.exit(main([command, *words]))
