version: 1
currency: EUR
timezone: Asia/Shanghai
prices:
- {model: a10, perHour: 1}
- {model: a10, perHour: 3, from: 2024-03-09T03:30:05Z}
server:
  listen: 127.0.0.1:0
  database: ledger.db
  cluster: default
  tls: {cert: tls.crt, key: tls.key}
  retention: 36500d
  requestRetention: 2w
  usageInterval: 30s
  access:
    tokens: true
    audiences: [xpuview]
    anonymous: true
    proxies: [192.0.2.0/24]
    userHeader: Remote-User
    groupsHeader: Remote-Groups
    hosts: [gpus.example.com]
    origins: ["https://portal.example.com"]
    cacheFor: 1m
  limits:
    bodySize: 2Mi
    connections: 500
    connectionsPerClient: 50
    streams: 20
    reportRows: 5000
    requestsPerSecond: 10
    patience: 20s
webhooks:
  secretFile: webhook.secret
  ca: authorities.pem
  receivers:
  - url: https://billing.example.com/gpu
    secretFile: billing.secret
    form: model
    events: [ended]
    requests: true
    namespaces: [vision]
  allow: ["https://*.apps.example.com/hooks"]
  allowedForm: full
