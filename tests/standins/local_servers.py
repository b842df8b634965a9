"""Stand-ins for the servers that people run themselves. A word is a token."""

from tests.standins.model_server import Response
from tests.standins.openai import OpenAIStandIn, completion

PICTURE_TOKENS = 66  # as SmolVLM2 counts one tile


def _parts(request):
    for message in request.body["messages"]:
        content = message["content"]
        yield from [{"type": "text", "text": content}] if isinstance(content, str) else content


def _tokens(part, picture_tokens=PICTURE_TOKENS):
    return len(part["text"].split()) if part["type"] == "text" else picture_tokens


def _capped(request, text, prompt_tokens, **fields):
    words, cap = text.split(" "), request.body.get("max_tokens")
    body = completion(" ".join(words[:cap]), "length" if cap and len(words) > cap else "stop")
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": len(words[:cap])}
    return body | {"usage": usage} | fields


class LlamaCppStandIn(OpenAIStandIn):
    """Its statuses and wording are those of llama.cpp's build 9222. It ignores the model's name."""

    key, context, has_projector, is_loading = None, 4096, True, False

    def answer(self, request):
        kinds = {part["type"] for part in _parts(request)}
        tokens = sum(map(_tokens, _parts(request)))
        if self.is_loading:
            return _error(503, "Loading model", "unavailable_error")
        if request.path not in ("/v1/chat/completions", "/chat/completions"):
            return _error(404, "File Not Found", "not_found_error")
        if self.key and request.headers["Authorization"] != f"Bearer {self.key}":
            return _error(401, "Invalid API Key", "authentication_error")
        if kinds - {"text", "image_url"}:
            return _error(400, "unsupported content[].type", "invalid_request_error")
        if "image_url" in kinds and not self.has_projector:
            hint = "hint: if this is unexpected, you may need to provide the mmproj"
            return _error(500, f"image input is not supported - {hint}", "server_error")
        if tokens >= self.context:
            said = f"request ({tokens} tokens) exceeds the available context size ({self.context} tokens)"
            return _error(400, f"{said}, try increasing it", "exceed_context_size_error")
        return self._call_model(request, lambda text: _capped(request, text, tokens, model="smol.gguf"))


def _error(status, message, kind):
    return Response({"error": {"code": status, "message": message, "type": kind}}, status)


class OllamaStandIn(OpenAIStandIn):
    """Written from reports of Ollama's source, not from a running server.

    It drops parts from the front until the rest fit, taking a picture for 768 tokens. It then reports what
    the rest really had, and cuts a last part that is too long by itself.
    """

    context, picture_tokens, fingerprint = 4096, 256, "fp_ollama"

    def answer(self, request):
        parts = list(_parts(request))
        while len(parts) > 1 and sum(_tokens(part, 768) for part in parts) > self.context:
            del parts[0]
        tokens = min(sum(_tokens(part, self.picture_tokens) for part in parts), self.context)
        return self._call_model(
            request, lambda text: _capped(request, text, tokens, system_fingerprint=self.fingerprint)
        )
