"""The Anthropic Messages API, under a budget of tokens."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import httpx2
from pydantic import BaseModel, NonNegativeInt, TypeAdapter

from forecalld.errors import ForecallError
from forecalld.fit.access import KEY_VARIABLE, URL_VARIABLE, Access
from forecalld.fit.caller import sendable
from forecalld.json_values import Json
from forecalld.lint.advice.advise import estimate_tokens
from forecalld.net import addresses, http
from forecalld.text import one_line
from redaction import redact

RETRIES = 3
ANSWER_SECONDS = 300
FAILURES_IN_A_ROW = 3
JSON_STARTS_TRIED = 20
# Thinking counts toward a request's limit, so a cut answer is asked for again with more room.
LIMIT_GROWTH = 4
MAX_LIMIT = 20_000
T = TypeVar("T")


class ModelFailed(ForecallError):
    """This request gave nothing usable. The next may."""


class ModelStopped(ForecallError):
    """No further request can succeed."""


class BudgetSpent(ModelStopped):
    pass


class _Usage(BaseModel):
    input_tokens: NonNegativeInt
    output_tokens: NonNegativeInt
    cache_read_input_tokens: NonNegativeInt | None = None
    cache_creation_input_tokens: NonNegativeInt | None = None


class _Message(BaseModel):
    content: list[dict[str, Any]]
    stop_reason: str | None = None
    usage: _Usage | None = None


class ToolUse(BaseModel):
    id: str
    name: str
    input: Any = None


@dataclass(frozen=True)
class Turn:
    blocks: list[Json]
    uses: list[ToolUse]
    stop_reason: str | None
    # None when the server does not count them.
    tokens: int | None

    @property
    def text(self) -> str:
        return "".join(str(b.get("text", "")) for b in self.blocks if b.get("type") == "text")

    @property
    def has_thought(self) -> bool:
        """Also true of an answer with nothing to show, as a server may leave the thinking out."""
        return not self.blocks or any("thinking" in str(block.get("type")) for block in self.blocks)


class Model:
    def __init__(self, access: Access, name: str, budget: int) -> None:
        try:
            import anthropic
        except ImportError:
            raise ForecallError(
                "using a model needs the Anthropic SDK, which is not installed",
                "install Forecall again with its extra: FORECALL_EXTRAS=eval packaging/install",
            ) from None
        self.name, self.budget, self.spent = name, budget, 0
        self.origin = addresses.origin(access.url)
        self._key = access.key
        self._failures = 0
        # The limit that this model's thinking has needed so far.
        self._thinking_limit = 0
        self._client = anthropic.Anthropic(
            api_key=access.key,
            base_url=access.url,
            max_retries=RETRIES,
            timeout=ANSWER_SECONDS,
            # The SDK's own client follows redirects, and takes the key along.
            http_client=http.sdk_client(access.url),
            default_headers={"User-Agent": http.USER_AGENT},
        )

    def send(
        self, system: str, messages: list[Json], tools: list[Json] | None = None, limit: int = 1024
    ) -> Turn:
        request = {"system": system, "messages": messages, **({"tools": tools} if tools else {})}
        limit = max(limit, self._thinking_limit)
        turn = self._send_once(request, limit)
        while turn.stop_reason == "max_tokens" and turn.has_thought and limit < MAX_LIMIT:
            self._thinking_limit = limit = min(limit * LIMIT_GROWTH, MAX_LIMIT)
            cut, turn = turn, self._send_once(request, limit)
            turn = replace(turn, tokens=turn.tokens and turn.tokens + (cut.tokens or 0))
        return turn

    def _send_once(self, request: Json, limit: int) -> Turn:
        expected = estimate_tokens(json.dumps(request, ensure_ascii=False))
        if self.spent + expected >= self.budget:
            raise BudgetSpent(f"the cap of {self.budget:,} tokens is reached", "raise --max-tokens")
        try:
            turn = _read_turn(self._post(request, min(limit, self.budget - self.spent - expected)))
        except ModelFailed as failure:
            self._failures += 1
            if self._failures >= FAILURES_IN_A_ROW:
                raise ModelStopped(
                    f"{failure}, for {self._failures} requests in a row", failure.hint
                ) from None
            raise
        self._failures = 0
        self.spent += turn.tokens or expected + estimate_tokens(str(turn.blocks))
        return turn

    def ask(self, system: str, material: object, form: TypeAdapter[T], limit: int = 1024) -> T:
        """The JSON in the answer. An answer of the wrong form is asked for once more."""
        prompt = json.dumps(material, ensure_ascii=False, indent=1)
        for reminder in ("", "\n\nAnswer with nothing but JSON of the form described."):
            turn = self.send(system, [{"role": "user", "content": prompt + reminder}], limit=limit)
            if turn.stop_reason == "refusal":
                raise ModelFailed("the model refused", "try another --model")
            if (found := find_json(turn.text, form)) is not None:
                return found
            if turn.stop_reason == "max_tokens":
                limit = min(limit * LIMIT_GROWTH, MAX_LIMIT)
        if turn.stop_reason == "max_tokens":
            raise ModelFailed("the model's answer was cut off at its limit", "try another --model")
        raise ModelFailed("the model's answer is not the JSON asked for", "try another --model")

    def _post(self, request: Json, limit: int) -> bytes:
        import anthropic

        create = self._client.messages.with_raw_response.create
        try:
            answer = create(model=self.name, max_tokens=limit, **sendable(request))
            return bytes(answer.http_response.read())
        except anthropic.APIStatusError as error:
            raise self._refusal(error.status_code, error.body) from None
        except (anthropic.APIError, httpx2.HTTPError) as error:
            raise ModelStopped(
                f"cannot reach the model at {self.origin} ({type(error).__name__})",
                f"check the network and {URL_VARIABLE}",
            ) from None

    def _refusal(self, status: int, body: object) -> ForecallError:
        error = body.get("error") if isinstance(body, dict) else None
        said = str(error.get("message", "")) if isinstance(error, dict) else ""
        said = one_line(redact(said[:2000], secrets=[self._key]), 200)
        message = f"the model's API answered HTTP {status}" + (f" ({said})" if said else "")
        if status in (401, 402, 403):
            return ModelStopped(message, f"check {KEY_VARIABLE} and its account")
        if status == 404 or status < 400:
            return ModelStopped(message, f"check --model and {URL_VARIABLE}")
        if status == 400:
            return ModelFailed(message, "`forecall lint --advice` shows what an API may refuse")
        return ModelFailed(message, "try again later, or with another --model")


def find_json(text: str, form: TypeAdapter[T]) -> T | None:
    """The first value of that form in the text, which models like to wrap in prose and fences."""
    position = 0
    for _ in range(JSON_STARTS_TRIED):
        if not (start := re.compile(r"[{\[]").search(text, position)):
            break
        position = start.end()
        try:
            value, position = json.JSONDecoder().raw_decode(text, start.start())
            return form.validate_python(sendable(value))
        except (ValueError, RecursionError):
            continue
    return None


def _read_turn(body: bytes) -> Turn:
    try:
        message = _Message.model_validate_json(body)
        blocks = [block for block in message.content if block.get("text") != ""]
        uses = [ToolUse.model_validate(b) for b in blocks if b.get("type") == "tool_use"]
    except ValueError:
        raise ModelFailed(
            "the model's API sent a malformed answer", f"check {URL_VARIABLE}"
        ) from None
    tokens = sum(filter(None, message.usage.model_dump().values())) if message.usage else None
    return Turn(blocks, uses, message.stop_reason, tokens or None)
