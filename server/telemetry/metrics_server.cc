#include "server/telemetry/metrics_server.h"

#include <cmath>

#include <prometheus/exposer.h>
#include <prometheus/metric_family.h>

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

class Source final : public prometheus::Collectable {
 public:
  Source(std::function<std::vector<Reading>()> read, const Timings& timings)
      : read_(std::move(read)), timings_(timings) {}

  std::vector<prometheus::MetricFamily> Collect() const override {
    std::vector<prometheus::MetricFamily> families;
    for (const Reading& reading : read_()) {
      auto& family = families.emplace_back();
      family.name = std::string("scenecast_") + reading.name + (reading.counter ? "_total" : "");
      family.type =
          reading.counter ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge;
      auto& metric = family.metric.emplace_back();
      metric.counter.value = metric.gauge.value = static_cast<double>(reading.value);
    }
    auto& stages = families.emplace_back();
    stages.name = "scenecast_stage_seconds";
    stages.type = prometheus::MetricType::Histogram;
    for (const auto& [name, histogram] : timings_.ByName())
      stages.metric.push_back(MetricOf(name, *histogram));
    return families;
  }

 private:
  const std::function<std::vector<Reading>()> read_;
  const Timings& timings_;
};

struct Running {
  Running(const std::string& address, std::shared_ptr<Source> given)
      : source(std::move(given)), exposer(address, 2) {
    exposer.RegisterCollectable(source);
  }

  const std::shared_ptr<Source> source;
  prometheus::Exposer exposer;
};

}  // namespace

absl::StatusOr<MetricsServer> ServeMetrics(const std::string& address,
                                           std::function<std::vector<Reading>()> read,
                                           const Timings& timings) try {
  // A port alone would open it to every network.
  if (address.find(':') == std::string::npos) throw std::invalid_argument(address);
  const auto running =
      std::make_shared<Running>(address, std::make_shared<Source>(std::move(read), timings));
  return MetricsServer{running->exposer.GetListeningPorts().at(0), running};
} catch (const std::exception&) {
  return absl::UnavailableError("cannot serve metrics on " + address +
                                "; it must be a free IP:PORT");
}

}  // namespace scenecast::telemetry
