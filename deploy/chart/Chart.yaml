apiVersion: v2
name: scenecast
description: A fleet of Scenecast servers behind HAProxy, on a PostgreSQL that you provide
version: 0.1.0
kubeVersion: ">=1.25.0-0"
