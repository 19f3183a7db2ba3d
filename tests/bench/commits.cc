#include "tests/bench/commits.h"

#include <semaphore>

#include "client-sdk/src/connection.h"
#include "client-sdk/src/duplex.h"
#include "tests/bench/figures.h"
#include "tests/support/postgres.h"
#include "tests/support/samples.h"

namespace scenecast::bench {
namespace {

constexpr int kRounds = 5;
constexpr int kNodes = 100;
// As in a pipeline.
constexpr int kUnanswered = 256;

absl::StatusOr<double> EchoesASecond(const std::shared_ptr<Transport>& transport, int count) {
  std::counting_semaphore<> room(kUnanswered);
  std::atomic<bool> ended = false;
  Duplex<v1::EchoMessage, v1::EchoMessage> echo(transport, &Stub::PrepareAsyncEcho, "",
                                                {[&](const v1::EchoMessage&) { room.release(); },
                                                 [&](const absl::Status&) {
                                                   ended = true;
                                                   room.release(count + kUnanswered);
                                                 }});
  echo.Start();
  const Instant start = SteadyNow();
  for (int i = 0; i < count + kUnanswered; ++i) {
    room.acquire();
    if (i < count) echo.Send(v1::EchoMessage(), transport->DeadlineAfter());
  }
  if (ended) return absl::UnavailableError("the echo broke");
  return count / Seconds(SteadyNow() - start).count();
}

absl::StatusOr<double> CommitsASecond(const RemoteScene& scene, int count) {
  ASSIGN_OR_RETURN(Pipeline pipeline, scene.OpenPipeline());
  const Instant start = SteadyNow();
  for (int i = 0; i < count; ++i)
    RETURN_IF_ERROR(
        pipeline.Send(Edit().UpdateNode(std::to_string(i % kNodes), {.position = {i, 0, 0}})));
  RETURN_IF_ERROR(pipeline.Flush().status());
  return count / Seconds(SteadyNow() - start).count();
}

absl::StatusOr<nlohmann::ordered_json> Measure(const std::vector<std::string>& flags, int count) {
  ASSIGN_OR_RETURN(const test::TestServer server, test::StartProcess(flags));
  ASSIGN_OR_RETURN(const Client client, Client::Connect({.address = server.address()}));
  RETURN_IF_ERROR(client.CreateScene("bench").status());
  const auto transport = std::make_shared<Transport>(ClientOptions{.address = server.address()});
  const RemoteScene scene(std::make_shared<Connection>(transport, "bench"));
  Edit boxes;
  for (int i = 0; i < kNodes; ++i) boxes.SetNode(std::to_string(i), {.mesh = Mesh{Box{}}});
  RETURN_IF_ERROR(scene.Commit(boxes).status());
  std::vector<double> echoes(kRounds);
  std::vector<double> commits(kRounds);
  // In turn, so that a noisy machine slows them alike.
  for (int round = 0; round < kRounds; ++round) {
    ASSIGN_OR_RETURN(echoes[round], EchoesASecond(transport, count));
    ASSIGN_OR_RETURN(commits[round], CommitsASecond(scene, count));
  }
  ASSIGN_OR_RETURN(const auto stats, client.Stats());
  nlohmann::ordered_json figures = {
      {"echoes_per_second", std::lround(Median(echoes))},
      {"commits_per_second", std::lround(Median(commits))},
      {"commits_over_echoes", Rounded(Median(commits) / Median(echoes))}};
  if (const auto saves = static_cast<double>(stats.at("save_count")); saves > 0) {
    figures["commits_per_save"] = Rounded(static_cast<double>(stats.at("commits")) / saves);
    figures["save_ms"] = Rounded(static_cast<double>(stats.at("save_microseconds")) / saves / 1000);
  }
  return figures;
}

}  // namespace

absl::StatusOr<nlohmann::ordered_json> MeasureCommits(const CommitOptions& options) {
  const test::Scratch folder;
  nlohmann::ordered_json figures;
  ASSIGN_OR_RETURN(figures["in_memory"], Measure({}, options.commits));
  ASSIGN_OR_RETURN(figures["with_data_dir"],
                   Measure({"--data-dir", folder.path()}, options.commits));
  const absl::StatusOr<std::unique_ptr<test::Postgres>> database = test::Postgres::Create();
  if (absl::IsNotFound(database.status())) {
    figures["with_postgresql"]["skipped"] = std::string(database.status().message());
    return figures;
  }
  RETURN_IF_ERROR(database.status());
  ASSIGN_OR_RETURN(figures["with_postgresql"],
                   Measure({"--store", (*database)->url()}, options.commits));
  return figures;
}

}  // namespace scenecast::bench
