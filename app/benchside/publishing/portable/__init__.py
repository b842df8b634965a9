"""The code of a published data set, which runs without Benchside."""

import sys

# The rules for reading replies use possessive patterns.
if sys.version_info < (3, 11):  # noqa: UP036
    raise SystemExit("Scoring this data set needs Python 3.11 or newer.")
