"""The engine of the `whisperx` extra: WhisperX for words and their times, and pyannote for speakers."""

import logging
import os
import warnings

from whisperx.log_utils import setup_logging

# Left alone, pyannote reports the length of each recording to its makers.
os.environ.setdefault("PYANNOTE_METRICS_ENABLED", "false")
# Their notices are about training, and about decoders that are not used here.
os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
logging.getLogger("lightning.pytorch.utilities.migration").setLevel(logging.ERROR)
warnings.filterwarnings("ignore", module="pyannote|torchaudio")
setup_logging("error")
