"""build_wheel.py BUILD: makes BUILD/clsan-*.whl of the programs in that build folder.

pip makes a wheel for this machine. auditwheel adds the libraries that another may lack, and gives
it the tag of the oldest glibc that it runs on. Last, the licences of what it carries are added, from
Debian's or Ubuntu's packages. `make wheel` runs this in an environment that has those tools.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]


def run(*words: str | Path) -> str:
    """Shows what a tool has printed only if it fails."""
    done = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        sys.exit(f"{done.stdout}{words[0]} failed, so there is no wheel")
    return done.stdout


def carried_packages(build: Path, tree: Path) -> set[str]:
    """Those of Clang's OpenCL headers, and of the libraries, whose names auditwheel has hashed."""
    (headers,) = re.findall("CLSAN_CLANG_HEADERS:.*?=(.*)", (build / "CMakeCache.txt").read_text())
    libraries = [re.sub(r"-[0-9a-f]{8}\.", ".", path.name) for path in tree.glob("clsan.libs/*")]
    patterns = [f"{headers}/opencl-c.h", *(f"*-linux-gnu/{name}" for name in libraries)]
    return {
        line.partition(":")[0] for line in run("dpkg-query", "--search", *patterns).splitlines()
    }


def add_licences(packages: set[str], folder: Path) -> None:
    """Debian has a file for each package, which refers to others for the common licences."""
    origin = "--showformat=${source:Package} ${source:Version}\n"
    for package in packages:
        source = run("dpkg-query", "--show", origin, package).splitlines()[0]
        text = Path("/usr/share/doc", package, "copyright").read_text()
        (folder / package).write_text(f"Built from the source package {source}.\n\n{text}")
        for common in re.findall(r"/usr/share/common-licenses/[\w.-]*\w", text):
            shutil.copy(common, folder)


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    for old in build.glob("clsan-*.whl"):
        old.unlink()
    with TemporaryDirectory() as name:
        scratch = Path(name)
        built = f"--config-settings=cmake.define.CLSAN_BUILT={build}"
        run("pip", "wheel", "--no-deps", "--no-build-isolation", built, "-w", scratch, ROOT)
        (local,) = scratch.glob("*.whl")
        run("auditwheel", "repair", "--exclude=libclang.so", "-w", scratch / "repaired", local)
        run("wheel", "unpack", "-d", scratch / "unpacked", *scratch.glob("repaired/*.whl"))
        (metadata,) = scratch.glob("unpacked/*/*.dist-info")
        add_licences(carried_packages(build, metadata.parent), metadata / "licenses")
        run("wheel", "pack", "-d", build, metadata.parent)
    print("Made", *Path(sys.argv[1]).glob("clsan-*.whl"))


if __name__ == "__main__":
    main()
