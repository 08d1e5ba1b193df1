"""Real Neovim: the one on PATH, or else conda-forge's, kept in the user's cache folder."""

import shutil
import subprocess

from filelock import FileLock
from platformdirs import user_cache_path


def neovim():
    if found := shutil.which("nvim"):
        return found
    folder = user_cache_path("dagfix-tests", ensure_exists=True) / "neovim"
    with FileLock(f"{folder}.lock"):
        if not (folder / "complete").exists():
            installer = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
            if not installer:
                raise RuntimeError("this test needs Neovim 0.7 or later on PATH, or micromamba to install it")
            shutil.rmtree(folder, ignore_errors=True)
            command = [installer, "create", "-qy", "-p", folder, "--override-channels", "-c", "conda-forge"]
            done = subprocess.run([*command, "nvim>=0.11"], capture_output=True, text=True)
            if done.returncode:
                raise RuntimeError(f"could not install Neovim; put one on PATH:\n{done.stdout}{done.stderr}")
            (folder / "complete").touch()
    return str(folder / "bin" / "nvim")
