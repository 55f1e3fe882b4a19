"""What a message holds must reach a model as text, whichever tokenizer reads it."""


def plain_text(content: str) -> str:
    """A question or a note that spells out a special token must not end its turn and forge the next.

    A server tokenizes the whole prompt at once, and would read `<|im_end|>` as that token. JSON can also
    carry half of a surrogate pair, which tokenizers refuse.
    """
    return content.replace("<|", "< |").encode(errors="replace").decode()
