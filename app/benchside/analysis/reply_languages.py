"""How replies in languages other than English name an answer, and how they deny one.

Each field is a regular expression, matched in any case against the text that `reply_markup` makes.
"""

from typing import NamedTuple


class Language(NamedTuple):
    statement: str  # comes just before the chosen letter
    verdict: str  # comes just after it
    option: str  # the word for an option
    denial: str  # denies, doubts or supposes
    alternative: str  # joins two letters
    because: str
    revision: str  # announces a change of mind


SPACED = {
    "Dutch": Language(
        r"antwoord(?: is:?| ?:)|ik kies(?: voor)?",
        r"is (?:juist|correct|het juiste antwoord)",
        "optie",
        "niet|geen|fout|foute|onjuiste?",
        "of|en",
        "omdat|want",
        "wacht",
    ),
    "French": Language(
        r"(?:réponse|(?:bonne|meilleure) option)(?: correcte| finale| exacte)?(?: est(?: donc)? ?:?| ?:)"
        r"|je choisis",
        r"est (?:correcte?|la bonne réponse)",
        "l'option|(?:la )?réponse|le choix|la",
        "pas|faux|fausse|mauvaise|incorrecte|si|exclue?",
        "ou|et",
        "car|parce",
        "attendez|attends|en fait",
    ),
    "German": Language(
        r"(?:antwort|lösung|richtige option)(?: (?:ist|lautet)(?: also| daher| somit)?:?| ?:)"
        r"|ich wähle|richtig ist|(?:daher|also|somit) ist die (?:richtige )?antwort",
        r"ist (?:richtig|korrekt|die richtige antwort)",
        "antwort",
        r"nicht|keine?|falsch\w*|wenn|ausgeschlossen",
        "oder|und",
        "weil|denn|da",
        "warte|nein",
    ),
    "Hindi": Language(
        r"(?:उत्तर|जवाब)(?: है)? ?:?", "सही है", "विकल्प", "नहीं|गलत|ग़लत|अगर|यदि", "या|और", "है|क्योंकि", "रुकिए"
    ),
    "Indonesian": Language(
        r"jawaban(?:nya)?(?: yang (?:benar|tepat))?(?: adalah:?| ?:)",
        "benar",
        "pilihan|opsi",
        "bukan|tidak|salah|jika",
        "atau|dan",
        "karena",
        "tunggu",
    ),
    "Italian": Language(
        r"risposta(?: corretta| giusta| esatta| finale)?(?: è(?: quindi)?:?| ?:)|scelgo",
        r"è (?:corretta|giusta|la risposta corretta)",
        "l'opzione|opzione|la",
        "non|sbagliata|errata",
        "o|oppure|e",
        "perché|poiché",
        "aspetta|anzi",
    ),
    "Polish": Language(
        r"odpowied(?:ź|zią)(?: (?:to|jest):?| ?:)",
        r"jest (?:poprawna|prawidłowa)",
        "opcja",
        r"nie|błędn\w+|niepoprawn\w+|nieprawidłow\w+|jeśli",
        "lub|albo",
        "ponieważ|bo",
        "czekaj",
    ),
    "Portuguese": Language(
        r"(?:resposta(?: correta| certa| final)?|(?:alternativa|opção) correta)(?: é:?| ?:)|escolho",
        r"(?:é|está) (?:a )?(?:resposta )?(?:correta|certa)",
        r"(?:a )?(?:opção|alternativa|letra)|(?-i:a)",
        "não|errada|incorreta",
        "ou|e",
        "porque|pois",
        "espere|na verdade",
    ),
    "Russian": Language(
        r"(?:ответ|(?:правильный|верный) вариант)(?: ?[:–—-](?: это)?| это)"
        r"|выбираю|(?:правильный|верный) ответ",
        r"(?:[–—-] )?(?:верен|правильный ответ)",
        "вариант",
        r"не|нет|неверн\w+|неверен|неправильн\w+|ошибочн\w+|если",
        "или|и",
        "потому|так как",
        "подождите|стоп",
    ),
    "Spanish": Language(
        r"(?:respuesta(?: correcta| final)?|opción correcta|mejor opción)(?: es:?| ?:)|elijo",
        r"es (?:la )?(?:respuesta |opción )?correcta",
        "(?:la )?(?:opción|letra)|el inciso|la",
        "ni|incorrecta|errónea|falsa|si|descarto|descartada",
        "o|y",
        "porque|ya que",
        "espera|en realidad",
    ),
    "Turkish": Language(
        r"(?:cevap|yanıt)(?: ?:)?",
        r"(?:seçeneği |şıkkı )?doğrudur",
        "seçenek",
        r"değil\w*|yanlış\w*|olamaz|eğer",
        "veya|ya da|ve",
        "çünkü|seçeneğidir|şıkkıdır",
        "bekle",
    ),
    "Vietnamese": Language(
        r"(?:đáp án|câu trả lời)(?: đúng| chính xác)?(?: là:?| ?:)|tôi chọn",
        "là đáp án đúng",
        "phương án",
        "không|sai|nếu",
        "hoặc|và",
        "vì",
        "khoan",
    ),
    "Arabic": Language(
        r"(?:الإجابة|الجواب)(?: الصحيحة?)?(?: (?:هي|هو):?| ?:)",
        "صحيحة?",
        "الخيار",
        "ليست?|لا|غير|خطأ|خاطئة?|إذا",
        "أو|و",
        "لأن",
        "انتظر",
    ),
}

UNSPACED = {
    "Chinese": Language(
        r"(?:答案|(?:正确|正確|最佳)的?(?:选项|選項))(?:\):?| ?(?:应该|應該|应|應|就)?(?:[是为為选選] ?:?|:))"
        r"|(?:我|故|应该?|應該?|所以|因此|本题|本題|^)(?:会|會)?[选選][择擇]?:?|答:",
        r"(?:选项|選項|项|項)?(?:是|为|為)?(?:正确|正確|对的|對的)(?:的|答案|的答案)?",
        "选项|選項",
        "不|没|沒|非|错|錯|误|誤|排除|吗|嗎|如果|假如|若|是否|无法|無法",
        "或者?|和|还是|還是|与|與",
        "因为|因為",
        "等等|不对|不對|更正",
    ),
    "Japanese": Language(
        r"(?:正解|答え|回答|解答|正答|正しい選択肢) ?(?:は[,:]?|:)",
        r"(?:が|は)(?:正解|正しい|最も適切)(?:です|だ)?|を選びます|を選択します",
        "選択肢",
        "ない|なく|ません|不正解|誤|間違|違い|違う|除外|もし|ですか|でしょうか",
        "または|か|と",
        "なぜなら",
        "いや|待って|訂正",
    ),
    "Korean": Language(
        r"(?:정답|답변|답) ?(?:은|:)",
        r"(?:가|이) 정답(?:입니다|이다)?",
        "선택지|보기",
        "아니|아닙|아닌|아님|않|오답|틀|없|만약",
        "또는|혹은|와|과",
        "왜냐하면",
        "잠깐",
    ),
}


def any_language(field: str) -> str:
    """One pattern for a field of every language. In those that put spaces between words, words are whole."""
    spaced, unspaced = (
        "|".join(getattr(each, field) for each in group.values()) for group in (SPACED, UNSPACED)
    )
    return rf"(?i:(?<!\w)(?:{spaced})(?:(?<=:)|(?!\w))|{unspaced})"
