description: Count the TODO, FIXME and HACK notes in the code and list the files with most
examples: [todo report, make a todo report, technical debt report]
inputs:
  path: { type: string, format: path, default: . }
  markers: { type: array, items: { type: string }, default: [TODO, FIXME, HACK] }
steps:
  - id: found
    use: text.files
    for_each: ${{ inputs.markers }}
    with: { pattern: "${{ item }}", path: "${{ inputs.path }}" }
output: >-
  ${{ steps.found.output.map((files, index) => ({
    marker: inputs.markers[index],
    count: files.map(f => f.matches).sum(),
    most_in: files.sortBy(f => -f.matches).slice(0, 3).map(f => f.path)
  })) }}
