# JUDGE_URL=https://cup.example.org REDIS_PASSWORD=... docker compose -f docker/compose.yaml up --build --scale worker=4
x-judge: &judge
  image: judge:0.3.0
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
      JUDGE_TRUSTED_PROXY: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,${JUDGE_TRUSTED_PROXY:-}
      # These are passed on if they are set.
      JUDGE_SMTP:
      JUDGE_MAIL_FROM:
      JUDGE_NO_SIGN_UP:
      JUDGE_PRIVATE:
      JUDGE_DOMAIN:
      JUDGE_SHARE_GAME:
      JUDGE_OIDC_URL:
      JUDGE_OIDC_ID:
      JUDGE_OIDC_SECRET:
      JUDGE_OIDC_NAME:
      JUDGE_OIDC_ONLY:
      JUDGE_OIDC_TRUST_EMAIL:
    ports: ["127.0.0.1:8000:8000"] # for a TLS proxy on this host
    volumes: ["data:/data"]
  worker:
    <<: *judge
    pull_policy: never
    depends_on: [redis, server] # the server's start fills a new volume
    environment:
      <<: *redis
      JUDGE_LIBRARIES: /libraries
    volumes: # for the server's added languages. It has nothing of the server's data but libraries/
      - { type: volume, source: data, target: /libraries, read_only: true, volume: { subpath: libraries } }
    command: [worker, --jobs, "1", --memory, "1500"] # or each would take the host's memory for its own
  redis:
    image: redis:8
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD}"] # it holds nothing that must be kept
    user: redis
    cap_drop: [ALL]
    restart: unless-stopped

volumes:
  data:
