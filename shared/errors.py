"""Failures whose message is written for the user. Any other exception is a bug, and its text stays private."""


class NextqError(Exception):
    """A failure that a caller can understand and act on."""

    status = "UNKNOWN"
    """The name of the gRPC status that reports it."""


class Invalid(NextqError):
    status = "INVALID_ARGUMENT"


class NotFound(NextqError):
    status = "NOT_FOUND"


class AlreadyExists(NextqError):
    status = "ALREADY_EXISTS"


class WrongState(NextqError):
    status = "FAILED_PRECONDITION"


class Conflict(NextqError):
    status = "ABORTED"


class Unauthenticated(NextqError):
    status = "UNAUTHENTICATED"


class Forbidden(NextqError):
    status = "PERMISSION_DENIED"


class Overloaded(NextqError):
    status = "RESOURCE_EXHAUSTED"


class Unavailable(NextqError):
    status = "UNAVAILABLE"


class OutOfTime(NextqError):
    status = "DEADLINE_EXCEEDED"
