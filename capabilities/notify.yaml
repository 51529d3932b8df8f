namespace: notify
description: Tell a person, in Slack, through a webhook or on the desktop
timeout: 30s
capabilities:
  slack:
    description: Post a message to Slack through an incoming webhook, whose address is the secret SLACK_WEBHOOK_URL
    effect: write
    examples: ["post {text} to slack", "send {text} to slack"]
    inputs:
      text: &text { type: string, minLength: 1 }
    output: { type: "null" }
    http:
      method: POST
      url: ${{ secrets.SLACK_WEBHOOK_URL }}
      body:
        # Slack would read <!channel> as a mention, <a|b> as a link and *a* as bold.
        text: ${{ inputs.text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;') }}
        mrkdwn: false
        unfurl_links: false
        unfurl_media: false
    select: ${{ null }}

  webhook:
    description: Post a notification as JSON to the webhook whose address is the secret NOTIFY_WEBHOOK_URL
    effect: write
    examples: ["send {text} to my notification webhook"]
    inputs:
      text: *text
      title: { type: string, optional: true }
      event: { type: string, optional: true, description: "What has happened, such as failed" }
      job: { type: string, optional: true }
      schedule: { type: string, optional: true }
    output: { type: "null" }
    http:
      method: POST
      url: ${{ secrets.NOTIFY_WEBHOOK_URL }}
      body:
        event: ${{ inputs.event }}
        title: ${{ inputs.title }}
        text: ${{ inputs.text }}
        job: ${{ inputs.job }}
        schedule: ${{ inputs.schedule }}
    select: ${{ null }}

  desktop:
    description: Show a pop-up notification on this machine's desktop
    effect: write
    examples: ["show a desktop notification saying {text}", "send a desktop notification saying {text}"]
    inputs:
      text: *text
      title: { type: string, minLength: 1, default: behest }
    output: { type: "null" }
    builtin: notify.desktop
