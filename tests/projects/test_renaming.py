from benchside.db.tables import Project
from tests.support.world import rows


def test_a_project_takes_any_name_but_anothers(owner, world):
    owner.post("/projects", data={"name": "Other"})
    address = f"/projects/{world.project.id}/name"
    assert "already a project called" in owner.put(address, data={"name": " Other "}).text
    for _ in range(2):
        assert owner.put(address, data={"name": "Titrations"}).is_success
    assert rows(Project, Project.id == world.project.id)[0].name == "Titrations"
