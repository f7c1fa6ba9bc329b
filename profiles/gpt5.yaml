name: gpt5
driver: model
model: gpt-5
output_routing:
  enabled: true
