namespace: aws
description: S3, EC2, Lambda and CloudWatch Logs in an AWS account
requires: { program: aws, install: "https://aws.amazon.com/cli/" }
passthrough: [aws]

# aws replaces a value that starts with file:// or http:// by what it finds there, so no input may start like that.
capabilities:
  whoami:
    description: Show the account and the identity in use
    effect: read
    examples: [which AWS account am I using]
    inputs: &account
      profile: &profile { type: string, pattern: '^\w[\w.@+-]*$', optional: true }
      region: &region { type: string, pattern: "^[a-z][a-z0-9-]*$", optional: true }
    output: { type: object, properties: { account: { type: string }, arn: { type: string } } }
    exec:
      argv:
        [
          aws,
          sts,
          get-caller-identity,
          --output=json,
          &as { flag: --profile=, value: "${{ inputs.profile }}" },
          &in { flag: --region=, value: "${{ inputs.region }}" },
        ]
      parse: json
    select: "${{ ({ account: result.Account, arn: result.Arn }) }}"

  s3.buckets:
    description: List S3 buckets
    effect: read
    examples: [list S3 buckets]
    inputs: *account
    output:
      {
        type: array,
        items:
          {
            type: object,
            properties: { name: { type: string }, created_at: &time { type: string, format: date-time } },
          },
      }
    exec: { argv: [aws, s3api, list-buckets, --output=json, *as, *in], parse: json }
    select: "${{ result.Buckets.map(b => ({ name: b.Name, created_at: b.CreationDate })) }}"

  s3.list:
    description: List the objects in an S3 bucket, in the order of their keys
    effect: read
    examples: ["list the objects in the bucket {bucket}"]
    inputs:
      bucket: &bucket { type: string, pattern: "^[a-z0-9][a-z0-9.-]+$" }
      prefix: &text { type: string, not: &address { pattern: "^(fileb?|https?)://" }, optional: true }
      limit: &limit { type: integer, default: 1000, minimum: 1 }
      profile: *profile
      region: *region
    output:
      {
        type: array,
        items: { type: object, properties: { key: { type: string }, size: { type: integer }, modified_at: *time } },
      }
    exec:
      argv:
        [
          aws,
          s3api,
          list-objects-v2,
          "--bucket=${{ inputs.bucket }}",
          { flag: --prefix=, value: "${{ inputs.prefix }}" },
          "--max-items=${{ inputs.limit }}",
          --output=json,
          *as,
          *in,
        ]
      parse: json
    select: "${{ (result?.Contents ?? []).map(o => ({ key: o.Key, size: o.Size, modified_at: o.LastModified })) }}"

  s3.download:
    description: Save an S3 object as a local file, replacing any file there
    effect: destructive
    idempotent: true
    examples: ["download {key} from the bucket {bucket} to {path}"]
    inputs: &transfer
      bucket: *bucket
      key: &key { type: string, minLength: 1 }
      path: { type: string, format: path, not: { pattern: "^(s3|fileb?|https?)://" } }
      profile: *profile
      region: *region
    output: { type: string }
    exec:
      {
        argv:
          [
            aws,
            s3,
            cp,
            &object "s3://${{ inputs.bucket }}/${{ inputs.key }}",
            "${{ inputs.path }}",
            --no-progress,
            *as,
            *in,
          ],
      }

  s3.upload:
    description: Store a local file in S3, replacing any object with that key
    effect: destructive
    idempotent: true
    examples: ["upload {path} to the bucket {bucket} as {key}"]
    inputs: *transfer
    output: { type: string }
    exec: { argv: [aws, s3, cp, "${{ inputs.path }}", *object, --no-progress, *as, *in] }

  s3.delete:
    description: Delete an S3 object
    effect: destructive
    idempotent: true
    examples: ["delete {key} from the bucket {bucket}"]
    inputs: { bucket: *bucket, key: *key, profile: *profile, region: *region }
    output: { type: string }
    exec: { argv: [aws, s3, rm, *object, *as, *in] }

  ec2.list:
    description: List EC2 instances
    effect: read
    examples: [list EC2 instances, "list the EC2 instances in {region}"]
    inputs: *account
    output:
      type: array
      items:
        type: object
        properties:
          id: { type: string }
          name: &maybe { type: [string, "null"] }
          type: { type: string }
          state: { type: string, enum: [pending, running, shutting-down, terminated, stopping, stopped] }
          private_ip: *maybe
          public_ip: *maybe
          launched_at: *time
    exec: { argv: [aws, ec2, describe-instances, --output=json, *as, *in], parse: json }
    select: >-
      ${{ result.Reservations.flatMap(r => r.Instances).map(i => ({ id: i.InstanceId, name: (i.Tags ?? []).find(t => t.Key == 'Name')?.Value ?? null,
        type: i.InstanceType, state: i.State.Name, private_ip: i.PrivateIpAddress ?? null, public_ip: i.PublicIpAddress ?? null, launched_at: i.LaunchTime })) }}

  ec2.start:
    description: Start stopped EC2 instances
    effect: write
    idempotent: true
    examples: ["start the EC2 instance {ids}"]
    inputs: &instances
      ids: { type: array, items: { type: string, pattern: "^i-[0-9a-f]+$" }, minItems: 1 }
      profile: *profile
      region: *region
    output:
      &states { type: array, items: { type: object, properties: { id: { type: string }, state: { type: string } } } }
    exec:
      { argv: [aws, ec2, start-instances, --instance-ids, "${{ inputs.ids }}", --output=json, *as, *in], parse: json }
    select: "${{ result.StartingInstances.map(i => ({ id: i.InstanceId, state: i.CurrentState.Name })) }}"

  ec2.stop:
    description: Stop EC2 instances, which loses what is on their instance stores
    effect: destructive
    idempotent: true
    examples: ["stop the EC2 instance {ids}"]
    inputs: *instances
    output: *states
    exec:
      { argv: [aws, ec2, stop-instances, --instance-ids, "${{ inputs.ids }}", --output=json, *as, *in], parse: json }
    select: "${{ result.StoppingInstances.map(i => ({ id: i.InstanceId, state: i.CurrentState.Name })) }}"

  lambda.list:
    description: List Lambda functions
    effect: read
    examples: [list Lambda functions]
    inputs: *account
    output:
      {
        type: array,
        items:
          {
            type: object,
            properties:
              { name: { type: string }, runtime: *maybe, memory_mb: { type: integer }, modified_at: { type: string } },
          },
      }
    # The query keeps the functions' environments, and so their passwords, out of the log.
    exec:
      argv:
        [
          aws,
          lambda,
          list-functions,
          "--query=Functions[].{name: FunctionName, runtime: Runtime, memory_mb: MemorySize, modified_at: LastModified}",
          --output=json,
          *as,
          *in,
        ]
      parse: json

  logs.search:
    description: Find recent events in a CloudWatch log group, oldest first
    effect: read
    examples: ["search the log group {group} for {pattern}"]
    inputs:
      group: { type: string, not: *address }
      pattern: *text
      minutes: { type: integer, default: 60, minimum: 1, description: How far back to look }
      limit: *limit
      profile: *profile
      region: *region
    output:
      {
        type: array,
        items:
          {
            type: object,
            properties:
              {
                timestamp: { type: integer, description: Milliseconds since 1970 },
                stream: { type: string },
                message: { type: string },
              },
          },
      }
    exec:
      argv:
        [
          aws,
          logs,
          filter-log-events,
          "--log-group-name=${{ inputs.group }}",
          { flag: --filter-pattern=, value: "${{ inputs.pattern }}" },
          "--start-time=${{ Date.now() - inputs.minutes * 60000 }}",
          "--max-items=${{ inputs.limit }}",
          --output=json,
          *as,
          *in,
        ]
      parse: json
    select: "${{ result.events.map(e => ({ timestamp: e.timestamp, stream: e.logStreamName, message: e.message })) }}"
