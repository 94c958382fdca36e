kind: Config
current-context: x
contexts: [{name: x, context: {cluster: c, user: u, namespace: n}}]
clusters:
- name: c
  cluster:
    server: https://api.test
    certificate-authority-data: YWJjZA==
    insecure-skip-tls-verify: false
    extensions: [{name: client.authentication.k8s.io/exec, extension: {a: 1}}]
users:
- name: u
  user:
    tokenFile: token
    as-groups: [g]
    as-user-extra: {k: [v]}
    auth-provider: {name: oidc, config: {id-token: t}}
    exec: {command: ./login, args: [a], env: [{name: A, value: b}], provideClusterInfo: true}
