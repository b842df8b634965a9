from fastapi import Response
from pydantic_core import to_json


def uncached_json(**content: object) -> Response:
    """Were it cached, the Back button would show what was there before the last edits."""
    return Response(to_json(content), media_type="application/json", headers={"Cache-Control": "no-store"})
