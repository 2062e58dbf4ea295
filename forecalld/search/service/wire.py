"""The Tool Search API's names. Every guess is here, and is listed in docs/search.md."""

from typing import Any

from forecalld.json_values import Json

# From the service's published README.
DEFAULT_SERVER = "https://api.toolsearch.dev"
SERVER_VARIABLE = "TOOL_SEARCH_SERVER_URL"
TOKEN_VARIABLE = "TOOL_SEARCH_AUTH_TOKEN"
PORT_VARIABLE = "MCP_CALLBACK_PORT"
DEFAULT_PORT = 4318
SEARCH_PATH = "/api/search"
OUTCOME_PATH = "/api/outcome"
EXCHANGE_PATH = "/api/auth/mcp/exchange"
CLIENT_HEADER = "x-tool-search-client"
IDEMPOTENCY_HEADER = "Idempotency-Key"
REFUSALS = ("authentication_required", "insufficient_credits", "spending_cap_exceeded")

# Guessed.
CLIENT_NAME = "forecall"
CONNECT_PATH = "/connect"
CALLBACK_PATH = "/callback"
CALLBACK_STATE, CALLBACK_CODE, CALLBACK_ERROR = "state", "code", "error"
# The first is the one written to session.json.
TOKEN_KEYS = (
    "access_token",
    "token",
    "bearer",
    "bearer_token",
    "auth_token",
    "session_token",
    "accessToken",
    "bearerToken",
    "authToken",
    "sessionToken",
)
ACCOUNT_KEY = "account"
SESSION_SERVER_KEY = "server"
_ENVELOPES = ("session", "data")
_ERROR_KEYS = ("error", "code", "error_code", "type", "status", "detail", "message")


def search_body(task: str, runtime: object) -> Json:
    return {"task": task} if runtime is None else {"task": task, "runtime": runtime}


def connect_query(state: str, challenge: str, callback_url: str) -> dict[str, str]:
    """The verifier stays out: a browser's address is no secret, and PKCE rests on that one."""
    return {
        "state": state,
        "code_challenge": challenge,
        "code_challenge_method": "S256",
        "callback_url": callback_url,
    }


def token_in(document: Any) -> str:
    """The bearer in the exchange's answer or in session.json, or ""."""
    found = (holder.get(key) for holder in _holders(document, _ENVELOPES) for key in TOKEN_KEYS)
    return next((value for value in found if value and isinstance(value, str)), "")


def refusal_in(document: Any) -> str:
    """Which of REFUSALS an answer is, or ""."""
    found = (holder.get(key) for holder in _holders(document, _ERROR_KEYS) for key in _ERROR_KEYS)
    return next((value for value in found if value in REFUSALS), "")


def _holders(document: Any, inner: tuple[str, ...]) -> list[Json]:
    if not isinstance(document, dict):
        return []
    return [document, *(document[key] for key in inner if isinstance(document.get(key), dict))]
