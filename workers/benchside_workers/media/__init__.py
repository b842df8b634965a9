"""Reading recordings with ffmpeg: what a file holds, the copies made of it, and cuts for models."""
