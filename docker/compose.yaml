# JUDGE_URL=https://cup.example.org REDIS_PASSWORD=... docker compose -f docker/compose.yaml up --build --scale worker=4
x-judge: &judge
  image: judge:0.2.0
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  restart: unless-stopped

x-redis: &redis
  JUDGE_REDIS: redis://:${REDIS_PASSWORD:?choose a password of letters and digits}@redis:6379

services:
  server:
    <<: *judge
    build: { context: .., dockerfile: docker/Dockerfile } # here alone, since two builds of one tag race
    depends_on: [redis]
    environment:
      <<: *redis
      JUDGE_URL: ${JUDGE_URL:?give the address that entrants will use}
      # The host's proxy arrives from the network's gateway. Nobody else can reach a port on loopback.
      JUDGE_TRUSTED_PROXY: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
      JUDGE_SMTP:
      JUDGE_MAIL_FROM:
    ports: ["127.0.0.1:8000:8000"] # for a TLS proxy on this host
    volumes: ["data:/data"]
  worker:
    <<: *judge
    pull_policy: never
    depends_on: [redis]
    environment: *redis
    command: [worker, --jobs, "1", --memory, "1500"] # or each would take the host's memory for its own
  redis:
    image: redis:8
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD}"] # it holds nothing that must be kept
    user: redis
    cap_drop: [ALL]
    restart: unless-stopped

volumes:
  data:
