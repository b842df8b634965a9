from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from benchside.db import fetch
from benchside.db.tables import Project
from benchside.formats import markdown
from benchside.publishing import card, card_entries, delivery, exporting
from benchside.publishing.rows import dataset_of
from benchside.releases import exports
from benchside.releases.splits import Splits, last_splits
from benchside.web.access import Db, Me, OwnerRelease
from benchside.web.forms import FormText
from benchside.web.pages import changed, dialog, render, streamed_download, with_version

router = APIRouter()


@router.get("/releases/{release_id}/publish")
def publish_page(request: Request, release: OwnerRelease, db: Db) -> Response:
    parts, splits = exports.of_release(db, release), last_splits(db, release)
    return render(
        request,
        "publishing/publish.html",
        project=fetch(db, Project, release.project_id),
        release=release,
        card=card_entries.form_of(release),
        parts=parts,
        leaks=exports.leaks_with_item_ids(db, release, parts),
        splits=splits,
        export=exporting.status(db, release, splits),
    )


@router.get("/releases/{release_id}/publish/status")
def export_status(
    request: Request, release: OwnerRelease, db: Db, splits: Annotated[Splits, Query()]
) -> Response:
    status = exporting.status(db, release, splits)
    return render(request, "publishing/export_status.html", release=release, export=status)


@router.post("/releases/{release_id}/publish")
def export_dataset(release: OwnerRelease, db: Db, me: Me, splits: Annotated[Splits, Form()]) -> Response:
    exporting.start(db, me, release, splits)
    return changed()


@router.get("/releases/{release_id}/dataset")
def download_dataset(release: OwnerRelease, db: Db, splits: Annotated[Splits, Query()]) -> Response:
    chunks = delivery.zip_stream(release.project_id, exporting.files(db, release, splits))
    return streamed_download(chunks, f"{release.name}.zip")


@router.get("/releases/{release_id}/card")
def card_form(request: Request, release: OwnerRelease) -> Response:
    return render(request, "publishing/card.html", release=release, card=card_entries.form_of(release))


@router.put("/releases/{release_id}/card/{name}")
def write_card_entry(
    release: OwnerRelease, name: str, db: Db, me: Me, text: FormText = "", version: FormText = ""
) -> Response:
    return with_version(changed(), card_entries.write(db, me, release, name, text, version))


@router.get("/releases/{release_id}/card/preview")
def preview_card(release: OwnerRelease, db: Db, splits: Annotated[Splits, Query()]) -> Response:
    text = card.text(release, dataset_of(db, release, splits))
    return dialog("publishing/card_preview.html", html=markdown.as_html(text))
