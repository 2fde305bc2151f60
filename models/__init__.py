"""Statistical models: functions from frames to estimates."""
