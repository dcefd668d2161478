"""The indexes of history, brought up to the approved commit."""

from gitmem.catalog import history
from gitmem.catalog.history import History
from gitmem.review.store import Store


def history_of(store: Store) -> History:
    found = History(store.cache("history", history.SCHEMA, history.REVISION), store.repo, store.policy)
    found.follow(store.approved, store.progress)
    return found
