"""What edits did to a card without being asked to."""

from collections.abc import Collection

from scorecard.card.card import Card
from scorecard.text import joined


def _told(card: Card, move: str, names: list[str]) -> list[str]:
    return [f"{move}: {joined([card.label(name) for name in names])}"] if names else []


def unasked_swaps(before: Card, after: Card, edited: Collection[str]) -> list[str]:
    """The variables that entered or left, but for the `edited` ones that were told to."""
    ordered = {*after.recipe.keep, *after.recipe.exclude}.intersection(edited)
    entered = [name for name in after.names if name not in {*before.names, *ordered}]
    left = [name for name in before.names if name not in {*after.names, *ordered}]
    return _told(after, "Entered the card", entered) + _told(after, "Left the card", left)


def side_effects(before: Card, after: Card, edited: str) -> list[str]:
    """Those swaps, and the other variables whose bins moved."""
    shared = [name for name in after.names if name in before.names and name != edited]
    moved = [name for name in shared if before.feature(name).binning.bins != after.feature(name).binning.bins]
    return unasked_swaps(before, after, [edited]) + _told(after, "Automatic bins moved", moved)
