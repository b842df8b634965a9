"""Describes a published data set in Croissant 1.0, the JSON-LD that data set indexes read."""

from hashlib import sha256
from typing import Any

from benchside.core.wording import applicable
from benchside.db.tables import Release
from benchside.formats import hub
from benchside.formats.jsonfile import write_json
from benchside.publishing import card_entries, card_limits
from benchside.publishing.card_entries import LICENCES, lines_of
from benchside.publishing.rows import HubDataset

FILE_NAME = "croissant.json"

# The validator warns of a context that lacks any of the standard's terms, used or not.
_TERMS = (
    *("citeAs", "column", "equivalentProperty", "extract", "field", "fileObject", "fileProperty", "fileSet"),
    *("format", "includes", "isLiveDataset", "jsonPath", "key", "md5", "parentField", "path", "recordSet"),
    *("references", "regex", "repeated", "replace", "samplingRate", "separator", "source", "subField"),
    "transform",
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    **{term: f"cr:{term}" for term in _TERMS},
}
_TYPES: dict[str, dict[str, object]] = {
    hub.TEXT: {"dataType": "sc:Text"},
    hub.TEXTS: {"dataType": "sc:Text", "repeated": True},
    hub.NUMBERS: {"dataType": "sc:Float", "repeated": True},
}
_VIDEO_FOLDERS = {"videos": "Whole recordings, without sound.", "clips": "Short clips, without sound."}


def write(release: Release, dataset: HubDataset, title: str, description: str) -> bytes:
    """What the owners have not filled in is left out."""
    entries, files = card_entries.of(release), dataset.files()
    folders = {row.video.partition("/")[0] for rows in dataset.rows.values() for row in rows}
    document = {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": title,
        "description": "\n\n".join(applicable(entries.summary, description)),
        "version": release.name,
        "dateCreated": f"{release.created_at:%Y-%m-%d}",
        "url": entries.homepage,
        "license": LICENCES[entries.licence].url if entries.licence in LICENCES else entries.own_terms,
        "creator": [{"@type": "sc:Person", "name": name} for name in lines_of(entries.authors)],
        "citeAs": entries.citation,
        "rai:personalSensitiveInformation": entries.ethics,
        "rai:dataLimitations": [*lines_of(entries.limits), *card_limits.of(release, dataset)],
        "distribution": [
            *(_parquet_file(path, files[path]) for path in map(hub.split_path, dataset.rows)),
            *map(_video_files, sorted(folders)),
        ],
        "recordSet": list(map(_records, dataset.rows)),
    }
    return write_json({key: value for key, value in document.items() if value})


def _parquet_file(path: str, content: bytes) -> dict[str, Any]:
    return {
        "@type": "cr:FileObject",
        "@id": path,
        "name": path,
        "contentUrl": path,
        "contentSize": f"{len(content)} B",
        "encodingFormat": "application/x-parquet",
        "sha256": sha256(content).hexdigest(),
    }


def _video_files(folder: str) -> dict[str, Any]:
    return {
        "@type": "cr:FileSet",
        "@id": folder,
        "name": folder,
        "description": f"{_VIDEO_FOLDERS[folder]} A row gives the path of its own.",
        "encodingFormat": "video/mp4",
        "includes": f"{folder}/*.mp4",
    }


def _records(split: str) -> dict[str, Any]:
    fields = [
        {
            "@type": "cr:Field",
            "@id": f"{split}/{column.name}",
            "name": column.name,
            "description": column.description,
            **_TYPES[column.type],
            "source": {"fileObject": {"@id": hub.split_path(split)}, "extract": {"column": column.name}},
        }
        for column in hub.COLUMNS
    ]
    return {
        "@type": "cr:RecordSet",
        "@id": split,
        "name": split,
        "description": f"The questions of the {split} split.",
        "key": {"@id": f"{split}/id"},
        "field": fields,
    }
