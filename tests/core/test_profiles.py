import traceback

import pytest

from benchside.core.errors import InputError
from benchside.core.model_names import ModelName, bare_id, public_id
from benchside.core.settings import get_settings

BOX = "BENCHSIDE_PROFILES__BOX__"
VALID = f"{BOX}MODEL=openai:qwen3-vl:8b\n{BOX}BASE_URL=http://me:secret-word@127.0.0.1:9/token/v1\n"


@pytest.fixture
def write_env(home, tmp_path):
    def write(text):
        (tmp_path / ".env").write_text(text)
        get_settings.cache_clear()

    yield write
    write(VALID)  # The home is closed with whatever settings are left.


def test_a_profile_is_read_from_the_env_file_and_the_environment_together(write_env, monkeypatch):
    monkeypatch.setenv(f"{BOX}API_KEY", "0123456789")
    write_env(f"{VALID}{BOX}MAX_IMAGES=8\n{BOX}THINKING=\n")
    model = ModelName.parse("Profile: Box")
    assert (model.provider, model.id, model.hosted, model.sees_video) == ("openai", "qwen3-vl:8b", True, True)
    assert (model.profile.max_images, model.profile.api_key.get_secret_value()) == (8, "0123456789")
    assert ModelName.parse(str(model)) == model
    assert (bare_id("profile:box"), model.destination) == (
        "qwen3-vl:8b (box)",
        "qwen3-vl:8b (box) at 127.0.0.1:9",
    )
    assert "secret-word" not in repr(get_settings())


def test_a_published_name_has_no_path(write_env):
    write_env(VALID.replace("qwen3-vl:8b", "/home/me/smol.gguf"))
    assert public_id(bare_id("profile:box")) == "smol.gguf (box)"


def test_a_removed_profile_still_has_a_name_and_counts_as_hosted(home):
    for name, label in [("profile:box:m", "m (box)"), ("profile:box", "profile:box")]:
        model = ModelName.parse(name)
        assert (str(model), model.label, model.hosted) == (name, label, True)
        with pytest.raises(InputError, match=f"no profile called “box”.*{BOX}MODEL"):
            model.require_defined()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{BOX}API_KEY=secret-word", f"{BOX}MODEL: It is not set"),
        (f"{BOX}MODEL=qwen", f"{BOX}MODEL: Write gemini:ID"),
        (f"{BOX}MODEL=custom:mine", f"{BOX}MODEL: Write gemini:ID"),
        (f"{BOX}MODEL=openai:m\n{BOX}API_KEY=secret-word", "BOX: Add its BASE_URL"),
        (f"{BOX}MODEL=gemini:m\n{BOX}API_KEY=secret-word", "BOX: Gemini has its own variables"),
        (f"{VALID}{BOX}KEY=secret-word", f"{BOX}KEY: A profile has no such setting"),
        (VALID.replace("http://", ""), f"{BOX}BASE_URL: Write the address in full"),
        (VALID.replace(":9/", ":port/"), f"{BOX}BASE_URL: Write the address in full"),
        (f"{VALID}{BOX}MAX_IMAGES=-1", f"{BOX}MAX_IMAGES: .* greater than or equal to 0"),
        (f"{VALID}{BOX}THINKING=hard", f"{BOX}THINKING: .*'low'"),
        (f"{VALID}{BOX}VIDEO=true", f"{BOX}VIDEO: .*'video_url'"),
        (f"{VALID}{BOX}VIDEO=video_url\n{BOX}MAX_IMAGES=0", "leave out VIDEO"),
        (VALID.replace("BOX", "A-B"), "name has only letters"),
        ("BENCHSIDE_PROFILES__BOX_MODEL=openai:m", "BENCHSIDE_PROFILES__"),
        ("BENCHSIDE_PROFILES=box", "one variable for each setting"),
    ],
)
def test_a_mistake_names_its_variable_and_repeats_no_secret(write_env, text, message):
    write_env(text)
    with pytest.raises(InputError, match=message) as caught:
        get_settings()
    assert "secret-word" not in "".join(traceback.format_exception(caught.value))
