name: claude
command: claude
driver: claude
first_port: 8100
output_routing:
  enabled: true
error_detection:
  additional_patterns:
    - { pattern: API rate limit, code: RATE_LIMIT }
    - { pattern: context length exceeded, code: CONTEXT_OVERFLOW }
