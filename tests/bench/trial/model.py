"""The model under trial, behind an endpoint that speaks Anthropic's Messages API."""

import hashlib
import json
import os

import anthropic

SYSTEM = "You are an assistant. Do what the user asks by calling one of your tools."
MAX_TOKENS = 200


class Model:
    """The temperature is 0, so a request that was answered before is not sent again."""

    def __init__(self, url, name, answers_file=None):
        self._client = anthropic.Anthropic(
            base_url=url, api_key=os.getenv("ANTHROPIC_API_KEY", "none")
        )
        self._name, self._file = name, answers_file
        is_kept = answers_file and answers_file.exists()
        self._answers = json.loads(answers_file.read_text()) if is_kept else {}

    def first_call(self, shown, prompt):
        """The first call that the model makes, if any, and the tokens that it was sent."""
        request = {
            "model": self._name,
            "max_tokens": MAX_TOKENS,
            "system": f"{SYSTEM}\n\n{shown.brief}".strip(),
            "tools": shown.tools,
            "messages": [{"role": "user", "content": prompt}],
            "extra_body": {"temperature": 0},
        }
        key = hashlib.sha256(json.dumps(request).encode()).hexdigest()
        if key not in self._answers:
            self._answers[key] = self._ask(request)
            if self._file:
                self._file.write_text(json.dumps(self._answers))
        return self._answers[key]

    def _ask(self, request):
        message = self._client.messages.create(**request)
        usage = message.usage
        cached = (usage.cache_read_input_tokens or 0) + (usage.cache_creation_input_tokens or 0)
        calls = ((block.name, block.input) for block in message.content if block.type == "tool_use")
        return next(calls, None), usage.input_tokens + cached
