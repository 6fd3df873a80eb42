# The Dagster instance of every workspace. Its storage is SQLite, in the workspace's dagster folder.
# To change a setting for one workspace, put an edited copy of this file in the workspace folder.

telemetry:
  enabled: false

nux:
  enabled: false  # the UI's sign-up dialog

concurrency:
  runs:
    # Models beyond the machine's devices wait on a file lock, which a crash frees. A pool's slot would stay taken.
    max_concurrent_runs: 4

python_logs:
  managed_python_loggers: [glottoscope]
  python_log_level: INFO

retention:
  sensor:
    purge_after_days: 7
