namespace: kubectl
description: The Kubernetes cluster of the current context
requires: { program: kubectl, install: "https://kubernetes.io/docs/tasks/tools/" }
passthrough: [kubectl]

capabilities:
  pod.list:
    description: List pods, with their phase, readiness and restarts
    effect: read
    examples:
      [
        list pods,
        "list the pods in {namespace}",
        { say: list the pods in all namespaces, with: { all_namespaces: true } },
      ]
    inputs: &listing
      namespace: &text { type: string, optional: true }
      context: *text
      all_namespaces: { type: boolean, optional: true }
      selector: { type: string, optional: true, description: "Labels, such as app=web" }
    output:
      type: array
      items:
        type: object
        properties:
          name: { type: string }
          namespace: { type: string }
          phase: { type: string, enum: [Pending, Running, Succeeded, Failed, Unknown] }
          ready: { type: boolean }
          waiting: { type: [string, "null"], description: "Why a container is not running, such as CrashLoopBackOff" }
          restarts: { type: integer }
          node: { type: [string, "null"] }
          created_at: { type: string, format: date-time }
    exec:
      argv:
        - kubectl
        - get
        - pods
        - --output=json
        - &namespace { flag: --namespace=, value: "${{ inputs.namespace }}" }
        - &context { flag: --context=, value: "${{ inputs.context }}" }
        - &everywhere { flag: --all-namespaces, value: "${{ inputs.all_namespaces }}" }
        - &selector { flag: --selector=, value: "${{ inputs.selector }}" }
      parse: json
    select: >-
      ${{ result.items.map(p => ({ name: p.metadata.name, namespace: p.metadata.namespace, phase: p.status.phase,
        ready: (p.status.conditions ?? []).some(c => c.type == 'Ready' && c.status == 'True'),
        waiting: (p.status.containerStatuses ?? []).map(c => c.state?.waiting?.reason).find(reason => reason) ?? null,
        restarts: (p.status.containerStatuses ?? []).map(c => c.restartCount).sum(),
        node: p.spec.nodeName ?? null, created_at: p.metadata.creationTimestamp })) }}

  pod.logs:
    description: Show the last lines that a pod wrote
    effect: read
    examples: ["show the logs of the pod {pod}", "show the last {lines} log lines of the pod {pod}"]
    inputs:
      pod: &name { type: string }
      container: *text
      lines: { type: integer, default: 100, minimum: 0 }
      previous: { type: boolean, optional: true, description: Those from before the last restart }
      namespace: *text
      context: *text
    output: { type: string }
    exec:
      argv:
        [
          kubectl,
          logs,
          "${{ inputs.pod }}",
          "--tail=${{ inputs.lines }}",
          { flag: --container=, value: "${{ inputs.container }}" },
          { flag: --previous, value: "${{ inputs.previous }}" },
          *namespace,
          *context,
        ]

  deployment.list:
    description: List deployments, with their replicas and images
    effect: read
    examples: [list deployments, "list the deployments in {namespace}"]
    inputs: *listing
    output:
      type: array
      items:
        type: object
        properties:
          {
            name: { type: string },
            namespace: { type: string },
            replicas: { type: integer },
            ready: { type: integer },
            images: &strings { type: array, items: { type: string } },
          }
    exec:
      { argv: [kubectl, get, deployments, --output=json, *namespace, *context, *everywhere, *selector], parse: json }
    select: >-
      ${{ result.items.map(d => ({ name: d.metadata.name, namespace: d.metadata.namespace, replicas: d.spec.replicas,
        ready: d.status?.readyReplicas ?? 0, images: d.spec.template.spec.containers.map(c => c.image) })) }}

  deployment.scale:
    description: Set how many replicas a deployment has
    effect: write
    idempotent: true
    examples: ["scale {deployment} to {replicas} replicas"]
    inputs: { deployment: *name, replicas: { type: integer, minimum: 0 }, namespace: *text, context: *text }
    output: { type: string }
    exec:
      {
        argv:
          [
            kubectl,
            scale,
            "deployment/${{ inputs.deployment }}",
            "--replicas=${{ inputs.replicas }}",
            *namespace,
            *context,
          ],
      }

  deployment.restart:
    description: Replace a deployment's pods, a few at a time
    effect: write
    examples: ["restart the deployment {deployment}"]
    inputs: { deployment: *name, namespace: *text, context: *text }
    output: { type: string }
    exec: { argv: [kubectl, rollout, restart, "deployment/${{ inputs.deployment }}", *namespace, *context] }

  event.list:
    description: List the cluster's recent events and warnings, oldest first
    effect: read
    examples: [list kubernetes events, "list the events in {namespace}"]
    inputs: *listing
    output:
      type: array
      items:
        type: object
        properties:
          {
            type: { type: string },
            reason: { type: string },
            object: { type: string },
            message: { type: string },
            at: { type: string, format: date-time },
          }
    exec: { argv: [kubectl, get, events, --output=json, *namespace, *context, *everywhere, *selector], parse: json }
    select: >-
      ${{ result.items.map(e => ({ type: e.type ?? '', reason: e.reason ?? '', object: e.involvedObject.kind + '/' + e.involvedObject.name,
        message: e.message ?? '', at: e.lastTimestamp ?? e.eventTime ?? e.metadata.creationTimestamp })).sortBy(e => e.at) }}

  get:
    description: Fetch whole resources of any kind but secrets, such as services, nodes or ingresses
    effect: read
    examples: ["get the kubernetes {kind}"]
    inputs:
      # A read needs no approval, and its output goes to the log.
      kind: { type: string, pattern: "^[a-z][a-z0-9.-]*$", not: { pattern: '^secrets?(\.|$)' } }
      name: { type: string, pattern: "^[^/]+$", optional: true }
      namespace: *text
      context: *text
      all_namespaces: { type: boolean, optional: true }
      selector: *text
    output: { type: array, items: { type: object } }
    exec:
      {
        argv:
          [
            kubectl,
            get,
            "${{ inputs.kind }}",
            "${{ inputs.name }}",
            --output=json,
            *namespace,
            *context,
            *everywhere,
            *selector,
          ],
        parse: json,
      }
    select: "${{ result.kind == 'List' ? result.items : [result] }}"

  context.list:
    description: List the clusters that kubectl knows
    effect: read
    examples: [list kubernetes contexts, which kubernetes context am I in]
    output:
      type: array
      items:
        {
          type: object,
          properties:
            {
              name: { type: string },
              cluster: { type: string },
              namespace: { type: string },
              current: { type: boolean },
            },
        }
    exec: { argv: [kubectl, config, view, --output=json], parse: json }
    select: >-
      ${{ (result.contexts ?? []).map(c => ({ name: c.name, cluster: c.context.cluster, namespace: c.context.namespace ?? 'default',
        current: c.name == result['current-context'] })) }}

  apply:
    description: Create or update the resources in a file or folder
    effect: write
    idempotent: true
    examples: ["apply {file} to the cluster"]
    inputs: { file: { type: string, format: path, not: { pattern: "^https?://" } }, namespace: *text, context: *text }
    output: *strings
    exec: { argv: [kubectl, apply, "--filename=${{ inputs.file }}", *namespace, *context], parse: lines }

  delete:
    description: Delete a resource from the cluster
    effect: destructive
    examples: ["delete the kubernetes {kind} {name}"]
    inputs: { kind: *name, name: *name, namespace: *text, context: *text }
    output: { type: string }
    exec: { argv: [kubectl, delete, "${{ inputs.kind }}", "${{ inputs.name }}", *namespace, *context] }
