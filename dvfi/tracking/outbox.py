"""Results wait on disk until the store has them whole, so that neither a crash nor an outage loses one."""

import json
import shutil
import uuid
import zipfile
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

from filelock import FileLock, Timeout

from dvfi.job.result import Failure, Input, Result

_FIELDS = "result.json"


class Outbox:
    """One command's folder under `root`. Its lock is held while the command lives, and dies with it."""

    def __init__(self, root: Path, name: str | None = None) -> None:
        self.name = name or uuid.uuid4().hex
        self.folder = root / self.name
        self._lock = FileLock(root / f"{self.name}.lock", blocking=False)
        root.mkdir(parents=True, exist_ok=True)
        self._lock.acquire()
        self.folder.mkdir(exist_ok=True)

    def put(self, result: Result) -> None:
        partial = self.folder / f"{result.token}.partial"
        with zipfile.ZipFile(partial, "w") as archive:
            archive.writestr(_FIELDS, json.dumps(asdict(replace(result, files={}))))
            for name, content in result.files.items():
                archive.writestr(name, content)
        partial.replace(partial.with_suffix(".zip"))

    def __len__(self) -> int:
        return len(list(self.folder.glob("*.zip")))

    def __iter__(self) -> Iterator[Result]:
        for path in sorted(self.folder.glob("*.zip")):
            try:
                yield _read(path)
            except zipfile.BadZipFile:  # cut short by a loss of power: its job will run again
                path.unlink()

    def remove(self, result: Result) -> None:
        (self.folder / f"{result.token}.zip").unlink()

    def abandoned(self) -> Iterator[Outbox]:
        """The outboxes of commands that have ended, each locked by this one while it is in hand."""
        for folder in sorted(path for path in self.folder.parent.iterdir() if path.is_dir() and path != self.folder):
            try:
                other = Outbox(folder.parent, folder.name)
            except Timeout:
                continue
            yield other

    def close(self, *, keep: bool = False) -> None:
        """Let go of the outbox. It stays on disk if it holds results, or if `keep` says that more is left to do."""
        done = not (keep or len(self))
        if done:
            shutil.rmtree(self.folder)
        self._lock.release()
        if done:
            Path(self._lock.lock_file).unlink(missing_ok=True)


def _read(path: Path) -> Result:
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    fields = json.loads(files.pop(_FIELDS))
    source, failure = fields["input"] and Input(**fields["input"]), fields["failure"] and Failure(**fields["failure"])
    return Result(**fields | {"files": files, "input": source, "failure": failure})
