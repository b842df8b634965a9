import pytest

from benchside.core.model_names import public_id


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("Qwen/Qwen3-VL-8B", "Qwen/Qwen3-VL-8B"),
        ("llava:13b (box)", "llava:13b (box)"),
        ("/srv/lab/tuned/", "tuned"),
        ("~/lab/tuned", "tuned"),
        ("C:\\Users\\lab\\tuned", "tuned"),
        ("hf//srv/lab/tuned", "tuned"),
        ("hf/../lab/tuned", "tuned"),
        ("pretrained=/srv/lab/tuned", "tuned"),
        ("s3://lab/tuned", "tuned"),
        ("tuned at http://gpu.example:8000/v1?key=abc", "tuned at (server)"),
    ],
)
def test_a_public_name_holds_no_path_or_address(name, shown):
    assert public_id(name) == shown
