models:
  - name: fct_alert_deliveries
    description: One row per alert and notification target, runs that published nothing included.
    columns:
      - name: audit_id
        description: '{{ doc("audit_id") }}'
      - name: alert_id
        description: The alert, as in `fct_alerts`.
      - name: target_id
        description: A hash of the entry in `alerts.notify`. The address itself is never stored.
      - name: service
        description: The kind of target, such as Slack.
      - name: kind
        description: The kind of alert.
      - name: model_name
        description: The model concerned, or `all`.
      - name: message
        description: What the alert said when it was first raised.
      - name: tries
        description: How often sending was tried.
      - name: sent_at
        description: When the target accepted it, in UTC. Null while it has not.
