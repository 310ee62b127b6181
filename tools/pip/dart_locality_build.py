"""The build backend (PEP 517) of the Python package. $CMAKE_ARGS holds more arguments for CMake."""
from __future__ import annotations

import base64
import hashlib
import io
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

SOURCES = ["CMakeLists.txt", "LICENSE", "README.md", "pyproject.toml", "dart-if", "dart-impl",
           "doc", "tools"]


def _version() -> str:
    header = Path("dart-if/include/dash/dart/if/dart_version.h").read_text()
    return ".".join(re.findall(r"#define DART_VERSION_\w+ (\d+)", header))


def _metadata() -> bytes:
    return (f"Metadata-Version: 2.1\nName: dart-locality\nVersion: {_version()}\n"
            "Summary: Where each process of a parallel job runs, and what it may use there\n"
            "Requires-Python: >=3.9\nDescription-Content-Type: text/markdown\n\n"
            ).encode() + Path("doc/python.md").read_bytes()


def _build(folder: str) -> None:
    for program in "cmake", "pkg-config":
        if not shutil.which(program):
            raise SystemExit(f"dart-locality needs {program} to build, a C compiler, and the "
                             "development files of hwloc, jansson and libyaml.")
    has_papi = subprocess.run(["pkg-config", "--exists", "papi"]).returncode == 0
    subprocess.run(["cmake", "-S", ".", "-B", folder, "-DCMAKE_BUILD_TYPE=Release",
                    "-DDART_WITH_MPI=OFF", "-DDART_INSTALL=OFF", f"-DDART_WITH_PAPI={has_papi}",
                    *shlex.split(os.environ.get("CMAKE_ARGS", ""))], check=True)
    subprocess.run(["cmake", "--build", folder, "--target", "dart-locality-python", "--parallel",
                    str(min(len(os.sched_getaffinity(0)), 8))], check=True)


def _record(name: str, contents: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(contents)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None,
                metadata_directory: object = None) -> str:
    with tempfile.TemporaryDirectory() as folder:
        _build(folder)
        files = {f"dart_locality/{path.name}": path.read_bytes()
                 for path in sorted(Path(folder, "python/dart_locality").iterdir())}
    stem = f"dart_locality-{_version()}"
    tag = "py3-none-" + re.sub("[-.]", "_", sysconfig.get_platform())
    info = f"{stem}.dist-info"
    files[f"{info}/LICENSE"] = Path("LICENSE").read_bytes()
    files[f"{info}/METADATA"] = _metadata()
    files[f"{info}/WHEEL"] = (
        f"Wheel-Version: 1.0\nGenerator: {__name__}\nRoot-Is-Purelib: false\nTag: {tag}\n".encode())
    record = "".join(_record(*file) for file in files.items()) + f"{info}/RECORD,,\n"
    files[f"{info}/RECORD"] = record.encode()
    with zipfile.ZipFile(Path(wheel_directory, f"{stem}-{tag}.whl"), "w",
                         zipfile.ZIP_DEFLATED) as wheel:
        for name, contents in files.items():
            wheel.writestr(name, contents)
    return f"{stem}-{tag}.whl"


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    stem = f"dart_locality-{_version()}"
    with tarfile.open(Path(sdist_directory, f"{stem}.tar.gz"), "w:gz") as archive:
        for source in SOURCES:
            archive.add(source, f"{stem}/{source}",
                        filter=lambda entry: None if "__pycache__" in entry.name else entry)
        info = tarfile.TarInfo(f"{stem}/PKG-INFO")
        info.size = len(_metadata())
        archive.addfile(info, io.BytesIO(_metadata()))
    return f"{stem}.tar.gz"
