"""Gemini gives status 429 for many causes, and only some of them pass with a short wait."""

import json
import re

from google.genai import errors

from benchside_workers.providers.base import CallError, Failure
from benchside_workers.providers.hosted import ServerErrors

ESTIMATE_MARGIN = 0.8  # A request is refused only if this share of its estimate is over the quota.

_GOES_ON = "The job then goes on by itself."
_NO_QUOTA = re.compile(r'\blimit[:=] ?0(?!\.?\d)|"(?:quotaValue|quota_limit_value)": "?0[",}]')
_TOKEN_QUOTA = re.compile(r"input_token_count, limit: (\d{1,12})")
_ADVICE = re.compile(
    r"You exceeded your current quota, please check your plan and billing details\.?"
    r"|(?:For more information|To monitor)[^.:]*: \S+|Please retry in \S+"
    r"|generativelanguage\.googleapis\.com/"
)


class FileStoreFullError(CallError):
    pass


def without_advice(message: object) -> str:
    """Google opens every quota error with the same sentences, and names the cause after them."""
    return _ADVICE.sub("", str(message or "")).strip().removeprefix("* ")


def lasting_error(server: ServerErrors, error: errors.APIError, input_tokens: int) -> CallError | None:
    """None unless a quota or the account's money is at fault, and a short wait would not help."""
    if error.code not in (402, 403, 429):
        return None
    said, detail = json.dumps(error.details, default=str), without_advice(error.message)
    if re.search(r"FileStorageBytes|file_storage_bytes", said):
        remedy = f"Delete what other programs uploaded, or wait 48 hours for it to expire. {_GOES_ON}"
        full = server.error(
            Failure.QUOTA_SPENT, "has no room in the project’s file store", detail, remedy=remedy
        )
        return FileStoreFullError(full.failure, str(full))
    if "CachedContentStorage" in said:
        return server.error(Failure.REFUSED, "has no room for a cache", detail)
    if re.search(r"spend(?:ing)? cap", said, re.I):
        remedy = f"Raise the cap in Google AI Studio, or wait for next month. {_GOES_ON}"
        return server.error(Failure.QUOTA_SPENT, "has reached its spending cap", detail, remedy=remedy)
    if re.search(r"prepayment|credits are depleted", said, re.I):
        remedy = f"Add credit in Google AI Studio. {_GOES_ON}"
        return server.error(Failure.QUOTA_SPENT, "has no prepaid credit left", detail, remedy=remedy)
    if _NO_QUOTA.search(said):
        what = "has no free tier" if re.search(r"free_?tier", said, re.I) else "has no quota in this project"
        remedy = "Waiting will not help. Turn on billing for the key’s project, or choose another model."
        first = next(filter(_NO_QUOTA.search, detail.split("* ")), detail)  # It lists every quota alike.
        return server.error(Failure.MISCONFIGURED, what, first, remedy=remedy)
    for limit in map(int, _TOKEN_QUOTA.findall(said)):
        if input_tokens * ESTIMATE_MARGIN > limit:
            what = f"allows this key {limit:,} tokens at a time, and the request has about {input_tokens:,}"
            remedy = "Waiting will not help. Send less video, or move the key’s project to a higher tier."
            return server.error(Failure.REFUSED, what, remedy=remedy)
    if re.search(r"per[ _]?day", said, re.I):
        remedy = f"It is renewed at midnight, Pacific time. {_GOES_ON}"
        return server.error(Failure.QUOTA_SPENT, "has used up its daily quota", detail, remedy=remedy)
    return None
