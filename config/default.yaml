# The defaults. A project overrides them in .autoresearch/config.yaml; docs/configuration.md explains each.
rotation: [codex, claude]
roles: {}
agents: {}

threshold: 9.0
weights: { correctness: 35, tests: 25, style: 20, security: 10, performance: 10 }
maxRounds: 10
stallRounds: 3

gates: {}
allowRedBase: false
copy: []
tests: { baseFailures: stop, proof: veto, mutants: veto, acceptedChanges: merge }
preview: { pages: [/] }

holdLabels: [do-not-merge, hold, blocked]
needsPerson: { paths: [], exceptions: false }

protect: []
unprotect: []
maxAddedBytes: 5000000

retry: { retries: 10, minDelay: 2s, maxDelay: 60s, waitForQuota: 0s, takeOver: false }
timeouts: { agent: 30m, gate: 20m, mutants: 10m, checks: 30m, settle: 15s }
budget: { time: 4h }

forge: auto
signOff: auto
checks: auto
ignoreChecks: []
afterMerge: propose
pullTitle: "{title}"

sandbox: auto
sandboxReadable: []
sandboxWritable: []
network: { allow: [] }
env: { pass: [] }

optimize:
  { scope: [], offLimits: [], constraints: [], evidence: default, harnessTimeout: 20m, plateau: 5, allowZero: false }

logsDir: .autoresearch/logs
