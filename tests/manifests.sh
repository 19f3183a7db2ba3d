#!/usr/bin/env bash
# Checks the chart, the Compose files and the alert rules with the tools that read them. The chart is installed into a
# Kubernetes API server on loopback, which validates and admits it but runs no pod.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

for tool in helm kubectl kube-apiserver etcd docker-compose haproxy openssl promtool; do
  command -v "$tool" > /dev/null && continue
  echo "This needs $tool on PATH. docs/operations/fleet-deploy.md says where to get it." >&2
  exit 1
done

work=$(mktemp -d)
started=()
finish() {
  local pid
  for pid in "${started[@]}"; do
    kill -KILL "$pid" 2> /dev/null || true
    wait "$pid" 2> /dev/null || true
  done
  rm -rf "$work"
}
trap finish EXIT

free_port() { /usr/bin/python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'; }

openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 \
  -keyout "$work/tls.key" -out "$work/tls.crt" 2> /dev/null
check_proxy() {
  SCENECAST_BIND=127.0.0.1:7421 SCENECAST_WEB_BIND=127.0.0.1:8421 SCENECAST_CERT=$work/tls.crt \
    SCENECAST_SERVER_CA=$work/tls.crt haproxy -c -q -f "$1" -f "$2"
}

echo "Alert rules, and the dashboard's queries"
promtool test rules tests/monitoring/alerts_test.yaml > "$work/alerts.log" || { cat "$work/alerts.log" >&2 && exit 1; }
/usr/bin/python3 - deploy/monitoring/dashboard.json > "$work/queries.yaml" << 'END'
import json, sys
queries = [target["expr"] for panel in json.load(open(sys.argv[1]))["panels"] for target in panel["targets"]]
print(json.dumps({"groups": [{"name": "dashboard", "rules": [
    {"record": f"query{i}", "expr": query.replace("$__rate_interval", "5m")} for i, query in enumerate(queries)]}]}))
END
promtool check rules "$work/queries.yaml" > /dev/null

echo "Compose"
docker-compose -f deploy/compose.yaml config --quiet
SCENECAST_DATABASE_PASSWORD=x SCENECAST_USER=1:1 docker-compose -f deploy/fleet/compose.yaml config --quiet
check_proxy deploy/chart/haproxy.cfg deploy/fleet/servers.cfg

store=http://127.0.0.1:$(free_port)
port=$(free_port)
token=$(openssl rand -hex 16)
echo "$token,admin,admin,system:masters" > "$work/tokens.csv"
etcd --data-dir "$work/etcd" --listen-client-urls "$store" --advertise-client-urls "$store" \
  --listen-peer-urls "http://127.0.0.1:$(free_port)" 2> "$work/etcd.log" &
started+=($!)
kube-apiserver --etcd-servers "$store" --bind-address 127.0.0.1 --secure-port "$port" \
  --advertise-address 127.0.0.1 --endpoint-reconciler-type none --service-cluster-ip-range 10.0.0.0/24 \
  --tls-cert-file "$work/tls.crt" --tls-private-key-file "$work/tls.key" --token-auth-file "$work/tokens.csv" \
  --service-account-key-file "$work/tls.crt" --service-account-signing-key-file "$work/tls.key" \
  --service-account-issuer test 2> "$work/api.log" &
started+=($!)
export KUBECONFIG=$work/config NO_PROXY=127.0.0.1
{
  kubectl config set-cluster test --server "https://127.0.0.1:$port" --certificate-authority "$work/tls.crt"
  kubectl config set-credentials admin --token "$token"
  kubectl config set-context test --cluster test --user admin
  kubectl config use-context test
} > /dev/null
for ((tries = 0; tries < 120; tries++)); do
  kubectl get --raw /readyz &> /dev/null && break
  sleep 0.5
done
kubectl get --raw /readyz > /dev/null || { tail "$work/api.log" >&2 && exit 1; }

# check NAME [HELM FLAG...]
check() {
  echo "The chart, for $1"
  local flags=(--namespace "$1" --set image=localhost/scenecast "${@:2}") file
  helm lint --strict --quiet deploy/chart "${flags[@]}"
  kubectl create namespace "$1" > /dev/null
  kubectl label namespace "$1" pod-security.kubernetes.io/warn=restricted > /dev/null
  helm template scenecast deploy/chart "${flags[@]}" |
    kubectl apply --namespace "$1" --dry-run=server --validate=strict --warnings-as-errors -f -
  helm install scenecast deploy/chart "${flags[@]}" > /dev/null
  for file in haproxy servers; do
    kubectl get configmap scenecast-proxy --namespace "$1" -o "jsonpath={.data.$file\.cfg}" > "$work/$file.cfg"
  done
  check_proxy "$work/haproxy.cfg" "$work/servers.cfg"
  # An upgrade keeps the servers' certificate, which has the names by which they are reached.
  secret() { kubectl get secret scenecast-server-tls --namespace "$1" -o "jsonpath={.data.$2\.crt}" | base64 -d; }
  secret "$1" ca > "$work/ca.crt"
  helm upgrade scenecast deploy/chart "${flags[@]}" > /dev/null
  for file in scenecast-server "scenecast-server-0.scenecast-server.$1.svc.cluster.local"; do
    secret "$1" tls | openssl verify -CAfile "$work/ca.crt" -verify_hostname "$file" > /dev/null
  done
}
check cpu
check gpu --values deploy/chart/gpu.yaml --set autoscaling.enabled=true \
  --set 'web.port=443,web.url=https://example.com,web.origins[0]=https://example.org'
echo "All is well."
