from pathlib import Path


def bundled(name: str) -> Path:
    """A folder that ships beside the code: inside the package in a wheel, else at the repository root."""
    package = Path(__file__).parent
    in_wheel = package / "_bundled"
    return (in_wheel if in_wheel.is_dir() else package.parents[1]) / name
