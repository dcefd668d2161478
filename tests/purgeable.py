"""`purge` refuses SHA-256 and reftable repos, so its tests stand aside where those are the default."""

import os

import pytest

needs_purge = pytest.mark.skipif(
    os.environ.get("GIT_DEFAULT_HASH") == "sha256" or os.environ.get("GIT_DEFAULT_REF_FORMAT") == "reftable",
    reason="purge refuses SHA-256 and reftable repos",
)
