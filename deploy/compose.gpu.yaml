# docker compose -f compose.yaml -f compose.gpu.yaml up -d
services:
  worker:
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: all, capabilities: [gpu]}
