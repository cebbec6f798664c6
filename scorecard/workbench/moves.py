"""What edits or a refit did to a card without being asked to."""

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


def lost_settings(before: Card, after: Card) -> str:
    """In words, what was set on a card after its fit, and is no longer there."""

    def settings(card: Card) -> list[str]:
        parts = {
            "recalibration": card.anchor,
            "grades": card.grades,
            "cut-off": card.cutoff,
            "refer band": card.cutoff and card.cutoff.refer is not None,
        }
        return [name for name, part in parts.items() if part] + [f"rule {rule.name!r}" for rule in card.rules]

    return joined([name for name in settings(before) if name not in settings(after)])
