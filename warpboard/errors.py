"""Errors that a user can act on."""


class InputError(Exception):
    """Bad usage or input. The command line prints the message and exits with 2; the server answers 422."""


class Skip(Exception):
    """A benchmark or variant cannot run here. Its result is `skipped`, with this reason."""
