# Kafka, two workers and a feed: docker compose -f docker/compose.yaml up --build
name: streamnb

x-streamnb: &streamnb
  build:
    context: ..
    dockerfile: docker/Dockerfile
  environment:
    STREAMNB_BOOTSTRAP_SERVERS: kafka:9092
    STREAMNB_APP: phishing
    STREAMNB_INPUT: pages
    STREAMNB_LABELS: labels
    STREAMNB_OUTPUT: predictions
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: on-failure
  depends_on:
    topics: {condition: service_completed_successfully}

x-feed: &feed
  <<: *streamnb
  entrypoint: [python, /feed.py]
  volumes: ["./feed.py:/feed.py:ro"]
  init: true
  healthcheck: {disable: true}

services:
  kafka:
    image: apache/kafka:4.1.1
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]
      interval: 10s
      timeout: 30s
      retries: 12

  topics:
    <<: *feed
    command: [topics]
    restart: "no"
    depends_on:
      kafka: {condition: service_healthy}

  worker-1:
    <<: *streamnb
    command: [serve, --instance, worker-1]
    volumes: ["state-1:/state"]
    ports: ["127.0.0.1:9464:9464"]
    stop_grace_period: 30s

  worker-2:
    <<: *streamnb
    command: [serve, --instance, worker-2]
    volumes: ["state-2:/state"]
    ports: ["127.0.0.1:9465:9464"]
    stop_grace_period: 30s

  feed:
    <<: *feed
    command: [send]

volumes:
  kafka:
  state-1:
  state-2:
