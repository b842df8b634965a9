"""A link is built only when its branch of a page is rendered, so these tests read the templates instead."""

import ast
import re
from itertools import chain
from pathlib import Path

from fastapi.routing import iter_route_contexts
from jinja2 import Environment, nodes

from benchside import web
from benchside.core.paths import bundled
from benchside.web.app import ROUTE_MODULES, create_app
from benchside.web.urls import url_for

FOLDER = bundled("templates")
TEMPLATES = {str(path.relative_to(FOLDER)): path.read_text("utf-8") for path in FOLDER.rglob("*.html")}
ALL_ROUTES = [route for route in iter_route_contexts(create_app().routes) if route.path != "/static"]
ROUTES = {route.name: route for route in ALL_ROUTES}


def query_fields(dependant):
    return chain(dependant.query_params, *map(query_fields, dependant.dependencies))


def query_names(route):
    """A form posts to its page's own address, so a page also takes the query of the other routes there."""
    for field in chain(*(query_fields(each.dependant) for each in ALL_ROUTES if each.path == route.path)):
        yield from getattr(field.field_info.annotation, "model_fields", [field.alias])


def fits(name, given):
    if name == "static":
        return given == {"path"}
    if name == "api_reference":
        return not given
    route = ROUTES.get(name)
    return route and {*route.param_convertors} <= given <= {*route.param_convertors, *query_names(route)}


def template_calls():
    """The leaderboard's `link` is `url_for` with the project and the filters filled in."""
    implied = {"url_for": set(), "link": {"project_id"}}
    for template, text in TEMPLATES.items():
        for call in Environment().parse(text).find_all(nodes.Call):
            if isinstance(call.node, nodes.Name) and call.node.name in implied:
                [route] = call.args
                given = {arg.key for arg in call.kwargs if arg.value != nodes.Const(None)}
                for each in (route.expr1, route.expr2) if isinstance(route, nodes.CondExpr) else [route]:
                    yield template, each.value, given | implied[call.node.name]


def python_calls():
    for path in Path(web.__file__).parent.rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            match call:
                case ast.Call(ast.Name("url_for"), [ast.Constant(name)], keywords):
                    yield path.name, name, {each.arg for each in keywords}


def found(pattern):
    return [(name, match) for name, text in TEMPLATES.items() for match in re.findall(pattern, text)]


def test_no_two_routes_share_a_name():
    assert len(ROUTES) == len(ALL_ROUTES)


def test_every_url_for_names_a_route_with_its_parameters():
    calls = [*template_calls(), *python_calls()]
    assert len(calls) > 200
    assert [(file, name, given) for file, name, given in calls if not fits(name, given)] == []


def test_every_link_names_a_route_of_the_method_that_it_uses():
    links = found(r"""(?:href|hx-(get|post|put|delete))="{{ url_for\('(?!static|api_reference)(\w+)'""")
    assert len(links) > 100
    assert [name for _, (verb, name) in links if (verb or "get").upper() not in ROUTES[name].methods] == []


def test_every_static_file_that_a_template_names_exists():
    paths = {path for _, path in found(r"url_for\('static', path='([^']+)'\)")}
    assert paths
    assert [path for path in paths if not (bundled("static") / path).is_file()] == []


def test_no_template_spells_a_path():
    assert found(r"""["']/\w.*|="/".*|="{{[^}]*}}/.*""") == []


def test_parameters_are_escaped_and_the_extra_ones_become_the_query():
    assert url_for("write_goal", recording_id="r", name="é #1?") == "/recordings/r/goals/%C3%A9%20%231%3F"
    responses = url_for("item_responses", item_id="i", revision="a&b", run=["x", "y"], strict=None)
    assert responses == "/items/i/responses?revision=a%26b&run=x&run=y"


def test_each_folder_of_templates_has_its_module_of_routes():
    folders = {path.name for path in FOLDER.iterdir() if path.is_dir()} - {"api"}
    assert folders == {module.__name__.rpartition(".")[2] for module in ROUTE_MODULES}
