"""The zip has all that it needs. Wine would not tell: it has Microsoft's C++ runtime built in."""

import re

import pefile
import pytest
from harness import INSTALLED

pytestmark = pytest.mark.quick

# What every Windows 10 has.
SYSTEM = re.compile(
    r"(api-ms-win-.*|advapi32|dbghelp|kernel32|msvcrt|ntdll|oleaut32|psapi|shell32|shlwapi|user32"
    r"|version|ws2_32)\.dll"
)


def foreign_imports(path):
    image = pefile.PE(path, fast_load=True)
    image.parse_data_directories(
        pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_IMPORT"], False, True
    )
    names = {entry.dll.decode().lower() for entry in image.DIRECTORY_ENTRY_IMPORT}
    return {name for name in names if not SYSTEM.fullmatch(name)}


def test_each_library_is_beside_what_needs_it():
    files = [*INSTALLED.rglob("*.exe"), *INSTALLED.rglob("*.dll")]
    needed = {file.parent / name for file in files for name in foreign_imports(file)}
    assert {path.name for path in needed if not path.exists()} == {"opencl.dll"}
    assert len(files) > 20


@pytest.mark.parametrize("name", ["clsan-layer.dll", "clsan-inject.dll"])
def test_what_goes_into_a_program_needs_only_the_system(name):
    assert foreign_imports(INSTALLED / "lib/clsan" / name) == set()


def test_command_starts_without_a_driver():
    assert "opencl.dll" not in foreign_imports(INSTALLED / "bin/clsan.exe")


def test_licences_are_there():
    listed = (INSTALLED / "licences/README.txt").read_text()
    carried = [path.stem for path in INSTALLED.glob("licences/*") if path.stem != "README"]
    libraries = [path.name for path in INSTALLED.rglob("*.dll") if "clsan" not in path.name]
    assert [name for name in carried + libraries if name not in listed] == []
    assert {"Clang", "Jansson", "libsndfile", "libtiff"} <= set(carried)
