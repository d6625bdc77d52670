"""The threads of a call. It also keeps calls away from a fork, and from the end of the process."""

import atexit
import operator
import os

from . import _native


def set_num_threads(count: int | None) -> None:
    """Sets how many threads the calls on a CPU use between them. No result depends on it.

    With None, which is the default, there is one for each core that the calling thread may run on,
    or ``OMP_NUM_THREADS`` if that is fewer.
    """
    if count is not None and not 0 < operator.index(count) < 2**31:
        raise ValueError(f"the number of threads must be None or positive, but is {count}")
    _native.set_threads(-1 if count is None else count)


def get_num_threads() -> int:
    """The most threads that a call on a CPU would use now."""
    return _native.threads()


class _AtExit:
    """Takes the last turn. Python lets go of its exit handlers only after it has called them all,
    and those may still wait for calls in other threads."""

    is_exiting = False

    def __call__(self) -> None:
        self.is_exiting = True

    def __del__(self) -> None:
        if self.is_exiting:
            _native.take_turn()


os.register_at_fork(
    before=_native.take_turn,
    after_in_parent=_native.give_turn_back,
    after_in_child=_native.start_turns_anew,
)
atexit.register(_AtExit())
