name: gpt5
driver: model
model: gpt-5.6-sol
output_routing:
  enabled: true
