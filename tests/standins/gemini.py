"""A loopback server that speaks for Gemini's Developer API, for Vertex and for Google's token service."""

import json
import re
from functools import cache
from urllib.parse import parse_qs

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from google.auth import jwt

from tests.standins.gemini_store import RefusalError, Store, inline
from tests.standins.model_server import ModelServer, Received, Response, subschemas

API_KEY = "stand-in-gemini-key"
PROJECT = "stand-in-project"
TOKEN = "stand-in-token"

_GENERATE = re.compile(r"(?:/v1beta|/v1beta1/.*/publishers/google)/models/([^/]+):generateContent")
_VERTEX = re.compile(rf"/v1beta1/projects/{PROJECT}/locations/[\w-]+/.*|(?:/upload)?/storage/.*")
_SCHEMA_WORDS = {
    *("$defs", "$ref", "type", "format", "title", "description", "enum", "items", "prefixItems", "minItems"),
    *("maxItems", "minimum", "maximum", "anyOf", "oneOf", "properties", "additionalProperties", "required"),
}


class GeminiRequest(Received):
    @property
    def text(self):
        """The words of the last turn."""
        return "\n".join(part["text"] for part in self.body["contents"][-1]["parts"] if "text" in part)

    @property
    def schema(self):
        return self.body.get("generationConfig", {}).get("responseJsonSchema")

    @property
    def videos(self):
        return inline(self.body, "video/mp4")

    @property
    def images(self):
        return inline(self.body, "image/jpeg")


class GeminiStandIn(ModelServer):
    request_type = GeminiRequest

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.account_disabled = False
        self.sign_ins = []
        self.store = Store()

    @property
    def url(self):
        return self.origin

    @property
    def environment(self):
        """The variables that point Benchside here with an API key."""
        return {"GOOGLE_API_KEY": API_KEY, "GOOGLE_GEMINI_BASE_URL": self.url}

    def write_key_file(self, path):
        """A service account's key whose tokens come from this server."""
        pem = _private_key().private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        account = {
            "type": "service_account",
            "project_id": PROJECT,
            "private_key": pem.decode(),
            "client_email": "stand-in@example.invalid",
            "token_uri": f"{self.url}/token",
        }
        path.write_text(json.dumps(account))
        return path

    def fail_next(self, code, message="Something went wrong.", status="UNKNOWN", details=(), headers=None):
        self.send_next(_error(code, status, message, details).body, code, headers)

    def answer(self, request):
        if request.path == "/token":
            return self._sign_in(request)
        if vertex := bool(_VERTEX.fullmatch(request.path)):
            if request.headers["Authorization"] != f"Bearer {TOKEN}":
                return _error(401, "UNAUTHENTICATED", "The request has no valid credentials.")
        elif request.headers["x-goog-api-key"] != API_KEY and not request.path.startswith("/receiving/"):
            return _error(400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key.")
        try:
            if route := _GENERATE.fullmatch(request.path):
                _check_schema(request.schema)
                self.store.check(request, route[1], vertex)
                return self._call_model(request, lambda text: generated(text, model=route[1]))
            return self.store.answer(request, self.url, vertex)
        except RefusalError as refusal:
            return _error(*refusal.args)

    def _sign_in(self, request):
        if self.account_disabled:
            return Response({"error": "invalid_grant", "error_description": "The account is disabled."}, 400)
        public_key = _private_key().public_key()
        pem = public_key.public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.PKCS1)
        self.sign_ins.append(jwt.decode(parse_qs(request.data.decode())["assertion"][0], certs=pem))
        return Response({"access_token": TOKEN, "expires_in": 3600, "token_type": "Bearer"})


def generated(text, finish_reason="STOP", model="gemini"):
    """The body of a reply."""
    return {
        "candidates": [
            {"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": finish_reason}
        ],
        "usageMetadata": {"promptTokenCount": 11, "candidatesTokenCount": 2, "thoughtsTokenCount": 5},
        "modelVersion": f"{model}-001",
    }


def _check_schema(schema):
    for part in subschemas(schema or {}):
        if set(part) - _SCHEMA_WORDS or ("$ref" in part and len(part) > 1):
            raise RefusalError(400, "INVALID_ARGUMENT", f"The schema cannot hold {sorted(part)}.")


def _error(code, status, message, details=()):
    return Response({"error": {"code": code, "status": status, "message": message, "details": details}}, code)


@cache
def _private_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)
