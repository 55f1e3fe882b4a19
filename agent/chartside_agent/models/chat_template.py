"""SmolLM2's chat template, to the token as transformers applies it in training."""

from collections.abc import Sequence
from pathlib import Path

from tokenizers import Tokenizer, pre_tokenizers

from chartside_agent.errors import BadInput
from chartside_agent.models.interface import Message
from chartside_agent.models.plain_text import plain_text

START = "<|im_start|>"
END = "<|im_end|>"
_DEFAULT_SYSTEM = Message("system", "You are a helpful AI assistant named SmolLM, trained by Hugging Face")


class ChatTemplate:
    def __init__(self, tokenizer_file: Path) -> None:
        try:
            self._tokenizer = Tokenizer.from_file(str(tokenizer_file))
        except Exception as error:  # tokenizers raises nothing narrower
            raise BadInput(f"{tokenizer_file} is damaged. Copy or download it again.") from error
        # transformers drops the file's step that splits at digits, which changes the spaces before one.
        self._tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        # `plain_text` breaks up the usual special tokens. This covers those of any other spelling.
        self._tokenizer.encode_special_tokens = True

    def prompt(self, messages: Sequence[Message]) -> list[str]:
        """The tokens of a conversation, up to where the assistant starts to write."""
        if messages[0].role != "system":
            messages = [_DEFAULT_SYSTEM, *messages]
        tokens = []
        for message in messages:
            tokens += [START, *self._tokens(f"{message.role}\n{message.content}"), END, *self._tokens("\n")]
        return [*tokens, START, *self._tokens("assistant\n")]

    def text(self, token_ids: Sequence[int]) -> str:
        return str(self._tokenizer.decode(list(token_ids)))

    def vocabulary(self) -> list[str]:
        ids: dict[str, int] = self._tokenizer.get_vocab()
        return sorted(ids, key=ids.__getitem__)

    def _tokens(self, text: str) -> list[str]:
        return list(self._tokenizer.encode(plain_text(text), add_special_tokens=False).tokens)
