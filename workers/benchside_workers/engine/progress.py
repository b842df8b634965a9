from collections.abc import Callable

Progress = Callable[[str, float | None], None]
"""Takes what is happening and, where known, the fraction done. Raises to stop the work, so call it often."""
