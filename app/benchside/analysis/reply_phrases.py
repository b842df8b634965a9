"""The phrases by which a reply names an option, commits to it, doubts it or takes it back.

Every repetition is bounded or cannot backtrack, so that reading takes time in proportion to the reply.
"""

import re

from benchside.analysis.reply_languages import any_language
from benchside.analysis.reply_markup import UNSPACED


def _either(english: str, field: str) -> str:
    return rf"(?:(?ix:{english})|{any_language(field)})"


_OPTION = _either(r"\b(?:the\ )?(?:option|choice|letter|answer)", "option")
_BECAUSE = _either(r"\b(?:because|since|as|given|based)\b", "because")
_OR = _either(r"\b(?:or|and)\b", "alternative")
_HEDGE = (
    r"(?:,?\s(?:most\ |very\ |almost\ )?(?:likely|probably|clearly|definitely|certainly|therefore|thus"
    r"|actually|then|indeed|still|really|just|simply),?){0,3}"
)
_WRONG = r"wrong|incorrect|false|mistaken|a\ (?:mistake|distractor|trap)|ruled\ out|eliminated|impossible"
_IS_RIGHT = _either(
    rf"""(?:is|seems(?:\ to\ be)?|must\ be|would\ be) {_HEDGE} \ (?:the\ |my\ )?(?:only\ )?
        (?:correct|right|best|better|final|answer|most\ (?:likely|plausible|accurate|appropriate|consistent))
        (?:\ (?:answer|option|choice|one|match|fit))? \b
      | (?:fits|matches)\ (?:best|better)\b | it\ is\b""",
    "verdict",
)
_ENDS = rf"(?= ?(?:[.,;:!()–—]|- |$|{_BECAUSE}|here\b))"

NAMED = re.compile(
    rf"(?:{_OPTION} (?=['(\[⟦]?[A-Za-z]\b))?'?"
    r"(?:[(\[⟦]\[?(?P<bracketed>[A-Za-z])\]?[)\]⟧]|(?P<bare>[A-Za-z])(?![\w]|[-.]\w|'(?!d[iı]r)\w))[)']?"
)
# “A” and “I” are words too, and so is any lower-case letter in the midst of a sentence.
AFTER_A_LETTER = re.compile(
    rf" ?(?:[).,:;!?'(/}}–—]|- |$|[{UNSPACED}])"
    rf"| (?:(?:is|but|seems|was|fits|matches|here)\b|{_BECAUSE}|{_OR}|{_IS_RIGHT})",
    re.M,
)
ALTERNATIVE = re.compile(rf",? ?(?:/|\(?{_OR}|,|&) ?(?:maybe |possibly |perhaps |else )?")
VERB = re.compile(r" (?:is|are|was|does|would|seems|can|could|might|may|has|looks|sounds)")
SEPARATOR = re.compile(r"[ .:,(–—-]{0,6}")

STATEMENT = re.compile(
    _either(
        rf"""
        \b(?: answer
            | (?:correct|best|right|final|my|selected|chosen|closest|most\ \w{{1,20}})
              \ (?:option|choice|letter|one|explanation|reason|response|match) )
        (?: (?:\ [\w']{{1,30}}+){{0,6}}? \ (?:is|be|remains)\b {_HEDGE} \ ?:?
          | \ to\b | ['\])]?\ ?[:=–—-] | \]?\n )
        | \bI(?:'d|'ll|'m|\ would|\ will|\ am|\ now)?
          \ (?:choose|pick|select|(?:go|going|stick)\ (?:with|for))\b :?
        | (?:^|[{{,]\ ?)(?:option|choice|prediction|conclusion):
        """,
        "statement",
    )
    + "|(?=⟦)",
    re.M,
)
_ENDORSING = (
    "correct|right|best|final|true|real|actual|only|most|more|likely|probable|plausible|accurate|appropriate"
    "|suitable|fitting|logical|reasonable|sensible|supported|precise|direct|closest|better|strongest|safest"
    "|short|simple|simplest|letter|overall|definitive|clear|exact|proper|valid|honest|own|new|revised|updated"
    "|corrected|chosen|selected|preferred|intended|expected|predicted|choice"
)
# An answer can be disowned in endless ways, as in “the trap answer”, so its description must endorse it.
OTHER_ANSWER = re.compile(
    rf"""\b(?:the|an?|my)\ (?!(?:\w+[ -]){{0,2}}(?:{_ENDORSING})\b)
        (?:(?!(?:the|an?|my|y?our)\ )\w+[ -]){{1,3}}\Z
      | \b(?:an)?other\ (?:\w+[ -]){{1,2}}(?<!the\ )(?<!my\ )\Z""",
    re.I | re.X,
)
NEW_QUESTION = re.compile(r"\n(?:Question(?: \d+)?|Q|Human|User):")
CONCLUSION = re.compile(
    rf"""\b(?:so|therefore|thus|hence|actually|instead|wait|correction|it's|it\ is|must\ be|should\ be
        |but|leaves|leaving|make\ that|I\ think|I\ believe|I\ mean|I(?:'d|\ would)\ say)\b {_HEDGE} [,:]?""",
    re.I | re.X,
)
VERDICT = re.compile(rf" ?(?:[:–—-] (?i:correct)|{_IS_RIGHT}){_ENDS}", re.M)
# In “direction D is right”, the letter is part of a name.
NAMES_A_THING = re.compile(
    r"\b(?!(?:that|and|think|believe|say|means|suggests|only|then|thus|hence|therefore|clearly|actually) )"
    r"[a-z]{3,20} \Z",
    re.I,
)
SUPPORT_AFTER = re.compile(
    r" (?:best |correctly |accurately )(?:describes|explains|matches|fits|captures)\b| (?:fits|matches)\b"
)
SUPPORT_BEFORE = re.compile(
    r"(?:^|[.,:!(] ?|\b(?:matches|matching|corresponds to|corresponding to|points to|supports|which is"
    r"|consistent with|probably|likely|definitely|clearly) )\Z",
    re.I | re.M,
)
MENTION = re.compile(
    rf"(?<![\w(°'])(?:{_OPTION} \(?[A-Z]\b|\(?[A-Z]\)|[A-Z](?![\w'-])(?<!\b[AI](?= [a-z])))|⟦"
    r"|\b[AI](?= (?:is|was|seems|fits|matches|and|or|does|would|can|ist|es|est|è|é)\b)"
)
LABEL = re.compile(r"^(?:[-•] )?(?:Option )?\(?([A-Z])(?:[).:] | [–—-] )", re.M)
ENTRY = re.compile(r"(?:Option )?\(?[A-Z](?:[).:]\s| [–—-] |\n)")
LEADS_TO_ENTRY = re.compile(r"\b[A-Z](?:[):][^,]*+)?, \Z|options[^,]*+\Z")
LONE_LETTER = re.compile(r"^[(\[]?([A-Za-z])[)\]]?\.?$", re.M)

