# behest's settings. Everything here is optional, and a change applies from the next command on.

# The model that drafts plans: any OpenAI-compatible endpoint. `behest config model` fills this in.
# model:
#   base_url: http://localhost:11434/v1
#   name: qwen3:4b
#   api_key_env: MY_MODEL_KEY        # the variable, or the line in .env, that holds the key
#   embeddings: nomic-embed-text     # adds vector search
#   look: shapes                     # what it sees of your files: shapes (names and types), samples or off

# With no rules, reads run and everything else asks first.
# policy:
#   rules:                           # the first match wins
#     - { match: "git.push", action: deny }
#     - { match: "git.*", effect: write, action: allow }
#   paths: ["~/work"]                # the folders that steps may touch
#   programs: [git, npm]             # the programs that steps may start
#   hosts: ["*.example.com"]         # the hosts that steps may reach

# The copies of deleted and replaced files that let `behest undo` take a job back.
# undo:
#   keep: true                       # false keeps nothing
#   max_size: 1GB                    # for all jobs together; a larger change is not kept
#   max_age: 7d

# What to call when a scheduled or background job fails or waits for a person. See docs/guides/schedules.md.
# notify: notify.desktop             # or notify.slack, notify.webhook, any other capability, or a list

# concurrency: 8                     # steps at once
# effects: { "kubectl.get*": read }  # overrides what a manifest or an import declares
# disabled: ["sys.run"]              # capabilities that are switched off
