# Gives the worker WhisperX and an NVIDIA GPU: docker compose -f compose.yaml -f deploy/compose.gpu.yaml up --build
services:
  worker:
    build:
      args: { REQUIREMENTS: whisperx }
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]
