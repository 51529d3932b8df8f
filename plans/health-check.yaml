description: Check many URLs side by side and say which are down
examples: ["health check {urls}", "check the health of {urls}", "run a health check on {urls}"]
inputs:
  urls: { type: array, items: { type: string, format: uri }, minItems: 1 }
  seconds: { type: number, exclusiveMinimum: 0, default: 10, description: How long to wait for each }
steps:
  - id: checks
    use: http.check
    for_each: ${{ inputs.urls }}
    with: { url: "${{ item }}", seconds: "${{ inputs.seconds }}" }
output:
  down: ${{ steps.checks.output.filter(c => !c.ok).map(c => c.url) }}
  checks: ${{ steps.checks.output }}
