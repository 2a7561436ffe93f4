"""A worker's folder, which is only a cache of what Kafka holds."""

import logging

from streamnb.engine import Store
from streamnb.errors import StoreDamaged, StoreError

log = logging.getLogger(__name__)


def open_store(folder: str | None, app: str) -> Store:
    """At the start, so that nothing about the folder comes as a surprise weeks later."""
    store = Store(folder, app)
    try:
        store.open()
    except StoreDamaged:
        return renewed(store)
    except StoreError as error:
        if folder is not None:
            raise
        log.warning("%s. Until then, all of them are held in memory", error)
        store.open(in_memory=True)
    return store


def renewed(damaged: Store) -> Store:
    log.warning("the waiting events on disk are damaged, so they are read from Kafka again")
    store = damaged.emptied()
    store.open()
    return store
