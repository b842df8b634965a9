import re

import pytest
from fastapi.openapi.models import OpenAPI

from benchside.api.reference import SECTIONS


@pytest.fixture
def document(api_of):
    return api_of().get("/openapi.json").json()


def operations(document):
    return [each for methods in document["paths"].values() for each in methods.values()]


def test_the_document_holds_only_the_api_with_its_token_and_its_error(document):
    OpenAPI.model_validate(document)
    assert [path for path in document["paths"] if not path.startswith("/api/v1/")] == []
    assert document["components"]["securitySchemes"]["token"]["scheme"] == "bearer"
    assert len({each["operationId"] for each in operations(document)}) == len(operations(document))
    for each in operations(document):
        assert each["security"] == [{"token": []}]
        assert [status for status in each["responses"] if not status.startswith("2")] == ["default"]
        assert "schemas/Error" in str(each["responses"]["default"])
        assert each["tags"][0] in SECTIONS


def test_every_route_parameter_and_field_is_described(document):
    schemas = document["components"]["schemas"]
    parts = {each["operationId"]: each for each in operations(document)}
    for name, each in list(parts.items()):
        parts |= {f"{name} {p['name']}": p for p in each.get("parameters", []) if p["in"] != "path"}
    for name, schema in schemas.items():
        parts |= {f"{name}.{field}": each for field, each in schema.get("properties", {}).items()}
    assert [name for name, each in parts.items() if not each.get("description")] == []
    assert [name for name in schemas if "__" in name] == [], "Two schemas have one name."


def test_the_page_shows_every_route_and_links_only_to_what_is_here(api_of, document):
    page = api_of().get("/docs")
    ids = re.findall(r' id="(.*?)"', page.text)
    assert len(ids) == len(set(ids))
    assert {each["operationId"] for each in operations(document)} <= set(ids)
    assert set(re.findall(r'href="#(.*?)"', page.text)) <= set(ids)
    assert re.findall(r'(?:href|src)="(?!/\w|#|/")', page.text) == []
    assert page.headers["Content-Security-Policy"].startswith("default-src 'self';")
