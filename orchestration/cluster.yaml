# The Dagster instance for several machines that share the workspace folder. Every machine needs both variables:
#   GLOTTOSCOPE_POSTGRES_URL=postgresql://USER:PASSWORD@127.0.0.1:5432/DATABASE
#   GLOTTOSCOPE_REDIS_URL=redis://127.0.0.1:6379/0

telemetry:
  enabled: false

nux:
  enabled: false  # the UI's sign-up dialog

storage:
  postgres:
    postgres_url: {env: GLOTTOSCOPE_POSTGRES_URL}

run_launcher:
  module: orchestration.celery_launcher
  class: RoutingCeleryRunLauncher
  config:
    broker: {env: GLOTTOSCOPE_REDIS_URL}
    backend: {env: GLOTTOSCOPE_REDIS_URL}
    default_queue: cpu
    config_source:
      # A worker holds no run in reserve, so killing it strands none.
      worker_prefetch_multiplier: 1
      worker_disable_prefetch: true

concurrency:
  runs:
    max_concurrent_runs: 64

# A run whose worker died is tried again, and keeps what it had finished. A model that fails is not.
run_retries:
  enabled: true
  max_retries: 2
  retry_on_asset_or_op_failure: false

python_logs:
  managed_python_loggers: [glottoscope]
  python_log_level: INFO

retention:
  sensor:
    purge_after_days: 7
