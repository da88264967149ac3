"""The one error that users are meant to read."""


class RknnError(ValueError):
    """Bad input, a bad setting or a damaged file. The message names the cause and the remedy.

    The command line prints it without a traceback.
    """
