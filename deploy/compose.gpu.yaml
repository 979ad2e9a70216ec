# docker compose -f compose.yaml -f compose.gpu.yaml up -d
services:
  worker:
    environment:
      PROOFMILL_DEVICES: cuda:all
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: all, capabilities: [gpu]}
