"""How a process learns that it is to stop: by a signal, or by the death of its parent."""

import multiprocessing
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

#: Each ends a run in good order. A terminal or a scheduler sends them to both processes.
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)


@contextmanager
def on_stop_signals(handler: Callable[[int, Any], object]) -> Iterator[None]:
    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    numbers = [number for number in STOP_SIGNALS if number != signal.SIGHUP or not under_nohup]
    before = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)


def when_orphaned(action: Callable[[], object]) -> threading.Thread:
    def wait_and_act() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            action()

    thread = threading.Thread(target=wait_and_act, daemon=True)
    thread.start()
    return thread
