#include "tests/support/postgres.h"

#include "tests/support/eventually.h"
#include "wire/status/status_macros.h"

namespace scenecast::test {
namespace {

// PostgreSQL refuses to run as root.
constexpr uid_t kNobody = 65534;

absl::StatusOr<std::string> OutputOf(const Command& command) {
  Outcome outcome = Run(command);
  if (outcome.exit_code != 0) return absl::InternalError("PostgreSQL: " + outcome.err);
  if (outcome.out.ends_with('\n')) outcome.out.pop_back();
  return std::move(outcome.out);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Postgres>> Postgres::Create() {
  auto postgres = std::make_unique<Postgres>();
  std::error_code error;
  for (const auto& version : std::filesystem::directory_iterator("/usr/lib/postgresql", error)) {
    if (exists(version.path() / "bin/initdb"))
      postgres->programs_ = std::max(postgres->programs_, version.path() / "bin");
  }
  if (postgres->programs_.empty())
    return absl::NotFoundError("this needs Debian's package postgresql");
  const Scratch& folder = postgres->folder_;
  if (geteuid() == 0 && chown(folder.path().c_str(), kNobody, kNobody) != 0)
    return absl::InternalError("cannot give a folder to the user nobody");
  permissions(std::filesystem::path(folder.Write("password", kPassword)),
              std::filesystem::perms::others_read, std::filesystem::perm_options::add);
  RETURN_IF_ERROR(OutputOf(postgres->AsOwner("initdb", {"-D", "data", "--no-sync", "--no-locale",
                                                        "-E", "UTF8", "-U", "root", "-A",
                                                        "scram-sha-256", "--pwfile", "password"}))
                      .status());
  RETURN_IF_ERROR(postgres->Start());
  const std::string password = kPassword;
  RETURN_IF_ERROR(
      OutputOf({{postgres->programs_ / "psql", "-X",
                 "postgresql://root:" + password + "@" + postgres->address() + "/postgres", "-c",
                 "CREATE ROLE scenecast LOGIN PASSWORD '" + password + "'", "-c",
                 "CREATE DATABASE scenes OWNER scenecast"}})
          .status());
  return postgres;
}

Command Postgres::AsOwner(const std::string& program,
                          const std::vector<std::string>& arguments) const {
  Command command{.folder = folder_.path()};
  const std::string nobody = std::to_string(kNobody);
  if (geteuid() == 0)
    command.arguments = {"setpriv", "--reuid",        nobody,        "--regid",
                         nobody,    "--clear-groups", "--pdeathsig", "QUIT"};
  command.arguments.push_back(programs_ / program);
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  return command;
}

std::string Postgres::url(const std::string& through) const {
  return std::string("postgresql://scenecast:") + kPassword + "@" +
         (through.empty() ? address() : through) + "/scenes";
}

absl::StatusOr<std::string> Postgres::Sql(const std::string& sql) const {
  return OutputOf({{programs_ / "psql", "-XAtq", url(), "-c", sql}});
}

void Postgres::Crash() {
  if (!process_) return;
  process_->Signal(SIGQUIT);
  process_->Wait();
  process_.reset();
}

absl::Status Postgres::Start() {
  // After a crash it would otherwise flush every file, one at a time.
  process_.emplace(AsOwner(
      "postgres",
      {"-D", data_, "-h", "127.0.0.1", "-p", port_.number(), "-k", "", "-c", "shared_buffers=32MB",
       "-c", "dynamic_shared_memory_type=mmap", "-c", "recovery_init_sync_method=syncfs"}));
  const auto ready = [&] { return process_->Log().find("ready to accept") != std::string::npos; };
  Eventually([&] { return ready() || process_->Ended(); });
  return ready() ? absl::OkStatus()
                 : absl::InternalError("PostgreSQL did not start: " + process_->Log());
}

absl::Status Postgres::MakeStandby() const {
  return OutputOf(
             AsOwner("pg_basebackup",
                     {"-D", "standby", "--write-recovery-conf", "--checkpoint=fast", "--no-sync",
                      "-d", std::string("postgresql://root:") + kPassword + "@" + address()}))
      .status();
}

absl::Status Postgres::FailOver() {
  Crash();
  data_ = "standby";
  RETURN_IF_ERROR(Start());
  return OutputOf(AsOwner("pg_ctl", {"promote", "-D", data_})).status();
}

}  // namespace scenecast::test
