"""A chat model behind the OpenAI API, and what its server's faults mean."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import urlsplit

from dmsc_core.errors import DmscError, InputError
from dmsc_core.reader.prompts import Messages, Reply

R = TypeVar("R", bound=Reply)
KEY = "DMSC_READER_KEY"  # the environment variable. A key for OpenAI must not go to other hosts.
SECONDS, RETRIES = 600.0, 4  # the library waits longer each time, or as long as the server asks
MOST_REPLY_TOKENS = 4000
SMALL_CONTEXT = "has too small a context. Start it with one of 16,384 tokens or more."


class ReaderError(DmscError):
    """The chat model cannot be used until the user mends something."""


class BadReplyError(ReaderError):
    """One request failed in a way that a smaller one may not."""


@dataclass(frozen=True)
class ChatModel:
    """A server's address, a model's name there, and the most reviews that the model may read."""

    url: str
    name: str
    budget: int | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/[\w./-]*)?", self.url):
            raise InputError(
                "Give the chat model's address as https://HOST/v1 or http://localhost:11434/v1. "
                f"A key goes in the environment variable {KEY}, never in the address."
            )
        if not self.name.strip():
            raise InputError("Give the chat model's name, as its server lists it.")
        if self.budget is not None and self.budget < 1:
            raise InputError("Give the chat model a budget of one review or more.")

    def __str__(self) -> str:
        return f"{self.name} at {urlsplit(self.url).netloc}"

    @cached_property
    def _options(self) -> set[str]:
        """The optional parameters that the server has not refused, as reasoning models do."""
        return {"temperature", "max_tokens"}

    def _fault(self, error: Any, key: str) -> ReaderError:
        status = error.status_code
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        said = f"{status}: {said}".replace(key, "[key]")[:300]
        if status in (401, 403):  # its message may hold a part of the key
            return ReaderError(f"{self} refused the key. Set {KEY} to a valid one.")
        if status == 429:
            return ReaderError(f"{self} is over its rate limit or quota. Carry on later.")
        if status == 413 or re.search("context (size|length|window)", said, re.IGNORECASE):
            return BadReplyError(f"{self} {SMALL_CONTEXT}")
        if status in (400, 422):
            return BadReplyError(f"{self} refused the request ({said}). Try another model.")
        if status < 500:
            return ReaderError(f"{self} was not found ({said}). Check the address and the name.")
        return ReaderError(f"{self} keeps failing ({said}). Carry on when it works again.")

    def _send(self, **request: Any) -> Any:
        try:
            import openai
        except ImportError as error:
            raise ReaderError("A chat model needs the [reader] extra. Install it.") from error
        if not re.fullmatch("[!-~]+", key := os.environ.get(KEY, "").strip() or "no-key"):
            raise ReaderError(f"{KEY} holds a space or an unusual character. Set it again.")
        options: dict[str, Any] = {"temperature": 0, "max_tokens": MOST_REPLY_TOKENS}
        http = openai.DefaultHttpxClient(follow_redirects=False)  # only this host was agreed to
        try:
            with openai.OpenAI(
                base_url=self.url, api_key=key, max_retries=RETRIES, http_client=http
            ) as client:
                sent = request | {name: options[name] for name in self._options}
                return client.chat.completions.create(model=self.name, timeout=SECONDS, **sent)
        except openai.APIStatusError as error:
            if error.param not in self._options:
                raise self._fault(error, key) from None
            self._options.remove(str(error.param))
            return self._send(**request)
        except openai.APITimeoutError:
            raise ReaderError(f"{self} did not answer in time. Choose a faster model.") from None
        except openai.APIConnectionError:
            raise ReaderError(f"{self} cannot be reached. Check that it is running.") from None

    def complete(self, messages: Messages, form: type[R]) -> R:
        """Returns the model's reply, once it is known to be whole and of this form."""
        schema = {"name": form.__name__, "strict": True, "schema": form.model_json_schema()}
        try:
            completion = self._send(
                messages=messages, response_format={"type": "json_schema", "json_schema": schema}
            )
            # Ollama reports no overflow: it drops half of the prompt. A token has about 4 letters.
            seen = (completion.usage and completion.usage.prompt_tokens) or 0
            if 1000 <= seen < sum(len(message["content"]) for message in messages) / 7:
                raise BadReplyError(f"{self} {SMALL_CONTEXT}")
            if completion.choices[0].finish_reason == "length":
                raise BadReplyError(f"{self} never finished its reply, or {SMALL_CONTEXT}")
            text = completion.choices[0].message.content
            return form.model_validate_json(text[text.index("{") : text.rindex("}") + 1])
        except (AttributeError, IndexError, TypeError, ValueError):
            raise BadReplyError(
                f"{self} did not reply in the form that was asked for. Check the address, or "
                "choose a model with structured output."
            ) from None
