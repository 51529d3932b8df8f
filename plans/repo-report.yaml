description: A repository at a glance, with its branch, changes, commits, contributors and largest files
examples: [repository report, make a repository report, report on this repository, repository overview]
inputs:
  limit: { type: integer, minimum: 1, default: 5, description: Rows in each list }
steps:
  - { id: branch, use: git.branch }
  - { id: changes, use: git.status }
  - { id: commits, use: git.log, with: { limit: "${{ inputs.limit }}" } }
  - { id: contributors, use: git.contributors, with: { limit: "${{ inputs.limit }}" } }
  - { id: largest, use: fs.find, with: { sort: largest, limit: "${{ inputs.limit }}" } }
output:
  branch: ${{ steps.branch.output }}
  uncommitted_files: ${{ steps.changes.output.length }}
  commits: "${{ steps.commits.output.map(c => ({ hash: c.hash, author: c.author, subject: c.subject })) }}"
  contributors: ${{ steps.contributors.output }}
  largest_files: "${{ steps.largest.output.map(f => ({ path: f.path, size: f.size })) }}"