DOUBT = re.compile(
    _either(
        rf"""\b(?:not|no|never|neither|nor|none|cannot|{_WRONG}|unlikely|rul(?:es?|ing)\ out|eliminat\w+
            |(?:anything|everything|all)\ but|reject\w*|exclud\w+|discard\w*|dismiss\w*
            |except|rather\ than|instead\ of|unlike|least|less|worst
            |if|unless|whether|either|might|could|may|tempt\w+|doubt\w*|fails?|contradict\w*|inconsistent
            |implausible|unsupported|misleading)\b | n't | \?""",
        "denial",
    )
)
# These make a statement somebody else's, or an earlier one, wherever they come before it in its sentence.
TENTATIVE = re.compile(
    r"""\b(?:at\ first|first\ (?:glance|guess|instinct)|initial(?:ly)?|originally|suppos(?:e|ing)|otherwise
        |naive(?:ly)?|tempting\ to
        |(?:some|many|others|people|you|one)\ (?:\w+\ )?(?:say|said|think|argue|claim)
        |(?:(?<!best\ )(?<!only\ )possible|obvious|alternative|(?:an)?other|previous|earlier
           |(?:second|next)[ -](?:best|most\ \w+))
         \ (?:answer|option|choice)\b
        |for\ example|such\ as|format)""",
    re.I | re.X,
)
SUPPOSITION = re.compile(r"^\W*(?:if|had|were|unless)\b(?! I (?:had|have|must))", re.I)
DENIED_AFTER = re.compile(rf" ?\?|,? (?:only|if)\b|[ (.:–—-]{{1,4}}(?ix:{_WRONG}|no)\b(?! \w)| ?[❌✗✘]")
FOREIGN_DENIAL = re.compile(rf"{any_language('denial')}|\?")
REJECTED_BEFORE = re.compile(r"(?:\bnot|n't(?: be)?|\bcannot be|\brule out|\beliminate|\breject) \Z", re.I)
IS_WRONG = re.compile(
    rf""",?\ (?:which\ )?(?:is|was|seems|would\ be|must\ be) {_HEDGE}
        \ (?:also\ )?(?:{_WRONG}|out\b|not\b|unlikely)
      | ,?\ (?:which\ )?(?:isn't|can't|cannot|(?:doesn't|does\ not)\ (?:fit|match|work|hold))""",
    re.I | re.X,
)
THAT_IS_WRONG = re.compile(
    rf"""\b(?:that|this|it|which|I)(?:'s|\ is|\ was|\ seems|\ would\ be)
        \ (?:{_WRONG}|not\ (?:right|correct|it|so|the))\b
      | \b(?:that|this|it|which)\ (?:isn't|can't\ be|cannot\ be)\ (?:right|correct|it)\b
      | \b(?:but|however|yet),?\ (?:that|this|it)
        \ (?:doesn't|does\ not|isn't|is\ not|never|fails|contradicts)\b""",
    re.I | re.X,
)
REVISION = re.compile(
    r"(?:^|(?<=[.,!?…—-])) ?(?:[Bb]ut |[Oo]h,? |[Hh]mm,? )?"
    + _either(
        r"(?:wait|no|nope|hmm|hold\ on|oops|sorry|actually|correction)(?=\ ?[,.!:…—-]|\ no\b)", "revision"
    )
    + r"|(?i:on (?:second thought|reflection)|scratch that|make that|I mean\b|let me re(?:consider|think)"
    r"|chang(?:e|ed|ing) my (?:mind|answer)|take (?:that|it) back)",
    re.M,
)
CONTRAST = re.compile(
    r"\b(?:(?<!thing )(?<!\ball )but|however|yet|though|although"
    r"|pero|mais|aber|jedoch|mas|ma|maar|но|однако)\b|但|然而|しかし|ですが|하지만",
    re.I,
)
HEDGED = re.compile(r"\b(?:seems?|appears?|looks?|would be)\b", re.I)
CLAUSE_END = re.compile(rf"[.,;!\n]|(?<=\?)|\b(?:(?<!thing )(?<!\b[Aa]ll )but|so|which)\b|{_BECAUSE}")
SENTENCE_END = re.compile(r"[.!](?!\w)|\n|(?<=\?)")
