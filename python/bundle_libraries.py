"""bundle_libraries.py MODULE LIBRARY... copies the libraries beside the module, under new names.

A process loads each name once. Under its own name, a copy of Kokkos would also serve the other
modules that link Kokkos, and they would find it started. The new names are as long as the old, so
nothing else in the files moves.
"""

import sys
from pathlib import Path


def private(name: str) -> str:
    return "pls" + name[3:]


def main(module: Path, *libraries: Path) -> None:
    copies = {module.parent / "libraries" / private(path.name): path for path in libraries}
    for copy, source in {module: module, **copies}.items():
        contents = source.read_bytes()
        for name in (path.name for path in libraries):
            contents = contents.replace(f"{name}\0".encode(), f"{private(name)}\0".encode())
        copy.parent.mkdir(exist_ok=True)
        copy.write_bytes(contents)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
