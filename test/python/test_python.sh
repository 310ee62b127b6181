#!/usr/bin/env bash
# The Python package's tests, with pytest. Arguments go to it.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
[[ -z $DART_TEST_SANITIZE ]] || skip "Python cannot load a sanitized library"
need_python pytest

PYTHONPATH=$DART_TEST_BUILD/python "$python" -B -m pytest -q -rs -p no:cacheprovider \
  --basetemp "$PWD/pytest" "$DART_TEST_SOURCE/test/python" "$@"
