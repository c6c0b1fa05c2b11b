"""Errors whose message is written for the user and shown without a traceback."""


class VeracityError(Exception):
    """Something the user can understand and mend."""


class InputError(VeracityError):
    """A path, file, row, option or index that cannot be used."""


class ModelError(VeracityError):
    """A model that cannot be loaded or reached, so that no row can be processed."""


class ReplyError(VeracityError):
    """A language model gave no usable reply to one prompt."""


class UnusableReplyError(ReplyError):
    """The model did reply, but refused, broke off or cannot be understood. Asking again would give the same."""


class SourceError(VeracityError):
    """An evidence source failed, which is not the same as finding nothing."""


def cause_of(error: Exception) -> str:
    """A library's error in one line, to go inside a message of ours."""
    return (str(error).strip().splitlines() or [type(error).__name__])[0]
