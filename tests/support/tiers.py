"""Small ELAN and Praat files."""

_TYPES = (
    '<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="free"/>'
    '<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="part" CONSTRAINTS="Time_Subdivision"/>'
)


def eaf(times, *tiers):
    values = ("" if time is None else f' TIME_VALUE="{time}"' for time in times)
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{n}"{value}/>' for n, value in enumerate(values))
    return (
        f"<ANNOTATION_DOCUMENT><TIME_ORDER>{slots}</TIME_ORDER>{''.join(tiers)}{_TYPES}</ANNOTATION_DOCUMENT>"
    )


def tier(name, *annotations, parent="", kind="free"):
    body = "".join(f"<ANNOTATION>{each}</ANNOTATION>" for each in annotations)
    return f'<TIER TIER_ID="{name}" PARENT_REF="{parent}" LINGUISTIC_TYPE_REF="{kind}">{body}</TIER>'


def aligned(own_id, first, last, value):
    return _annotation("ALIGNABLE", own_id, f'TIME_SLOT_REF1="t{first}" TIME_SLOT_REF2="t{last}"', value)


def referring(own_id, parent_id, value):
    return _annotation("REF", own_id, f'ANNOTATION_REF="{parent_id}"', value)


def _annotation(kind, own_id, attributes, value):
    body = f"<ANNOTATION_VALUE>{value}</ANNOTATION_VALUE>"
    return f'<{kind}_ANNOTATION ANNOTATION_ID="{own_id}" {attributes}>{body}</{kind}_ANNOTATION>'


def textgrid(tiers, short=False):
    """An entry is `(start, end, text)` or, in a tier of points, `(time, mark)`."""
    rows = [
        ("xmin = ", 0),
        ("xmax = ", 10),
        ("tiers? ", "<exists>"),
        ("size = ", len(tiers)),
        ("item []:", ""),
    ]
    for number, (name, entries) in enumerate(tiers.items(), 1):
        has_points = len(entries[0]) == 2
        kind, noun = ("TextTier", "points") if has_points else ("IntervalTier", "intervals")
        keys = ("number = ", "mark = ") if has_points else ("xmin = ", "xmax = ", "text = ")
        rows += [(f"item [{number}]:", ""), ("class = ", _quoted(kind)), ("name = ", _quoted(name))]
        rows += [("xmin = ", 0), ("xmax = ", 10), (f"{noun}: size = ", len(entries))]
        for position, (*times, text) in enumerate(entries, 1):
            rows += [(f"{noun} [{position}]:", ""), *zip(keys, [*times, _quoted(text)], strict=True)]
    body = (f"{value}\n" if short else f"{key}{value} \n" for key, value in rows if value != "" or not short)
    return 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n' + "".join(body)


def _quoted(text):
    return '"' + text.replace('"', '""') + '"'
