"""Every benchmark in turn, as one Markdown page. It takes hours: each also runs alone, as `benchmarks.NAME`."""

import subprocess
import sys
from argparse import ArgumentParser


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--catalog", required=True, help="a CSV file that lists the datasets")
    catalog = ["--catalog", parser.parse_args().catalog]
    benchmarks = {
        **dict.fromkeys(("explain", "study", "tuning", "selection", "selection_speed"), catalog),
        **dict.fromkeys(("plugin", "sweep", "thresholds"), ()),
        "full_size": ["--run"],
    }
    for name, options in benchmarks.items():
        print(f"\n## {name}\n", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *options], check=True)


if __name__ == "__main__":
    main()
