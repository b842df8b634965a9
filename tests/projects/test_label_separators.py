import pytest

from benchside.db.tables import Label
from tests.support.world import rows


@pytest.mark.parametrize("name", ["hot, cold", "hot;cold", "hot|cold", "hot｜cold"])
def test_a_name_that_files_would_read_as_two_labels_is_refused(owner, world, name):
    before = len(rows(Label))
    response = owner.post(f"/projects/{world.project.id}/labels", data={"name": name, "definition": ""})
    assert response.status_code == 422
    assert "in files they separate labels" in response.text
    assert len(rows(Label)) == before
