"""Keeps calls in other threads away from a fork, and from the end of the process."""

import atexit
import os

from . import _native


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
