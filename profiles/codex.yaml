name: codex
command: codex
driver: codex
first_port: 8120
output_routing:
  enabled: true
error_detection:
  additional_patterns:
    - { pattern: API rate limit, code: RATE_LIMIT }
    - { pattern: context length exceeded, code: CONTEXT_OVERFLOW }
