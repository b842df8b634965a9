"""A loopback server that speaks OpenAI's chat protocol."""

import base64

from tests.standins.model_server import ModelServer, Received, Response, subschemas


class ChatRequest(Received):
    @property
    def parts(self):
        """The parts of the last message."""
        content = self.body["messages"][-1]["content"]
        return [{"type": "text", "text": content}] if isinstance(content, str) else content

    @property
    def text(self):
        return "\n".join(part["text"] for part in self.parts if part["type"] == "text")

    @property
    def schema(self):
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")

    @property
    def images(self):
        urls = (part["image_url"]["url"] for part in self.parts if part["type"] == "image_url")
        return [base64.b64decode(url.removeprefix("data:image/jpeg;base64,")) for url in urls]


class OpenAIStandIn(ModelServer):
    """Like a local server, it takes any key."""

    request_type = ChatRequest

    @property
    def url(self):
        return f"{self.origin}/v1"

    @property
    def environment(self):
        """The variables that point Benchside here."""
        return {"OPENAI_BASE_URL": self.url}

    def fail_next(self, status, message="Something went wrong.", headers=None, **fields):
        """`fields` are the error's `type`, `code` and `param`."""
        self.send_next(error(status, message, **fields).body, status, headers)

    def answer(self, request):
        if request.path != "/v1/chat/completions":
            return error(404, f"Nothing is at {request.path}.")
        if not all(map(_is_strict, subschemas(request.schema or {}))):
            return error(400, "Invalid schema for response_format.", param="response_format")
        return self._call_model(request, lambda text: completion(text, model=request.body["model"]))


def _is_strict(schema):
    if {"default", "oneOf", "allOf", "prefixItems"} & set(schema) or ("$ref" in schema and len(schema) > 1):
        return False
    closed = schema.get("additionalProperties") is False and schema["required"] == list(schema["properties"])
    return closed or schema.get("type") != "object"


def completion(text, finish_reason="stop", model="model", **message):
    """The body of a reply."""
    message = {"role": "assistant", "content": text, **message}
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": f"{model}-001",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18},
    }


def error(status, message, **fields):
    return Response({"error": {"message": message, "type": "invalid_request_error", **fields}}, status)
