import os
import subprocess
from pathlib import Path

import pytest

import dart_locality

SOURCE = Path(__file__).resolve().parents[2]


@pytest.fixture
def pair_file():
    """Units 0 and 2 are on "big", with a GPU each. Units 1 and 3 are on the slower "small"."""
    return SOURCE / "test/fortran/job.json"


@pytest.fixture
def pair(pair_file):
    return dart_locality.load(pair_file)


@pytest.fixture
def run():
    """Runs a command, and returns its output."""
    def run_command(*words, **variables):
        return subprocess.run(list(map(str, words)), env={**os.environ, **variables}, check=True,
                              stdout=subprocess.PIPE, text=True, timeout=200).stdout
    return run_command
