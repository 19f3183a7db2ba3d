# The servers render on the CPU. gpu.yaml has the values for GPUs.

# The image that ./run image builds, from a registry of yours. Required.
image: ""

# The names of secrets that you make. docs/operations/fleet-deploy.md shows how.
secrets:
  # With the key url.
  database: scenecast-database
  # With the key tokens.json.
  tokens: scenecast-tokens
  # Of the type kubernetes.io/tls.
  tls: scenecast-tls
  # For the hops from the proxy to the servers and between servers, with the keys tls.crt, tls.key and ca.crt.
  # By default the chart makes one, and keeps it through upgrades.
  serverTls: ""

servers:
  # With autoscaling, the fewest.
  replicas: 3
  # The proxy has a place for this many. Changing it restarts the proxy.
  maxReplicas: 16
  device: software
  # False sends tokens between pods in the clear, which suits only a mesh that encrypts them itself.
  tls: true
  # More for scenecast-server, such as --max-views=100.
  flags: []
  blobCacheGiB: 8
  resources:
    requests: {cpu: "4", memory: 8Gi}
    limits: {memory: 8Gi}
  runtimeClassName: ""
  nodeSelector: {}
  tolerations: []

# It needs these two as metrics of pods, which adapter.yaml gives.
autoscaling:
  enabled: false
  # The mean for each server.
  openViews: 24
  # The share of its time that a server's one renderer is drawing.
  rendererBusy: 600m

proxy:
  image: haproxy:lts
  replicas: 2
  # Connections to each proxy. A program has two, and a page about four.
  maxClients: 20000
  serviceType: LoadBalancer
  port: 7421
  resources:
    requests: {cpu: 500m, memory: 512Mi}

# For browsers, on the proxy's service.
web:
  port: 8421
  # Where they reach it, such as https://render.example.com. Default the name that `scenecast share` used, on port 8421.
  url: ""
  # Other sites that may embed views, such as https://shop.example.com.
  origins: []

# Only the proxy and the servers may then call the servers.
networkPolicy: true
clusterDomain: cluster.local
