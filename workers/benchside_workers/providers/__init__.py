"""The language and vision models, behind one small interface."""

from benchside.core.model_names import ModelName
from benchside.core.settings import get_settings
from benchside_workers.engine.progress import Progress
from benchside_workers.providers.base import Provider
from benchside_workers.providers.profiled import ProfiledProvider


def open_provider(model: ModelName, progress: Progress) -> Provider:
    model.require_defined()
    provider = _open(model, progress)
    return ProfiledProvider(provider, model.profile) if model.profile else provider


def _open(model: ModelName, progress: Progress) -> Provider:
    """Each SDK takes a second or more to import, so only the one in use is loaded."""
    if model.provider == "gemini":
        from benchside_workers.providers.gemini.model import GeminiProvider

        return GeminiProvider(model.id, get_settings())
    if model.provider == "openai":
        from benchside_workers.providers.openai_compatible import OpenAIProvider

        return OpenAIProvider(model.id, get_settings(), model.profile_name)
    if model.provider == "custom":
        from benchside_workers.providers.custom import CustomProvider

        return CustomProvider(model.id, get_settings())
    from benchside_workers.providers.builtin import load_builtin

    return load_builtin(model.id, progress)
