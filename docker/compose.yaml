# REDIS_PASSWORD=... docker compose -f docker/compose.yaml up --build --scale worker=4
x-judge: &judge
  image: judge:0.1.0
  build: { context: .., dockerfile: docker/Dockerfile }
  environment:
    JUDGE_REDIS: redis://:${REDIS_PASSWORD:?choose a password of letters and digits}@redis:6379
  depends_on: [redis]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  restart: unless-stopped

services:
  server:
    <<: *judge
    ports: ["127.0.0.1:8000:8000"] # for a TLS proxy on this host
    volumes: ["data:/data"]
  worker:
    <<: *judge
    command: [worker, --jobs, "1"]
  redis:
    image: redis:7
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD}"] # it holds nothing that must be kept
    user: redis
    cap_drop: [ALL]
    restart: unless-stopped

volumes:
  data:
