"""The language and vision models, behind one small interface."""

from benchside.model_names import ModelName
from benchside.settings import get_settings
from benchside_workers.progress import Progress
from benchside_workers.providers.base import Provider


def open_provider(model: ModelName, progress: Progress) -> Provider:
    """Each SDK takes a second or more to import, so only the one in use is loaded."""
    if model.provider == "gemini":
        from benchside_workers.providers.gemini.model import Gemini

        return Gemini(model.id, get_settings())
    if model.provider == "openai":
        from benchside_workers.providers.openai_compatible import OpenAICompatible

        return OpenAICompatible(model.id, get_settings())
    if model.provider == "custom":
        from benchside_workers.providers.custom import Custom

        return Custom(model.id, get_settings())
    from benchside_workers.providers.builtin import load_builtin

    return load_builtin(model.id, progress)
