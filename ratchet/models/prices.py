"""What usage costs, and the most that a request can cost."""

import genai_prices

from ratchet.models.messages import Image, Request, Usage
from ratchet.models.role import Role

_IMAGE_TOKENS = 5000
_FRAMING_TOKENS = 1000  # what providers add around tools and messages


def cost(role: Role, usage: Usage) -> float | None:
    """US dollars, or None if the price is unknown."""
    if price := role.price:
        read = price.input if price.cache_read is None else price.cache_read
        write = price.input if price.cache_write is None else price.cache_write
        return (
            usage.input_tokens * price.input
            + usage.output_tokens * price.output
            + usage.cache_read_tokens * read
            + usage.cache_write_tokens * write
        ) / 1e6
    if role.is_offline:
        return 0.0
    inclusive = genai_prices.Usage(**usage.model_dump() | {"input_tokens": usage.all_input})
    try:
        return float(genai_prices.calc_price(inclusive, role.model).total_price)
    except LookupError:
        return None


def most_usage(role: Role, request: Request) -> Usage:
    """An upper bound: a token is at least one byte, and all input may be written to the cache."""
    images = [b for message in request.messages for b in message.blocks if isinstance(b, Image)]
    size = len(request.model_dump_json().encode()) - sum(len(i.png_base64) for i in images)
    tokens = size + _IMAGE_TOKENS * len(images) + _FRAMING_TOKENS
    written = Usage(cache_write_tokens=tokens, output_tokens=role.max_tokens)
    plain = Usage(input_tokens=tokens, output_tokens=role.max_tokens)
    return max(written, plain, key=lambda usage: cost(role, usage) or 0)
