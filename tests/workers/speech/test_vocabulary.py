import pytest

from benchside_workers.speech.vocabulary import MAX_HINT_TOKENS, VocabularyHints


def count_tokens(term):
    return len(term) // 6 + 1


@pytest.mark.parametrize(
    "vocabulary",
    [
        "burette, Schlenk line, 2,4-dinitrophenol",
        "burette\r\n\r\nSchlenk\u00a0line;2,4-dinitrophenol,burette,",
        "- burette\n• Schlenk line\n3. 2,4-dinitrophenol <|endoftext|>",
    ],
)
def test_it_reads_a_vocabulary_however_it_is_set_out(vocabulary):
    assert VocabularyHints(vocabulary).terms(count_tokens) == ["burette", "Schlenk line", "2,4-dinitrophenol"]


def test_it_adds_the_documents_rare_words_after_the_vocabulary():
    document = "Rinse the burette. Pipette 5 mL of phenolphthalein. See https://supplier.example/catalogue"
    assert VocabularyHints("Burette", (document,)).terms(count_tokens) == [
        "Burette",
        "phenolphthalein",
        "pipette",
    ]


@pytest.mark.parametrize("separator", [", ", " "])
def test_it_keeps_the_top_of_a_vocabulary_that_is_too_long(separator):
    listed = [f"reagent{number}" for number in range(10_000)]
    assert (
        VocabularyHints(separator.join(listed), ("pipette",)).terms(count_tokens)
        == listed[: MAX_HINT_TOKENS // 3]
    )
