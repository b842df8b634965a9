import pytest
from fastapi.testclient import TestClient

from benchside.api.errors import CODES
from benchside.projects import service as projects
from benchside.web.app import MAX_REQUEST_BYTES

JSON = {"Content-Type": "application/json"}
LARGE = b" " * (MAX_REQUEST_BYTES + 1)


@pytest.mark.parametrize(
    ("request_line", "arguments", "status", "words"),
    [
        ("GET /projects", {"headers": {"Host": "elsewhere.test"}}, 400, "BENCHSIDE_ALLOWED_HOSTS"),
        ("GET /projects", {"headers": {"Authorization": "Basic YTpi"}}, 401, "Bearer TOKEN"),
        ("GET /projects", {"headers": {"Authorization": "Bearer wrong"}}, 401, "revoked"),
        ("GET /projects/none", {"headers": {"Accept": "text/html"}}, 404, "no such project"),
        ("GET /nothing", {}, 404, "no GET /api/v1/nothing"),
        ("GET /projects/", {}, 404, "no GET /api/v1/projects/"),
        ("GET http://localhost/api/v1", {}, 404, "no GET /api/v1"),
        ("DELETE /projects", {}, 405, "no DELETE /api/v1/projects"),
        ("POST /projects", {"content": LARGE, "headers": JSON}, 413, "too large"),
        ("POST /projects", {"content": iter([LARGE]), "headers": JSON}, 413, "too large"),
        ("POST /projects", {"json": {"nmae": "A"}}, 422, "name: Field required. nmae: Extra"),
        ("POST /projects", {}, 422, "body: Field required"),
        ("POST /projects", {"data": {"name": "A"}}, 422, "Content-Type"),
        ("POST /projects", {"content": '{"name": ', "headers": JSON}, 422, "not valid JSON"),
        ("POST /projects", {"content": '{"name": "\\ud83d"}', "headers": JSON}, 422, "broken character"),
        ("POST /projects", {"json": {"name": "default"}}, 422, "already a project"),
        ("GET /projects?offset=-1", {}, 422, "offset: "),
    ],
)
def test_every_failure_has_one_shape(api, request_line, arguments, status, words):
    response = api.request(*request_line.split(), **arguments)
    assert response.status_code == status
    assert response.json() == {"code": CODES[status], "message": response.json()["message"]}
    assert words in response.json()["message"]
    assert response.headers.get("WWW-Authenticate") == ("Bearer" if status == 401 else None)
    assert ("Allow" in response.headers) == (status == 405)


def test_a_fault_has_that_shape_too_and_gives_nothing_away(api, monkeypatch):
    monkeypatch.setattr(projects, "of_member", lambda *_: {}["a secret"])
    response = TestClient(api.app, str(api.base_url), raise_server_exceptions=False).get(
        "/projects", headers=api.headers
    )
    assert (response.status_code, response.json()["code"]) == (500, "server_error")
    assert "secret" not in response.text
