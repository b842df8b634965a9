"""The waveform of what is heard of a recording, whichever tracks that comes from."""

import numpy as np
from sqlmodel import Session

from benchside.core.paths import MediaFolder
from benchside.db.tables import Recording
from benchside.recordings import sound

PEAKS_PER_SECOND = 20


def heard_peaks(db: Session, recording: Recording) -> bytes:
    """On the recording's clock. The main track's sound fills in where no chosen track reaches."""
    main = _read(MediaFolder.of(recording.id))
    if not (chosen := sound.chosen_tracks(db, recording)):
        return main.tobytes()
    times = (np.arange(round((recording.duration or 0) * PEAKS_PER_SECOND)) + 0.5) / PEAKS_PER_SECOND
    loudest = np.max(
        [_at(_read(each.folder), (times - each.offset) / (1 + each.drift)) for each in chosen], axis=0
    )
    return np.where(loudest < 0, _at(main, times), loudest).clip(0).astype(np.uint8).tobytes()


def _read(folder: MediaFolder) -> np.ndarray:
    return np.fromfile(folder.peaks, np.uint8) if folder.peaks.is_file() else np.zeros(0, np.uint8)


def _at(peaks: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The peak at each time, or -1 outside the track."""
    padded = np.pad(peaks.astype(np.int16), 1, constant_values=-1)
    places = np.floor(times * PEAKS_PER_SECOND).astype(int).clip(-1, len(peaks)) + 1
    return np.asarray(padded[places])
