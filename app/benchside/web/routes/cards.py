from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from benchside.formats import markdown
from benchside.publishing import card, card_entries
from benchside.publishing.rows import Splits, dataset_of
from benchside.web.access import Db, Me, OwnerRelease
from benchside.web.forms import FormText
from benchside.web.pages import changed, dialog, render

router = APIRouter()


@router.get("/releases/{release_id}/card")
def card_form(request: Request, release: OwnerRelease) -> Response:
    return render(request, "publishing/card.html", release=release, card=card_entries.form_of(release))


@router.put("/releases/{release_id}/card/{name}")
def write_card_entry(
    release: OwnerRelease, name: str, db: Db, me: Me, text: FormText = "", version: FormText = ""
) -> Response:
    response = changed()
    response.headers["ETag"] = f'"{card_entries.write(db, me, release, name, text, version)}"'
    return response


@router.get("/releases/{release_id}/card/preview")
def preview_card(release: OwnerRelease, db: Db, splits: Annotated[Splits, Query()]) -> Response:
    text = card.text(release, dataset_of(db, release, splits))
    return dialog("publishing/card_preview.html", html=markdown.as_html(text))
