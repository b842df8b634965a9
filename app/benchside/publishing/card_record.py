"""A release's frozen data card, as a part of the published one."""

import re
from typing import Any

from benchside.analysis.items import plain_title
from benchside.db.tables import Release
from benchside.formats.markdown import table
from benchside.releases.card import public_writer

_FIRST_CELL = re.compile(r"(?<=^\| )(?:\\.|[^|\\])*(?= \|)", re.M)
_NOT_RECORDED = ("Review", "Agreement", "Meaning")


def text(release: Release, *, hide_answers: bool) -> str:
    opening, *parts = release.card.split("\n## ")
    sections = {title: body.strip() for title, _, body in (part.partition("\n") for part in parts)}
    # Older cards give the whole path of a local model, which can name its owner.
    writers = sections["Who wrote what"]
    sections["Who wrote what"] = _FIRST_CELL.sub(lambda cell: public_writer(cell[0]), writers)
    if hide_answers:
        sections["Audit"] = _audit_without_rules(release.audit)
    for title in _NOT_RECORDED:
        sections.setdefault(title, "The version of Benchside that froze this release did not record this.")
    _name, _, summary = opening.partition("\n")
    return "\n\n".join([summary.strip(), *(f"### {title}\n\n{body}" for title, body in sections.items())])


def _audit_without_rules(audit: dict[str, Any]) -> str:
    """To name a rule that works, or a check that fails, would tell how to find the answers."""
    rows = [
        (
            plain_title(group.get("title", name)),
            f"{group['chance']:.1f}",
            f"{max(group['rules'].values()):.1f}",
            "too few items" if group["guesser"] is None else f"{group['guesser']:.1f}",
            len(group["shortcuts"]),
        )
        for name, group in audit.items()
    ]
    return (
        "Accuracy without the video, in percent. The guesser is trained on how the options look, and tested "
        "on items that it has not seen. The rules and the failed checks are not named, since the test "
        f"answers are hidden.\n\n{table(('Stage', 'Chance', 'Best rule', 'Guesser', 'Shortcuts'), rows)}"
    )
