from tests.support.world import colleague


def test_a_project_is_made_listed_and_read(api, world):
    made = api.post("/projects", json={"name": " Titration "})
    assert (made.status_code, made.json()["name"], made.json()["role"]) == (201, "Titration", "owner")
    assert made.json()["labels"]
    assert api.get(f"/projects/{made.json()['id']}").json() == made.json()
    assert [each["name"] for each in api.get("/projects").json()["items"]][-1] == "Titration"


def test_only_the_servers_owner_makes_a_project(api_of, world):
    other_owner = api_of(colleague("Ann", world.project, "owner"))
    assert other_owner.post("/projects", json={"name": "Mine"}).status_code == 403


def test_following_the_pages_gives_each_entry_once(api):
    for name in "abcd":
        api.post("/projects", json={"name": name}).raise_for_status()
    whole, offset, seen = api.get("/projects").json(), 0, []
    while offset is not None:
        page = api.get("/projects", params={"limit": 2, "offset": offset}).json()
        assert page["total"] == len(whole["items"]) > 4
        seen, offset = seen + page["items"], page["next_offset"]
    assert seen == whole["items"]
    assert api.get("/projects?limit=1001").json()["message"].startswith("limit: ")
