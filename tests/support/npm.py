"""The machine's npm."""

import shutil
import subprocess


def npm(folder, *arguments):
    if not (command := shutil.which("npm")):
        raise RuntimeError("this test needs Node.js 20 or later, with npm on PATH")
    flags = ["--no-audit", "--no-fund", "--no-update-notifier", "--prefer-offline"]
    done = subprocess.run([command, *flags, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
