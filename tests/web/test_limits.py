from benchside.web.access import _database
from benchside.web.app import MAX_REQUEST_BYTES
from benchside.web.concurrency import _save_slot, connection_slot
from tests.web.test_access import ROUTES


def entered(dependant):
    """The dependencies, in the order in which FastAPI enters them."""
    for each in dependant.dependencies:
        yield from entered(each)
        yield each.call


def test_every_save_takes_its_slots_in_one_order_before_the_session_opens():
    orders = {route.name: list(entered(route.dependant)) for route in ROUTES if route.path != "/static"}
    saves = {name: order[:3] for name, order in orders.items() if _save_slot in order}
    names = ["save_studio_edit", "save_timeline_edit", "save_item_edit", "save_practice_edit"]
    assert saves == {name: [_save_slot, connection_slot, _database] for name in names}


def test_only_the_routes_that_take_files_accept_a_large_body(owner, world):
    url, large = f"/projects/{world.project.id}", b" " * (2 * MAX_REQUEST_BYTES)
    for path in ("import/preview", "import", "results"):
        assert owner.post(f"{url}/{path}", files={"files": ("a.json", large)}).status_code in (200, 422), path
    [file] = owner.post(
        f"{url}/uploads", json={"files": [{"name": "a.wav", "size": len(large), "modified": 1}]}
    ).json()
    assert owner.put(f"{url}/uploads/{file['id']}?offset=0", content=large).status_code == 204
    assert owner.post(f"{url}/uploads", content=large).status_code == 413
