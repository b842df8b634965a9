"""Small logs, shaped as Inspect and lmms-eval write them."""

import json
import warnings
from io import BytesIO

from benchside.formats.inspect_log import zipfile


def sample(id_, reply, epoch=1, *, video=True, **more):
    """A sample without a reply has failed. Its score is always wrong, as where the answers are hidden."""
    picture = [{"type": "image", "image": "attachment://0"}] * video
    thought = {"type": "reasoning", "reasoning": "The answer is C."}
    said = {"message": {"role": "assistant", "content": [thought, {"type": "text", "text": reply}]}}
    output = {"choices": [said], "usage": {"input_tokens": 11, "output_tokens": 7}}
    return {
        "id": id_,
        "epoch": epoch,
        "messages": [{"role": "user", "content": [*picture, {"type": "text", "text": "Why?"}]}],
        "output": {"choices": []} if reply is None else output,
        "scores": {"option_named": {"value": float("nan")}},
        **({"error": {"message": "RateLimitError()"}} if reply is None else {}),
        **more,
    }


def header(status="success", model="openai/m", epochs=1, planned=None, temperature=0):
    run = {"model": model, "dataset": {"sample_ids": planned}, "config": {"epochs": epochs}}
    return {"version": 2, "status": status, "eval": run, "plan": {"config": {"temperature": temperature}}}


def json_log(samples, **more):
    return json.dumps(header(**more) | {"samples": samples}, indent=2).encode()


def eval_log(samples, compression=zipfile.ZIP_ZSTANDARD, **more):
    parts, head = (
        [(f"samples/{each['id']}_epoch_{each['epoch']}.json", each) for each in samples],
        header(**more),
    )
    parts.append(("_journal/start.json", {key: head[key] for key in ("version", "eval", "plan")}))
    parts += [("header.json", head)] * (head["status"] != "started")
    with zipfile.ZipFile(file := BytesIO(), "w") as archive, warnings.catch_warnings(action="ignore"):
        for name, content in parts:
            archive.writestr(zipfile.ZipInfo(name), json.dumps(content), compression)
    return file.getvalue()


def lmms_log(replies, *, blind=False):
    lines = (
        {"doc_id": number, "filtered_resps": reply or "[LMMS_EVAL_REQUEST_FAILED] A", "accuracy": 0}
        | {"submission": {"id": id_, "reply": reply, "split": "test", "blind": blind}}
        for number, (id_, reply) in enumerate(replies.items())
    )
    return "".join(f"{json.dumps(each, ensure_ascii=False)}\n" for each in lines).encode()
