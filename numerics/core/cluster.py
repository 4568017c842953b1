"""Running tasks on a Dask cluster, and noticing when it can no longer finish them."""

import itertools
import logging
import math
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from ...theory import InputError
from ...theory.errors import quoted

if TYPE_CHECKING:
    from distributed import Client

_CONNECT_SECONDS = 10
_PATIENCE_SECONDS = 20  # long enough for Dask to restart a worker that has died
_POLL_SECONDS = 0.5
_CLOSE_SECONDS = 2
_QUEUED_PER_THREAD = 4

Outcome = TypeVar("Outcome")


class ClusterLost(InputError):
    """The scheduler does not answer, or has no worker that can run the tasks."""


def results_in_order(
    address: str,
    task: Callable[..., Outcome],
    arguments: Iterable[tuple[int, int]],
    most: int | None,
) -> Generator[Outcome | None, None, None]:
    """Yield each task's result in order. Yield None once connected, and regularly while waiting.

    At most `most` tasks are submitted at a time. By default there are a few for each thread.
    """
    try:
        from distributed import Client
        from distributed.comm.addressing import get_address_host_port
    except ImportError:
        raise InputError('a scheduler needs the dask extra: pip install ".[dask]"') from None
    try:
        get_address_host_port(str(address))  # The client is slow to refuse a malformed one.
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise ClusterLost(f"no Dask scheduler answers at {quoted(address)}: {error}") from None

    def is_worth_showing(record: logging.LogRecord) -> bool:
        """The client logs a traceback when it loses the scheduler, which we report ourselves."""
        return client.status == "running"

    log = logging.getLogger("distributed.client")
    log.addFilter(is_worth_showing)
    try:
        yield None
        yield from _results(
            client, f"the Dask scheduler at {quoted(address)}", task, arguments, most
        )
    finally:
        with suppress(OSError):  # Closing fails too if the scheduler has been lost.
            client.close(timeout=_CLOSE_SECONDS)
        log.removeFilter(is_worth_showing)


def _results(
    client: "Client",
    scheduler: str,
    task: Callable[..., Outcome],
    arguments: Iterable[tuple[int, int]],
    most: int | None,
) -> Iterator[Outcome | None]:
    """Submit and collect the tasks, and give up if the cluster stays without workers.

    Dask runs a lost worker's tasks again, but would wait for ever for a new worker.
    """
    from distributed import KilledWorker

    remaining, waiting = iter(arguments), deque[Any]()
    threads, last_count, last_worker = 0, -math.inf, time.monotonic()
    try:
        while True:
            if time.monotonic() > last_count + _POLL_SECONDS:
                threads, last_count = _count_threads(client), time.monotonic()
                if threads:
                    last_worker = last_count
                elif last_count > last_worker + _PATIENCE_SECONDS:
                    raise ClusterLost(f"{scheduler} had no workers for {_PATIENCE_SECONDS} seconds")
            room = (most or _QUEUED_PER_THREAD * max(threads, 1)) - len(waiting)
            for values in itertools.islice(remaining, max(room, 0)):
                waiting.append(client.submit(task, *values, pure=False))
            if not waiting:
                return
            with suppress(TimeoutError):
                waiting[0].exception(timeout=_POLL_SECONDS)  # This only waits.
            if waiting[0].done():
                value = waiting[0].result(timeout=_PATIENCE_SECONDS)
                waiting.popleft()
                yield value
            else:
                yield None
    except KilledWorker:
        raise ClusterLost(
            f"the workers of {scheduler} keep dying, perhaps short of memory"
        ) from None
    except ImportError as error:
        raise ClusterLost(f"a worker of {scheduler} lacks a package: {quoted(error)}") from None
    except Exception as error:
        if waiting and waiting[0].status == "error":  # The task itself raised this.
            raise
        if client.status != "running" or isinstance(error, OSError | CancelledError):
            raise ClusterLost(f"{scheduler} was lost") from None
        raise


def _count_threads(client: Any) -> int:
    if client.status != "running":
        raise ConnectionError
    return sum(client.sync(client.scheduler.ncores, callback_timeout=_PATIENCE_SECONDS).values())
