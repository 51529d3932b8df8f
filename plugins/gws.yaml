namespace: gws
description: Google Drive, Gmail, Calendar and Sheets
requires: { program: gws, install: "npm install --global @googleworkspace/cli" }
passthrough: [gws]

capabilities:
  drive.list:
    description: List or search the files in Google Drive
    effect: read
    examples: [list my Google Drive files]
    inputs:
      query:
        {
          type: string,
          default: trashed = false,
          description: "In Drive's query language, such as name contains 'budget'",
        }
      limit: &limit { type: integer, default: 25, minimum: 1, maximum: 500 }
    output:
      {
        type: array,
        items:
          {
            type: object,
            properties: { id: { type: string }, name: { type: string }, mimeType: { type: string } },
            additionalProperties: true,
          },
      }
    exec:
      {
        argv: [gws, drive, files, list, --params, "${{ JSON.stringify({ q: inputs.query, pageSize: inputs.limit }) }}"],
        parse: json,
      }
    select: ${{ result.files ?? [] }}

  gmail.search:
    description: Find the ids of Gmail messages
    effect: read
    examples: ["search Gmail for {query}"]
    inputs: { query: { type: string, description: As in Gmail's search box }, limit: *limit }
    output: { type: array, items: { type: object, properties: { id: { type: string }, threadId: { type: string } } } }
    exec:
      argv:
        [
          gws,
          gmail,
          users,
          messages,
          list,
          --params,
          "${{ JSON.stringify({ userId: 'me', q: inputs.query, maxResults: inputs.limit }) }}",
        ]
      parse: json
    select: ${{ result.messages ?? [] }}

  gmail.show:
    description: Show a Gmail message's sender, subject and opening words
    effect: read
    examples: ["show the Gmail message {id}"]
    inputs: { id: { type: string } }
    output:
      {
        type: object,
        properties: { from: &maybe { type: [string, "null"] }, subject: *maybe, snippet: { type: string } },
      }
    exec:
      {
        argv:
          [
            gws,
            gmail,
            users,
            messages,
            get,
            --params,
            "${{ JSON.stringify({ userId: 'me', id: inputs.id, format: 'metadata' }) }}",
          ],
        parse: json,
      }
    select: >-
      ${{ ({ from: result.payload.headers.find(h => h.name.toLowerCase() == 'from')?.value ?? null,
        subject: result.payload.headers.find(h => h.name.toLowerCase() == 'subject')?.value ?? null, snippet: result.snippet ?? '' }) }}

  gmail.send:
    description: Send an email, which cannot be called back
    effect: destructive
    examples: ["email {to} with the subject {subject} saying {body}"]
    inputs: { to: { type: string }, subject: { type: string }, body: { type: string } }
    output: { type: object }
    exec:
      {
        argv:
          [gws, gmail, +send, "--to=${{ inputs.to }}", "--subject=${{ inputs.subject }}", "--body=${{ inputs.body }}"],
        parse: json,
      }

  calendar.list:
    description: List the coming events of the main calendar
    effect: read
    examples: [what is next on my Google calendar]
    inputs: { limit: *limit }
    output:
      {
        type: array,
        items:
          {
            type: object,
            properties: { id: { type: string }, title: *maybe, start: { type: string }, end: { type: string } },
          },
      }
    exec:
      argv:
        [
          gws,
          calendar,
          events,
          list,
          --params,
          "${{ JSON.stringify({ calendarId: 'primary', timeMin: now(), singleEvents: true, orderBy: 'startTime', maxResults: inputs.limit }) }}",
        ]
      parse: json
    select: "${{ (result.items ?? []).map(e => ({ id: e.id, title: e.summary ?? null, start: e.start.dateTime ?? e.start.date, end: e.end.dateTime ?? e.end.date })) }}"

  sheets.read:
    description: Read a range of a Google spreadsheet, as rows of cells
    effect: read
    examples: ["read {range} from the spreadsheet {spreadsheet}"]
    inputs:
      {
        spreadsheet: { type: string, description: Its id },
        range: { type: string, description: "Such as Sheet1!A1:C10" },
      }
    output: { type: array, items: { type: array, items: { type: string } } }
    exec:
      argv:
        [
          gws,
          sheets,
          spreadsheets,
          values,
          get,
          --params,
          "${{ JSON.stringify({ spreadsheetId: inputs.spreadsheet, range: inputs.range }) }}",
        ]
      parse: json
    select: ${{ result.values ?? [] }}
