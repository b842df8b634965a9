class BenchsideError(Exception):
    """A failure whose message is written for the user: it names the cause and the remedy."""


class InputError(BenchsideError):
    """What the user supplied cannot be used, and trying it again unchanged will not help."""


class NotFoundError(BenchsideError):
    """The thing does not exist, or is not this user's to see."""


class ForbiddenError(BenchsideError):
    """The user's role does not allow it."""


class ConflictError(BenchsideError):
    """An edit was based on a version that has since been replaced."""


class ThrottledError(BenchsideError):
    """There have been too many attempts in a short time."""


class DiskFullError(BenchsideError):
    """The same request will work once there is room."""
