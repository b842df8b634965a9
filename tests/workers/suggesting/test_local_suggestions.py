from functools import cache

import numpy as np
import pytest

from benchmarks.suggestions import GIVES_QUESTIONS, GUIDES, demo, gives_question
from benchside.annotation.suggestions.examples import Example
from benchside.core.settings import Settings
from benchside.formats.lines import TranscriptLine
from benchside.prompts.suggestions import LabelGuide, LabelledText
from benchside_workers.providers.sentences import load_sentence_model
from benchside_workers.suggesting import local

REMARK = "The blue valve on the far side of the tank takes a quarter turn with the small key."


def embed(texts):
    return np.array(list(map(_embedding, texts)))


@cache
def _embedding(text):
    return load_sentence_model(Settings.model_fields["sentence_model"].default, lambda *_: None).embed(
        [text]
    )[0]


def scored(lines, examples=(), guides=GUIDES, embed=local.no_embedding):
    return local.probabilities("own", lines, guides, examples, embed, lambda *_: None)


def examples_of(recording_id, *labels):
    return [Example(recording_id, n, n + 1, LabelledText(REMARK, labels)) for n in range(20)]


def test_examples_change_every_part_of_a_recording_but_their_own():
    lines = [TranscriptLine(start, start + 5, REMARK) for start in (0, 300, 1200)]

    def suggested(examples):
        proposals = (
            local.proposal(line, GUIDES, row)
            for line, row in zip(lines, scored(lines, examples), strict=True)
        )
        return [each and each.labels for each in proposals]

    assert suggested([]) == [None] * 3
    assert suggested(examples_of("other", "KNOWLEDGE")) == [["KNOWLEDGE"]] * 3
    assert suggested(examples_of("own", "ACTION", "PLAN")) == [None, ["PLAN"], ["PLAN"]]
    assert (scored(lines, examples_of("own", "PLAN"))[0] == scored(lines, examples_of("own"))[0]).all()


def test_lines_that_were_passed_over_make_their_like_less_likely():
    lines = [TranscriptLine(0, 5, REMARK)]
    assert scored(lines, examples_of("other")).sum() < scored(lines).sum() / 2


@pytest.mark.parametrize("text", ["…", "粉が溶けやすいので温めます。", "word " * 2000])
def test_a_single_bare_label_scores_any_line(text):
    [[chance]] = scored([TranscriptLine(0, 5, text)], guides=[LabelGuide("X", "", False)])
    assert 0 < chance < 1


def test_a_large_study_is_sampled_from_end_to_end():
    chosen = local.sample(range(3 * local.MAX_EXAMPLES))
    assert (len(set(chosen)), chosen[0], chosen[-1]) == (local.MAX_EXAMPLES, 0, 3 * local.MAX_EXAMPLES - 1)


@pytest.mark.slow
def test_the_guidelines_alone_find_most_of_the_demo_at_half_precision():
    data = demo()
    chances = scored([each.line for each in data], embed=embed)
    picked, wanted = chances[:, GIVES_QUESTIONS].sum(axis=1) >= local.THRESHOLD, gives_question(data)
    assert picked[wanted].mean() >= 0.75
    assert wanted[picked].mean() >= 0.5


@pytest.mark.slow
def test_a_projects_own_labels_work_from_their_definitions():
    guides = [
        LabelGuide("COST", "Talks about money or prices", True),
        LabelGuide("PAIN", "Says that something hurts", True),
    ]
    texts = [
        "That bottle was nearly two hundred dollars, which is more than our budget for the month.",
        "Okay.",
        "My wrist is really sore and aching from all of the pipetting that we did this morning.",
        "Thanks.",
    ]
    lines = [TranscriptLine(n, n + 1, text) for n, text in enumerate(texts)]
    chances = scored(lines, guides=guides, embed=embed)
    proposals = [local.proposal(line, guides, row) for line, row in zip(lines, chances, strict=True)]
    assert [each and each.labels for each in proposals] == [["COST"], None, ["PAIN"], None]
