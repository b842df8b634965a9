"""Separates what a model answered from its reasoning and from its chat template's tokens."""

import re

_NAME = r"think|thought|reason|scratchpad|reflection|analysis|monologue"
_TAG = rf"(?:(?!end_)[a-z]{{1,20}}[:_])?(?:{_NAME})(?:ing|s)?(?:_process)?"
_MARKER = re.compile(
    rf"""
    (?P<opens>
        [<◁]{_TAG}(?:\ [^<>]{{0,200}})?[>▷] | (?-i:\[THINK(?:ING)?\]) | <\|(?:begin_of_|start_)?{_TAG}\|>
      | <\|channel\|?>(?:analysis|thought) | <\|inner_prefix\|> | <unused94> | <details\ type="reasoning"
      | \A\s*+(?:Here\ is\ my\ thought\ process:|Here\ are\ my\ reasoning\ steps:|Thinking\.\.\.\n)
      | \A(?-i:analysis(?=[A-Z])) )
    | [<◁\[]\|?/{_TAG}\|?[>▷\]] | <\|end_(?:of_)?{_TAG}\|>
    | (?P<answer_follows>
        <\|channel\|>final | assistantfinal | <channel\|> | <\|inner_suffix\|> | <unused95> | <\|content\|>
      | Here\ is\ my\ response: | \[BEGIN\ FINAL\ RESPONSE\] | \.\.\.done\ thinking\. )
    | (?P<details></details>)
    """,
    re.I | re.X,
)
_KIND = re.compile(f"{_NAME}|$", re.I)
_TOKEN = re.compile(
    r"<[|｜][^<>\s]{1,40}>|<\w{1,20}\|>|\[\|\w{1,20}\|\]|</?s>|<(?:[be]os|pad|(?:start|end)_of_\w{1,20})>"
    r"|\[END FINAL RESPONSE\]|\[e~\[",
    re.I,
)
_END_OF_TURN = re.compile(
    r"im_end|eo[mst]|end.?of.?(?:text|turn|sentence|utterance)|\|(?:end|return|user)\||<turn|/s>", re.I
)
_ECHOED_PROMPT = re.compile(r"\s*+(?:<[^<>]{1,40}>\s*+){1,4}(?:system|user)\b")
_BOX_TOKENS = {"<|begin_of_box|>": r"\boxed{", "<|end_of_box|>": "}"}
_CLOSING_ANSWER = re.compile(r"<answer>[^<]*+</answer>\s*+\Z", re.I)


def without_reasoning(reply: str) -> str:
    """A block may lack its opening tag, which was in the prompt, or its closing one, if it was cut short."""
    kept: list[str] = []
    position, open_kind = 0, None
    for marker in _MARKER.finditer(reply):
        kind = "details" if "details" in marker[0] else _KIND.findall(marker[0])[0].lower()
        if marker["opens"]:
            if open_kind is None:
                kept.append(reply[position : marker.start()])
                open_kind = kind
        elif open_kind is None:
            if not marker["details"]:
                kept, position = [], marker.end()
        elif kind == open_kind or marker["answer_follows"]:
            position, open_kind = marker.end(), None
    if open_kind is None:
        kept.append(reply[position:])
    elif answer := _CLOSING_ANSWER.search(_TOKEN.sub("", reply)):
        kept.append(answer[0])  # The model forgot to close the block, but did finish.
    return "\n".join(kept)


def final_text(reply: str) -> str:
    """The reply without reasoning or tokens, and without whatever the model wrote after ending its turn."""
    text = without_reasoning(reply)
    for token, latex in _BOX_TOKENS.items():
        text = text.replace(token, latex)
    if not _ECHOED_PROMPT.match(text):
        first_word = len(text) - len(text.lstrip())
        ends = (each for each in _TOKEN.finditer(text, first_word + 1) if _END_OF_TURN.search(each[0]))
        text = text[: next((end.start() for end in ends), None)]
    return _TOKEN.sub("\n", text)
