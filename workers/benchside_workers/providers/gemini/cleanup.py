"""Deletes the copies of video that Gemini holds."""

from collections.abc import Sequence
from functools import cache
from urllib.parse import quote

from google.auth.transport.requests import Request as TokenRequest
from google.genai import errors

from benchside.core.errors import BenchsideError
from benchside.core.settings import get_settings
from benchside.db.tables import CopyKind, HostedCopy, now
from benchside_workers.providers.copies import forget
from benchside_workers.providers.gemini.connection import GeminiConnection
from benchside_workers.providers.gemini.file_store import FILE_LIFETIME, GONE_STATUSES
from benchside_workers.providers.gemini.uploads import storage_server


def delete_copies(copies: Sequence[HostedCopy]) -> None:
    """A copy that cannot be deleted stays on record for a retry, and does not hold up the others."""
    connection, failures = cache(lambda: GeminiConnection("deleting video", get_settings())), []
    for copy in copies:
        try:
            if copy.kind == CopyKind.OBJECT:
                _delete_object(connection(), copy.name)
            elif copy.name and copy.created_at + FILE_LIFETIME > now():
                _delete_temporary(connection(), copy)
        except BenchsideError as error:
            failures.append(f"{copy.name} could not be deleted. {error}")
            continue
        forget(copy)
    if failures:
        raise BenchsideError(f"All that was on this machine is erased, but {failures[0]}")


def _delete_temporary(connection: GeminiConnection, copy: HostedCopy) -> None:
    api = connection.client.files if copy.kind == CopyKind.FILE else connection.client.caches
    with connection.translate_errors():
        try:
            api.delete(name=copy.name)
        except errors.ClientError as error:
            if error.code not in GONE_STATUSES:
                raise


def _delete_object(connection: GeminiConnection, uri: str) -> None:
    if not connection.credentials:
        raise BenchsideError("Set GOOGLE_APPLICATION_CREDENTIALS to the account that put it there.")
    bucket, _, name = uri.removeprefix("gs://").partition("/")
    url = f"{storage_server(get_settings())}/storage/v1/b/{bucket}/o/{quote(name, safe='')}"
    headers: dict[str, str] = {}
    with connection.translate_errors():
        connection.credentials.before_request(TokenRequest(), "DELETE", url, headers)
        response = connection.http.delete(url, headers=headers)
    if not response.is_success and response.status_code != 404:
        raise BenchsideError(
            f"The bucket answered with error {response.status_code}. Check the account's rights."
        )
