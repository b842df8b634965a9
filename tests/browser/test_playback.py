"""What cameras write, imported, served and played to its last second by Chromium."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from benchside.web.access import COOKIE
from tests.recordings.importing import finished, start
from tests.support.processes import Server
from tests.support.world import token_for
from tests.workers.media.samples import H264, HEVC, LEVELS_A_SECOND, make, picture, rotate, sound

SECONDS, BEEP, RUN_UP = 4, 3.45, 0.3
SECOND_TRACK_LEADS = "-map 0 -map 2 -map 1 -disposition:a:0 0 -disposition:a:1 default"
CAMERAS = {
    "hevc.mov": f"{HEVC} -c:a pcm_s16le",
    "ten-bit.mov": "-c:v libx264 -preset ultrafast -pix_fmt yuv422p10le",
    "interlaced.mts": "-c:v libx264 -flags +ildct -vf setfield=tff -c:a ac3",
    "progressive.mts": "-c:v libx264 -pix_fmt yuv420p -c:a ac3",
    "a.mkv": f"{H264} -c:a flac",
    "a.webm": "-c:v libvpx -c:a libopus",
    "rotated.mov": HEVC,
    "variable.mp4": f"{H264} -vf select='gt(t,2.5)+not(mod(n,7))' -vsync vfr",
    "late.mp4": f"{H264} -output_ts_offset 5",
    "several.mov": f"{H264} -timecode 01:00:00:00 {SECOND_TRACK_LEADS}",
    "silent.mov": f"{H264} -an",
    "sound.aiff": "-vn",
}

# Counts the sound played before the beep, leaving out silence: a busy machine cannot change the answer.
EAR = """registerProcessor("ear", class extends AudioWorkletProcessor {
  heard = 0;
  process([[samples = []]]) {
    const level = Math.max(0, ...samples.map(Math.abs));
    if (level > 0.2) this.port.postMessage(this.heard / sampleRate);
    else if (level > 0.003) this.heard += samples.length;
    return level <= 0.2;
  }
});"""

PLAY = """async ({ url, from, listen, script }) => {
  const video = Object.assign(document.createElement("video"), { src: url });
  const until = (name) => new Promise((resolve, reject) => {
    video.addEventListener(name, resolve);
    video.onerror = () => reject(new Error(`${url}: ${video.error.message}`));
  });
  document.body.replaceChildren(video);
  const context = new AudioContext();
  await context.audioWorklet.addModule(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
  const ear = new AudioWorkletNode(context, "ear");
  const heard = new Promise((resolve) => { ear.port.onmessage = ({ data }) => resolve(data); });
  context.createMediaElementSource(video).connect(ear).connect(context.destination);
  await context.resume();
  if (video.readyState < 2) await until("loadeddata");
  const shown = new Promise((resolve) => {
    const check = (_, { mediaTime }) => (mediaTime > 2 ? resolve() : video.requestVideoFrameCallback(check));
    if (video.videoWidth) video.requestVideoFrameCallback(check);
    else resolve();
  });
  video.currentTime = from;
  await Promise.all([until("seeked"), shown]);
  const canvas = new OffscreenCanvas(9, 9).getContext("2d");
  if (video.videoWidth) canvas.drawImage(video, 0, 0, 9, 9);
  await Promise.all([until("ended"), video.play()]);
  const givingUp = new Promise((resolve) => setTimeout(resolve, 10000));
  const beep = listen ? await Promise.race([heard, givingUp]) : null;
  await context.close();
  const level = canvas.getImageData(4, 4, 1, 1).data[0];
  return { duration: video.duration, size: [video.videoWidth, video.videoHeight], level, beep };
}"""


def film(path, options, seconds=SECONDS):
    make(
        path,
        options,
        picture(seconds) + sound(SECONDS, BEEP, hum=0.03) + sound(SECONDS, 1) * ("-map 2" in options),
    )
    return rotate(path) if path.stem == "rotated" else path


def chapters(folder, name):
    """Chapters of 4.3 and 4 seconds, whose sound and picture end apart."""
    codec = "-c:v libx264 -pix_fmt yuv420p"
    second = film(folder / f"{name}2.mp4", codec if name == "alike" else f"{HEVC} -r 25 -s 32x24", 3.6)
    return [film(folder / f"{name}1.mp4", codec, 4.3), second] * 2


def expected(name):
    """The picture has ten frames a second, so it shows the tenth of a second before the place sought."""
    return {
        "duration": pytest.approx(16.6 if name in ("alike", "unlike") else SECONDS, abs=0.12),
        "size": {"rotated.mov": [48, 64], "sound.aiff": [0, 0]}.get(name, [64, 48]),
        "shown": 0 if name == "sound.aiff" else pytest.approx(BEEP - RUN_UP - 0.05, abs=0.08),
        "beep": None if name == "silent.mov" else pytest.approx(RUN_UP, abs=0.06),
    }


def test_what_cameras_write_plays_and_is_in_sync_at_its_end(page, world, tmp_path):
    def prepared(name):
        paths = [film(tmp_path / name, CAMERAS[name])] if name in CAMERAS else chapters(tmp_path, name)
        job = finished(start(world, *paths, name=name))
        assert job.state == "done", job.message
        return job.recording_id

    names = ["alike", "unlike", *CAMERAS]
    with ThreadPoolExecutor(3) as pool:
        ids = dict(zip(names, pool.map(prepared, names), strict=True))
    found = {}
    with Server() as server:
        page.context.add_cookies([{"name": COOKIE, "value": token_for(world.owner), "url": server.url}])
        # A blank page, since Benchside's own would refuse the script that listens.
        page.route("**/blank", lambda route: route.fulfill(content_type="text/html", body="<body>"))
        page.goto(f"{server.url}/blank")
        page.mouse.click(1, 700)  # Browsers play sound only on a page that has been used.
        for name, recording_id in ids.items():
            last_chapter = 0 if name in CAMERAS else 12.6
            played = page.evaluate(
                PLAY,
                {
                    "url": f"/recordings/{recording_id}/media",
                    "from": last_chapter + BEEP - RUN_UP,
                    "script": EAR,
                    "listen": name != "silent.mov",
                },
            )
            found[name] = {"shown": played.pop("level") * 219 / 255 / LEVELS_A_SECOND, **played}
    assert found == {name: expected(name) for name in names}
