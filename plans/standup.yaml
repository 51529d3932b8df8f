description: A stand-up summary of your own commits and your work in progress
examples: [standup, standup summary, prepare my standup, make my standup summary, what did I do, what did I work on]
inputs:
  since: { type: string, default: 1 day ago, description: 'An ISO date or time, or such as "3 days ago"' }
  until: { type: string, optional: true }
steps:
  - { id: commits, use: git.mine, with: { since: "${{ inputs.since }}", until: "${{ inputs.until }}" } }
  - { id: changes, use: git.status }
  - { id: branch, use: git.branch }
output:
  branch: ${{ steps.branch.output }}
  done: ${{ steps.commits.output.map(c => c.subject) }}
  in_progress: ${{ steps.changes.output.map(f => f.path) }}
