"""Commits and dates in the past."""

import time


def day(days_ago):
    return time.strftime("%Y-%m-%d", time.localtime(time.time() - days_ago * 86400))


def then(days_ago):
    return {"GIT_COMMITTER_DATE": f"{int(time.time() - days_ago * 86400)} +0000"}


def commit_then(space, days_ago, files):
    space.commit(files, "Edit", "--no-verify", env=then(days_ago))


def made_then(make, monkeypatch, days_ago, files=None, **options):
    with monkeypatch.context() as patch:
        patch.setenv(*then(days_ago).popitem())
        return make(files, **options)
