"""A custom runner for a small vision model on this machine. It needs torch, torchvision and transformers.

benchside evaluate --dataset session01 --only-video \\
    --model custom:HuggingFaceTB/SmolVLM-256M-Instruct --custom-runner examples/smolvlm.py
"""

from functools import cache

import av
from transformers import AutoModelForImageTextToText, AutoProcessor

FRAMES = 4


@cache
def load(model_name):
    processor = AutoProcessor.from_pretrained(model_name, do_image_splitting=False)
    return processor, AutoModelForImageTextToText.from_pretrained(model_name)


def pictures(video_path):
    """Evenly spaced, each with its time in the file."""
    with av.open(video_path) as video:
        count = video.streams.video[0].frames
        wanted = {(2 * n + 1) * count // (2 * FRAMES) for n in range(FRAMES)}
        return [
            (frame.time, frame.to_image()) for n, frame in enumerate(video.decode(video=0)) if n in wanted
        ]


def run_your_model(video_path, prompt, model_name, custom_config=None):
    processor, model = load(model_name)
    content = []
    for time, picture in pictures(video_path) if video_path else []:
        content += [{"type": "text", "text": f"At {time:.0f}s:"}, {"type": "image", "image": picture}]
    inputs = processor.apply_chat_template(
        [{"role": "user", "content": [*content, {"type": "text", "text": prompt}]}],
        add_generation_prompt=True,
        tokenize=True,
        return_dict=True,
        return_tensors="pt",
    )
    output = model.generate(**inputs, max_new_tokens=32, do_sample=False)
    return processor.decode(output[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True)
