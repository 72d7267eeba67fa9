"""Installs the package in a new environment, and runs the README's Python example there.

The argument is whatever pip takes: a wheel, or git+file://PATH.
"""

import os
import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path


def main(package: str) -> None:
    readme = (Path(__file__).parent.parent / "README.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)
    package = os.path.abspath(package) if os.path.exists(package) else package
    env = {k: v for k, v in os.environ.items() if not k.startswith(("MEMWELL_", "PYTHONPATH"))}
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True)
        programs = Path(folder, "Scripts" if os.name == "nt" else "bin")
        for command in (
            [programs / "python", "-m", "pip", "install", "--quiet", package],
            [programs / "memwell", "--version"],
            [programs / "python", "-c", example],
        ):
            subprocess.run([str(word) for word in command], cwd=folder, env=env, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
