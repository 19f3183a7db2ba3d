// scenecast-server: holds scenes, and renders them for its clients.

#include <csignal>

#include <CLI/CLI.hpp>
#include <fmt/core.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include "server/app/self_check.h"
#include "server/app/server.h"
#include "server/base/telemetry/log.h"
#include "server/fleet/migration.h"
#include "server/ipc/channel.h"
#include "server/render/filament/gl/stdout_guard.h"
#include "server/render/shader_trial.h"
#include "server/worker/worker.h"

namespace scenecast {
namespace {

void AddLimitFlags(CLI::App& flags, Limits& limits) {
  for (const LimitInfo& limit : AllLimits()) {
    std::string flag = std::string("--") + limit.name;
    std::ranges::replace(flag, '_', '-');
    CLI::Option* option = flags.add_option(flag, limits.*limit.field, limit.meaning);
    option->check(CLI::Range(uint64_t{1}, limit.ceiling).description(""))
        ->type_name("N")
        ->group("Limits");
    if (limit.default_in_words != nullptr) option->default_str(limit.default_in_words);
  }
}

// An unset variable in a script must not quietly turn one of these off.
CLI::Option* AddText(CLI::App& flags, const char* flag, std::string& value, const char* type,
                     const char* meaning) {
  return flags.add_option(flag, value, meaning)
      ->type_name(type)
      ->check([](const std::string& text) { return text.empty() ? "it is empty" : ""; });
}

void AddStoreFlags(CLI::App& flags, app::ServerOptions& options, bool& copy) {
  CLI::Option* data = AddText(flags, "--data-dir", options.data_dir, "DIR",
                              "Keep scenes and assets here; default $XDG_DATA_HOME/scenecast/PORT");
  CLI::Option* store = AddText(flags, "--store", options.store, "URL",
                               "Join the fleet on this postgresql:// database")
                           ->envname("SCENECAST_STORE");
  flags
      .add_flag("--in-memory", options.in_memory,
                "Keep nothing on disk, so that scenes end with the server")
      ->excludes(data)
      ->excludes(store);
  flags.add_flag("--no-history", options.no_history,
                 "Store only the latest revision of each scene, and delete any stored history");
  flags.add_flag("--copy", copy, "Copy the scenes of --data-dir into --store, and exit")
      ->needs(data)
      ->needs(store);
  AddText(flags, "--advertise", options.advertise, "HOST:PORT",
          "Where the fleet's other servers reach this one; default what it listens on, with the "
          "machine's name in place of 0.0.0.0")
      ->needs(store);
  AddText(flags, "--blob-cache", options.blob_cache, "DIR",
          "Keep copies of the fleet's assets here, so that scenes load without fetching them again")
      ->needs(store);
}

CLI::Option* AddRole(CLI::App& flags, const char* flag, std::string& role, const char* meaning) {
  return AddText(flags, flag, role, "ROLE", meaning)
      ->check(CLI::IsMember({"pixels", "viewer", "editor", "admin"}).description(""));
}

void AddJwtFlags(CLI::App& flags, access::JwtOptions& jwt) {
  CLI::Option* keys =
      AddText(flags, "--jwt-keys", jwt.keys, "URL",
              "Accept JWTs that these keys signed: a JWKS at a URL, or a file of JWKS or PEM");
  keys->needs(AddText(flags, "--jwt-issuer", jwt.issuer, "TEXT", "The iss that a JWT must have")
                  ->needs(keys));
  keys->needs(AddText(flags, "--jwt-audience", jwt.audience, "TEXT", "The aud that a JWT must have")
                  ->needs(keys));
  AddRole(flags, "--jwt-role", jwt.role,
          "The role of a JWT that has no claim \"scenecast\"; by default it is refused")
      ->needs(keys);
  AddText(flags, "--jwt-name-claim", jwt.name_claim, "NAME",
          "The claim that names a JWT's user, as an author and for quotas")
      ->needs(keys);
}

void AddAccessFlags(CLI::App& flags, app::ServerOptions& options) {
  AddText(flags, "--tokens", options.token_file, "FILE",
          "Require one of this file's access tokens with each call");
  CLI::Option* cert = AddText(flags, "--tls-cert", options.tls.cert, "FILE",
                              "Serve TLS with this PEM certificate chain");
  cert->needs(AddText(flags, "--tls-key", options.tls.key, "FILE", "The certificate's PEM key")
                  ->needs(cert));
  CLI::Option* client_ca = AddText(flags, "--tls-client-ca", options.tls.client_ca, "FILE",
                                   "Require client certificates that this PEM authority signed")
                               ->needs(cert);
  AddRole(flags, "--tls-client-role", options.certificate_role,
          "The role of a client certificate that --tokens does not list; default pixels, or none "
          "if the server takes tokens")
      ->needs(client_ca);
  AddJwtFlags(flags, options.jwt);
  AddText(flags, "--peer-ca", options.tls.peer_ca, "FILE",
          "The PEM authority that signed the fleet's certificates; default the system's")
      ->needs(cert)
      ->needs("--store");
  flags.add_flag("--insecure", options.insecure,
                 "Allow an address beyond loopback, open to anyone");
}

void AddWebFlags(CLI::App& flags, app::ServerOptions& options) {
  AddText(flags, "--web", options.web, "HOST:PORT",
          "Where to serve browsers, or off. With no host, that of --listen; default 127.0.0.1, at "
          "the port of --listen plus 1000");
  AddText(flags, "--web-url", options.web_url, "URL",
          "The address at which browsers reach the server, for links, if a proxy or a container "
          "changes it");
  flags
      .add_option("--web-origin", options.web_origins,
                  "A site that may embed views, such as https://example.com. Repeat it for more")
      ->type_name("URL")
      ->take_all()
      ->allow_extra_args(false)
      ->delimiter(',')
      ->default_str("");
}

int Fail(const char* event, const absl::Status& status) {
  telemetry::Log(telemetry::Level::kError, event, {{"error", std::string(status.message())}});
  return 1;
}

int Check(const app::ServerOptions& options, std::FILE* out) {
  const absl::StatusOr<std::string> report = app::CheckMachine(options);
  if (!report.ok()) return Fail("the check failed", report.status());
  fmt::print(out, "{}", *report);
  return 0;
}

int Copy(const app::ServerOptions& options, std::FILE* out) {
  const absl::Status copied = fleet::CopyDataDirectory(
      options.data_dir, options.store, options.limits, [out](const std::string& line) {
        fmt::print(out, "{}\n", line);
        std::fflush(out);
      });
  return copied.ok() ? 0 : Fail("the copy failed", copied);
}

// CLI11 repeats what it does not understand, and that may have a password.
std::string WithoutSecrets(const CLI::App* flags, const CLI::Error& error) {
  std::string message = CLI::FailureMessage::simple(flags, error);
  const size_t secret = std::min(message.find("://"), message.find("password"));
  return secret == std::string::npos
             ? message
             : message.substr(0, secret) + "...\nRun with --help for more information.\n";
}

// Errors and the log name the values of the other flags.
void RefuseStrayUrls(const CLI::App& flags) {
  for (const CLI::Option* option : flags.get_options()) {
    for (const std::string& value : option->results()) {
      if (option->get_name() != "--store" && value.find("://") != std::string::npos &&
          value.starts_with("postgres"))
        throw CLI::ValidationError(option->get_name() + ": a database's URL goes with --store");
    }
  }
}

// It works through a container engine too, which a parent's death signal does not.
void StopWithStdin() {
  std::thread([] {
    char ignored = 0;
    while (TEMP_FAILURE_RETRY(read(STDIN_FILENO, &ignored, 1)) > 0) {
    }
    kill(getpid(), SIGTERM);
  }).detach();
}

void AddRenderFlags(CLI::App& flags, app::ServerOptions& options) {
  flags
      .add_option("--device", options.device,
                  "What renders: auto, gpu, software, all (every GPU), or an EGL device's number")
      ->check(
          (CLI::IsMember({"auto", "gpu", "software", "all"}) | CLI::Range(0, 63)).description(""));
  flags
      .add_option("--encoder", options.encoder,
                  "What encodes video: auto, nvenc, vaapi, x264 or software")
      ->check(CLI::IsMember({"auto", "nvenc", "vaapi", "x264", "software"}).description(""));
  using render::FramePath;
  static const std::map<std::string, FramePath> kPaths = {
      {"auto", FramePath::kAuto}, {"gpu", FramePath::kGpu}, {"software", FramePath::kSoftware}};
  flags
      .add_option_function<std::string>(
          "--frame-path", [&](const std::string& name) { options.frame_path = kPaths.at(name); },
          "Where overlays and the conversion to NV12 run: auto, gpu or software")
      ->envname("SCENECAST_FRAME_PATH")
      ->check(CLI::IsMember(kPaths).description(""));
  flags.add_flag_callback(
      "--partial-redraw", [&] { options.redraw = render::Redraw::kPartial; },
      "Draw only what changed, even if that measures slower");
  flags.add_flag_callback(
      "--full-redraw", [&] { options.redraw = render::Redraw::kFull; },
      "Draw all of each frame, not only what changed");
}

// Under ulimit -v, the address space that threads set aside would run out long before the memory.
void SaveAddressSpace() {
  if (rlimit space{}; getrlimit(RLIMIT_AS, &space) != 0 || space.rlim_cur == RLIM_INFINITY) return;
  mallopt(M_ARENA_MAX, 2);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 2 << 20);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

int Main(int argc, char** argv) {
  SaveAddressSpace();
  if (argc == 2 && std::string_view(argv[1]) == ipc::kWorkerFlag) worker::RunWorker();
  if (argc == 3 && std::string_view(argv[1]) == render::kShaderTrialFlag)
    return render::RunShaderTrial(argv[2], render::TakeStdout());
  app::ServerOptions options;
  bool verbose = false;
  bool check = false;
  bool copy = false;
  bool stop_with_stdin = false;
  std::string log_format = "text";
  CLI::App flags("Holds 3D scenes, and renders them for programs and browsers.",
                 "scenecast-server");
  // The last of a repeated flag counts, so that a container's user can override its entry point.
  flags.option_defaults()->always_capture_default()->take_last();
  flags.failure_message(WithoutSecrets);
  flags.get_formatter()->column_width(42);
  flags.set_version_flag("--version", SCENECAST_VERSION);
  flags.add_option("--listen", options.listen, "Where to listen; port 0 picks one")
      ->type_name("HOST:PORT");
  flags.add_flag("--check", check, "Try the device and each encoder, say what works, and exit");
  flags.add_flag("--stop-with-stdin", stop_with_stdin,
                 "Stop when standard input ends, and so with the program that started the server");
  AddStoreFlags(flags, options, copy);
  AddAccessFlags(flags, options);
  AddWebFlags(flags, options);
  AddRenderFlags(flags, options);
  flags.add_flag("-v,--verbose", verbose, "Log each failed call, and Filament's notices");
  flags.add_option("--log-format", log_format, "The form of the log's lines: text or json")
      ->check(CLI::IsMember({"text", "json"}).description(""));
  flags
      .add_option("--metrics", options.metrics, "Serve /metrics, /health and /live here, to anyone")
      ->type_name("IP:PORT");
  AddLimitFlags(flags, options.limits);
  try {
    flags.parse(argc, argv);
    RefuseStrayUrls(flags);
    if (!copy && !options.data_dir.empty() && !options.store.empty())
      throw CLI::ValidationError("--data-dir and --store go together only with --copy");
  } catch (const CLI::ParseError& error) {
    return flags.exit(error) == 0 ? 0 : 2;
  }

  telemetry::ConfigureLog(log_format == "json", verbose);
  std::FILE* out = render::TakeStdout();
  if (check) return Check(options, out);
  if (copy) return Copy(options, out);
  // Blocked before any thread starts, so that only sigwait sees them.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGINT);
  sigaddset(&stop_signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  // A file that may not grow is then an error like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);

  const auto server = app::Server::Start(options);
  if (!server.ok()) return Fail("cannot start", server.status());
  fmt::print(out, "listening on {}\n", (*server)->address());
  if (const std::string& web = (*server)->web_address(); !web.empty())
    fmt::print(out, "web on {}://{}\n", options.tls.cert.empty() ? "http" : "https", web);
  std::fflush(out);
  if (stop_with_stdin) StopWithStdin();
  int signal = 0;
  sigwait(&stop_signals, &signal);
  telemetry::Log(telemetry::Level::kInfo, "stopping");
  const absl::Status stopped = (*server)->Stop();
  return stopped.ok() ? 0 : Fail("the last save failed, so volatile commits may be lost", stopped);
}

}  // namespace
}  // namespace scenecast

// NOLINTNEXTLINE(bugprone-exception-escape): only a mistake in declaring a flag would throw.
int main(int argc, char** argv) { return scenecast::Main(argc, argv); }
