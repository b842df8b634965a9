FROM python:3.11-slim-bookworm

# `whisperx` adds WhisperX and PyTorch, which is about 8 GB.
ARG REQUIREMENTS=base

RUN apt-get update \
    && apt-get install --yes --no-install-recommends ffmpeg \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home benchside \
    && install --directory --owner benchside /data

COPY requirements/${REQUIREMENTS}.txt /source/requirements.txt
RUN pip install --no-cache-dir --no-deps --requirement /source/requirements.txt
COPY . /source
RUN pip install --no-cache-dir --no-deps /source

USER 1000
WORKDIR /data
VOLUME /data
ENV BENCHSIDE_HOME=/data/home BENCHSIDE_CACHE=/data/cache HF_HOME=/data/cache/huggingface
EXPOSE 8000
HEALTHCHECK --start-period=30s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz', timeout=10)"]
ENTRYPOINT ["benchside"]
CMD ["serve", "--host", "0.0.0.0"]
