"""A card as the text of its file."""

import msgspec

from scorecard.card.content import FILE_KIND, FORMAT, CardContent
from scorecard.card.contradictions import contradictions
from scorecard.files.overwriting import TextFormat


def as_json(content: object) -> str:
    return msgspec.json.format(msgspec.json.encode(content), indent=1).decode() + "\n"


def _is_as_saved(content: bytes) -> bool:
    """Whether it is a sound card of a known format, which no other program has laid out anew."""
    try:
        card = msgspec.json.decode(content, type=CardContent)
    except (msgspec.DecodeError, UnicodeError):
        return False
    is_sound = card.format <= FORMAT and not any(contradictions(card))
    return is_sound and as_json(msgspec.Raw(content)).encode() == content


CARD_FILE = TextFormat((".json",), FILE_KIND.encode(), _is_as_saved)
