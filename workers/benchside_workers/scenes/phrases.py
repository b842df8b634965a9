"""Words with which people open a new step, or carry on with the last."""

import re

_OPENERS = {
    "English": "next(?! to)|now|first|finally|lastly|after that|let's|time to|mov(?:e|ing) on",
    "Dutch": "nu|eerst|daarna|vervolgens|ten slotte",
    "French": "maintenant|d'abord|ensuite|enfin",
    "German": "jetzt|nun|zuerst|danach|als nächstes|zum schluss",
    "Italian": "adesso|ora|per prima cosa|infine",
    "Portuguese": "agora|primeiro|depois|em seguida|por fim",
    "Russian": "теперь|сначала|затем|далее|наконец",
    "Spanish": "ahora|primero|después|a continuación|por último",
    "Korean": "이제|먼저|다음으로|마지막으로",
}
_UNSPACED_OPENERS = {
    "Chinese": "现在|現在|首先|接下来|接下來|下一步|最后|最後",
    "Japanese": "まず|次に|次は|それでは|続いて",
}
_FILLERS = "ok|okay|so|and|right|all right|alright|well|good|um|uh|also|und|alors|et|bueno|y|e"

_INTENTIONS = (
    "(?:i|we)(?:'ll| will|(?:'m|'re| am| are) (?:going to|gonna))|je vais|on va|nous allons"
    "|ich werde|wir werden|ik ga|we gaan|voy a|vou|vamos"
)

_LEAD = rf"\W*(?:(?:{_FILLERS})\W+)*"
_OPENS = re.compile(rf"{_LEAD}(?:{'|'.join(_OPENERS.values())})\b")
_INTENDS = re.compile(rf"{_LEAD}(?:{_INTENTIONS})\b")
_OPENS_UNSPACED = re.compile(rf"\W*(?:{'|'.join(_UNSPACED_OPENERS.values())})")
_CONTINUES = re.compile(
    r"\W*(?:and|but|or|so|because|which|it|that|they|those|yes|yeah|no|oh|ah|still|again)\b"
)


def opens_step(sentence: str) -> bool:
    text = _plain(sentence)
    return bool(_OPENS.match(text) or _OPENS_UNSPACED.match(text.replace(" ", "")))


def states_intention(sentence: str) -> bool:
    return bool(_INTENDS.match(_plain(sentence)))


def continues(sentence: str) -> bool:
    """Whether it begins with a conjunction, a reply or a word that points back. English only."""
    return bool(_CONTINUES.match(_plain(sentence)))


def _plain(sentence: str) -> str:
    return sentence.lower().replace("’", "'")
