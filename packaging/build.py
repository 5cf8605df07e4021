"""Build the self-contained application for the system that this runs on.

    python packaging/build.py [DIRECTORY]

It installs the project and PyInstaller into a new environment under DIRECTORY (default: build), so that no
development dependency is bundled, and leaves the result in DIRECTORY/dist.
"""

import os
import platform
import shutil
import subprocess
import sys
import venv
from pathlib import Path

PACKAGING_DIRECTORY = Path(__file__).resolve().parent
# annoy's own flags, less -march=native, with which the bundle would crash on a CPU older than the builder's.
ANNOY_FLAGS = "-O3,-ffast-math,-fno-associative-math,-fpermissive,-std=c++14,-DANNOYLIB_MULTITHREADED_BUILD"


def run_command(*command, **environment):
    subprocess.run([str(part) for part in command], check=True, env=os.environ | environment)


def create_environment(environment):
    """Install the project and PyInstaller into a new virtual environment, and return its interpreter."""
    venv.create(environment, clear=True, with_pip=True)
    python = environment / ("Scripts" if os.name == "nt" else "bin") / "python"
    run_command(python, "-m", "pip", "install", "--quiet", "uv")
    uv = [python, "-m", "uv", "pip", "install", "--quiet", "--python", python]
    # With Microsoft's compiler annoy adds no CPU flags. A cached wheel may have been built with them.
    flags = {} if os.name == "nt" else {"ANNOY_COMPILER_ARGS": ANNOY_FLAGS}
    run_command(*uv, "--no-cache", "--no-binary", "annoy", "annoy", **flags)
    shutil.rmtree(
        PACKAGING_DIRECTORY.parent / "build" / "lib", ignore_errors=True
    )  # setuptools would pack deleted modules.
    run_command(*uv, "--reinstall-package", "geotagger-desktop", "pyinstaller", PACKAGING_DIRECTORY.parent)
    return python


def finalize_linux_bundle(bundle):
    if platform.machine() == "x86_64":
        (annoy,) = bundle.glob("_internal/annoy/annoylib*.so")
        disassembly = subprocess.run(["objdump", "-d", annoy], capture_output=True, text=True, check=True).stdout
        if "%ymm" in disassembly or "%zmm" in disassembly:
            sys.exit(f"{annoy.name} uses AVX, so the bundle would not run on every x86-64 CPU")
    shutil.copytree(PACKAGING_DIRECTORY / "linux", bundle, dirs_exist_ok=True)
    shutil.copy(PACKAGING_DIRECTORY.parent / "resources" / "icons" / "app.svg", bundle / "geotagger-desktop.svg")


def main():
    build_directory = Path(sys.argv[1] if sys.argv[1:] else "build").resolve()
    python = create_environment(build_directory / "environment")
    options = [
        "--noconfirm",
        "--log-level",
        "WARN",
        "--workpath",
        build_directory / "work",
        "--distpath",
        build_directory / "dist",
    ]
    run_command(python, "-P", "-m", "PyInstaller", *options, PACKAGING_DIRECTORY / "geotagger.spec")
    bundle = build_directory / "dist" / "geotagger-desktop"
    if sys.platform == "linux":
        finalize_linux_bundle(bundle)
    print(f"Built {bundle}")


if __name__ == "__main__":
    main()
