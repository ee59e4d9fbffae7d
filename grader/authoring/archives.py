"""Archives from the package index, as a source of data."""

import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path

from ..errors import StaffError
from ..files import cache_folder, write_atomically


def fetch_archive(requirement: str, sha256: str, *, source_only: bool = False) -> Path:
    """The wheel or sdist with this hash. It is fetched with pip once, and never installed."""
    cached = cache_folder() / "archives" / sha256
    if cached.exists() and hashlib.sha256(cached.read_bytes()).hexdigest() == sha256:
        return cached
    with tempfile.TemporaryDirectory() as folder:
        pinned = Path(folder, "requirements.txt")
        pinned.write_text(f"{requirement} --hash=sha256:{sha256}\n")
        command = [sys.executable, "-m", "pip", "download", "--no-deps", "--retries=1"]
        command += ["--no-binary", requirement.partition("=")[0]] if source_only else []
        command += ["--requirement", str(pinned), "--dest", f"{folder}/archive"]
        pip = subprocess.run(command, capture_output=True, text=True, cwd=folder, check=False)
        if pip.returncode:
            # The cause, such as a proxy's refusal, comes before pip's last word on the matter.
            said = "\n".join(list(dict.fromkeys(pip.stderr.strip().splitlines()))[-12:])
            raise StaffError(
                f"The assignment's data ({requirement}) is not cached and could not be downloaded, "
                "so nothing was graded. It is fetched with pip, which goes by its own settings, "
                f"such as HTTPS_PROXY and PIP_INDEX_URL. pip said:\n{said}"
            )
        write_atomically(cached, next(Path(folder, "archive").iterdir()).read_bytes())
    return cached
