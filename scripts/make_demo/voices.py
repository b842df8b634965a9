"""Speak a sentence with Piper, and time its words from the length that the model gave each phoneme."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from piper import PiperVoice, SynthesisConfig
from script import COLLEAGUE, EXPERIMENTER

SAMPLE_RATE = 22050
LOUDNESS = 0.09
VOICES = {EXPERIMENTER: "ljspeech", COLLEAGUE: "john"}
PUNCTUATION = ",.?!"

# The phonemes that eSpeak guesses, and those that a chemist says.
CORRECTIONS = {
    "fˈɛnəlfθˌaliːn": "fˌiːnɒlθˈeɪliːn",
    "fθˈaleɪt": "θˈaleɪt",
    "mˈɛnɪskəs": "mənˈɪskəs",
    "mˈɪlɪlˌɪtə": "mˈɪlɪlˌiːtə",
}


@dataclass(frozen=True)
class Word:
    word: str
    start: float
    end: float


def speak(speaker: str, text: str, start: float) -> tuple[NDArray[np.float32], list[Word]]:
    voice = load_voice(VOICES[speaker])
    phonemes = phonemize(voice, text)
    audio, lengths = voice.phoneme_ids_to_audio(
        voice.phonemes_to_ids(list(phonemes)), SynthesisConfig(), include_alignments=True
    )
    # Ids come in pairs, a phoneme and its padding, after one pair that opens the sentence.
    edges = start + np.cumsum(lengths)[1::2] / SAMPLE_RATE
    words = [
        Word(word, round(float(edges[first]), 3), round(float(edges[last + 1]), 3))
        for word, (first, last) in zip(text.split(), locate_words(voice, text, phonemes), strict=True)
    ]
    return audio * (LOUDNESS / audio.std()), words


def locate_words(voice: PiperVoice, text: str, phonemes: str) -> list[tuple[int, int]]:
    """Each word's first and last phoneme. eSpeak joins "of the" and splits "0.1", so spaces cannot tell."""
    # On its own, "a" would be read as the letter.
    alone = ["ɐ" if word == "a" else phonemize(voice, word.strip(PUNCTUATION)) for word in text.split()]
    owners = [index for index, sounds in enumerate(alone) for _ in f"{sounds} "]
    found: list[list[int]] = [[] for _ in alone]
    matcher = SequenceMatcher(None, " ".join(alone), phonemes, autojunk=False)
    for _, a_start, a_end, b_start, b_end in matcher.get_opcodes():
        for position in range(b_start, b_end):
            if phonemes[position] not in f" {PUNCTUATION}":
                share = (position - b_start + 0.5) / (b_end - b_start)
                found[owners[a_start + int(share * (a_end - a_start))]].append(position)
    return [(positions[0], positions[-1]) for positions in found]


def phonemize(voice: PiperVoice, text: str) -> str:
    (sentence,) = voice.phonemize(text)
    phonemes = "".join(sentence)
    for guessed, right in CORRECTIONS.items():
        phonemes = phonemes.replace(guessed, right)
    return phonemes


@cache
def load_voice(name: str) -> PiperVoice:
    model = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    weights, config = (hf_hub_download("rhasspy/piper-voices", file) for file in (model, f"{model}.json"))
    return PiperVoice.load(weights, config, include_alignments=True)
