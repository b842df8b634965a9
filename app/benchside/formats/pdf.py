"""The text of PDF files."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

from benchside.core.errors import InputError
from benchside.formats.jsonfile import check_count, check_size

MAX_PAGES = 200
MAX_DRAWING_BYTES = 4 * 2**20
MAX_STEPS = 200_000

# pypdf logs each fault that it mends, which means nothing to a user.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)


class _TooManySteps(BaseException):
    """This is no `Exception`, because pypdf passes over those that arise within a figure."""


def is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-")


def read_pages(data: bytes, name: str) -> Iterator[str]:
    """Yield each page's text as it is read, so that the caller can stop early."""
    import pypdf  # It takes long to load, and few imports need it.

    check_size(len(data), name)
    steps = 0

    def count_step(*_: object) -> None:
        nonlocal steps
        if (steps := steps + 1) > MAX_STEPS:
            raise _TooManySteps

    with _reading(name):
        pages = list(pypdf.PdfReader(BytesIO(data)).pages)
        check_count(len(pages), name, "pages", MAX_PAGES)
        size = 0
        for page in pages:
            contents = page.get_contents()
            if (size := size + (0 if contents is None else len(contents.get_data()))) > MAX_DRAWING_BYTES:
                raise _TooManySteps
    for page in pages:
        with _reading(name):
            text = page.extract_text(visitor_operand_before=count_step)
        yield text


@contextmanager
def _reading(name: str) -> Iterator[None]:
    from pypdf import apply_configuration, errors

    try:
        with apply_configuration(
            zlib_maximum_output_length=MAX_DRAWING_BYTES,
            lzw_maximum_output_length=MAX_DRAWING_BYTES,
            stream_parsing_work_maximum_count=MAX_STEPS,
            page_tree_maximum_entries=10 * MAX_PAGES,
        ):
            yield
    except InputError:
        raise
    except (errors.FileNotDecryptedError, errors.DependencyError) as error:
        raise InputError(f"{name} is encrypted. Save a copy without its password.") from error
    except (_TooManySteps, errors.LimitReachedError) as error:
        raise InputError(
            f"{name} has too many pages or drawings to read. Save only the pages that are needed."
        ) from error
    except Exception as error:  # A damaged file makes pypdf raise errors of nearly every type.
        raise InputError(f"{name} is a damaged PDF. Save or copy it again.") from error
