#include "server/base/telemetry/metrics_server.h"

#include <cmath>

#include <civetweb.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

namespace scenecast::telemetry {
namespace {

prometheus::ClientMetric MetricOf(const char* stage, const Histogram& histogram) {
  prometheus::ClientMetric metric;
  metric.label.push_back({"stage", stage});
  for (size_t i = 0; i <= Histogram::kBounds.size(); ++i) {
    auto& bucket = metric.histogram.bucket.emplace_back();
    bucket.cumulative_count = metric.histogram.sample_count = histogram.CountUpTo(i);
    bucket.upper_bound = i < Histogram::kBounds.size() ? Histogram::kBounds.at(i) : HUGE_VAL;
  }
  metric.histogram.sample_sum = static_cast<double>(histogram.microseconds()) / 1e6;
  return metric;
}

std::string MetricsOf(const MetricsSource& source) {
  std::vector<prometheus::MetricFamily> families;
  for (const Reading& reading : source.read()) {
    auto& family = families.emplace_back();
    family.name = std::string("scenecast_") + reading.name + (reading.counter ? "_total" : "");
    family.type = reading.counter ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge;
    auto& metric = family.metric.emplace_back();
    metric.counter.value = metric.gauge.value = static_cast<double>(reading.value);
  }
  auto& stages = families.emplace_back();
  stages.name = "scenecast_stage_seconds";
  stages.type = prometheus::MetricType::Histogram;
  for (const auto& [name, histogram] : source.timings.ByName())
    stages.metric.push_back(MetricOf(name, *histogram));
  return prometheus::TextSerializer().Serialize(families);
}

struct Running {
  explicit Running(MetricsSource given) : source(std::move(given)) {}
  Running(const Running&) = delete;
  ~Running() { mg_stop(context); }

  std::pair<int, std::string> Answer(std::string_view path) {
    if (path == "/metrics") return {200, MetricsOf(source)};
    if (path != "/health" && path != "/live")
      return {404, "there are /metrics, /health and /live\n"};
    const Health health = source.health();
    if (health == Health::kCannotRender) return {503, "no render worker starts\n"};
    // A restart would not empty the disk.
    if (path == "/live") return {200, "alive\n"};
    health_asked = SteadyNow();
    if (health == Health::kCannotStore) return {503, "the disk is full or failing\n"};
    // With 404, HAProxy lets open calls go on.
    if (health == Health::kNoNewCalls) return {404, "starting, stopping or without its lease\n"};
    return {200, "ready\n"};
  }

  const MetricsSource source;
  std::atomic<Instant> health_asked = Instant();
  mg_context* context = nullptr;
};

int Serve(mg_connection* connection) {
  const mg_request_info& request = *mg_get_request_info(connection);
  const auto [status, body] = static_cast<Running*>(request.user_data)
                                  ->Answer(request.local_uri == nullptr ? "" : request.local_uri);
  const std::string response =
      "HTTP/1.1 " + std::to_string(status) + " " + mg_get_response_code_text(connection, status) +
      "\r\nContent-Type: text/plain; charset=utf-8\r\nConnection: close\r\nContent-Length: " +
      std::to_string(body.size()) + "\r\n\r\n" + body;
  mg_write(connection, response.data(), response.size());
  return status;
}

}  // namespace

absl::StatusOr<MetricsServer> ServeMetrics(const std::string& address, MetricsSource source) {
  const auto running = std::make_shared<Running>(std::move(source));
  // A client that says nothing must not keep a proxy's check waiting.
  const char* options[] = {"listening_ports",    address.c_str(), "num_threads", "4",
                           "request_timeout_ms", "2000",          nullptr};
  mg_callbacks callbacks{};
  callbacks.begin_request = Serve;
  // A port alone would open it to every network.
  if (address.find(':') != std::string::npos)
    running->context = mg_start(&callbacks, running.get(), options);
  mg_server_port port{};
  if (running->context == nullptr || mg_get_server_ports(running->context, 1, &port) != 1)
    return absl::UnavailableError("cannot serve metrics on " + address +
                                  "; it must be a free IP:PORT");
  return MetricsServer{port.port, [self = running.get()] { return self->health_asked.load(); },
                       running};
}

}  // namespace scenecast::telemetry
