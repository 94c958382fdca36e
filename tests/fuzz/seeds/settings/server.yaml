timezone: Europe/Berlin
prices:
- {model: h100, perHour: 2.5, from: 2026-03-01}
- {model: h100, perHour: 2, from: "2026-10-25T02:30:00.5+02:00"}
server:
  listen: "[::]:8750"
  database: ledger.db
  cluster: prod
  tls: {cert: tls.crt, key: tls.key}
  retention: 57w1d
  requestRetention: 1d12h
  usageInterval: 15s
  access:
    tokens: true
    audiences: [xpuview]
    anonymous: false
    proxies: [10.0.0.0/8, "fd00::/64"]
    userHeader: X-User
    groupsHeader: X-Groups
    hosts: [gpus.example]
    origins: ["https://portal.example:8443"]
    cacheFor: 0s
  limits: {bodySize: 1Mi, connections: 9, connectionsPerClient: 8, streams: 7, requestsPerSecond: 0, patience: 10s}
webhooks:
  secretFile: all.secret
  ca: ca.pem
  receivers:
  - url: https://me:p%40ss@hooks.example/in?key=1#top
  - {url: "http://b.example", secretFile: b, form: model, events: [ended], requests: true, namespaces: [vision]}
  allow: ["https://*.example/a%20b/c;d/"]
  allowedForm: full
