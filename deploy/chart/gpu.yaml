# One NVIDIA GPU for each server, through NVIDIA's device plugin.
servers:
  # It stops rather than fall back to software.
  device: gpu
  runtimeClassName: nvidia
  resources:
    requests: {cpu: "6", memory: 16Gi}
    limits: {memory: 16Gi, nvidia.com/gpu: 1}
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}

autoscaling:
  openViews: 40
