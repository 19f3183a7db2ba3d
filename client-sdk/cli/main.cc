// scenecast: the command line of a Scenecast server.

#include <CLI/CLI.hpp>
#include <absl/strings/numbers.h>
#include <fmt/core.h>
#include <scenecast/frame.h>

#include "client-sdk/cli/commands.h"

namespace scenecast::cli {
namespace {

template <typename Enum>
CLI::Option* AddChoice(CLI::App& command, const char* flag, std::optional<Enum>& value,
                       const std::map<std::string, Enum>& choices, const char* meaning) {
  return command
      .add_option_function<std::string>(
          flag, [&value, choices](const std::string& name) { value = choices.at(name); }, meaning)
      ->transform(CLI::IsMember(choices, CLI::ignore_case).description(""));
}

constexpr int kFailure = 1;
constexpr int kUsage = 2;

class CommandLine {
 public:
  CommandLine() {
    app_.add_option("-s,--server", options_.address,
                    "The server; default $SCENECAST_SERVER or 127.0.0.1:7421")
        ->type_name("HOST:PORT");
    app_.add_option("--author", options_.author, "Recorded with commits; default $USER")
        ->type_name("NAME");
    app_.add_option("--timeout", timeout_seconds_, "How long each call may take; default 60")
        ->type_name("SECONDS")
        ->check(CLI::Range(0.001, 1e6).description(""));
    app_.set_version_flag("--version", SCENECAST_VERSION);
    app_.fallthrough()->require_subcommand(0, 1);
    app_.footer(
        "$SCENECAST_TOKEN is the access token. For TLS, set $SCENECAST_TLS=1 or $SCENECAST_TLS_CA, "
        "and\n"
        "perhaps $SCENECAST_TLS_CERT and $SCENECAST_TLS_KEY.\n\n"
        "Exits with 0, with 1 for an error, or with 2 for a mistake in the arguments.\n\n"
        "Example:\n  scenecast apply demo hello.json\n  scenecast render demo -o demo.png");
    AddEditCommands();
    AddPictureCommands();
    AddSharingCommands();
    AddHistoryCommands();
    AddLinkCommand();
    AddFlagJson(Add("list", List, "List the scenes"));
    AddForScene("delete", Delete, "Delete a scene");
    AddFlagJson(Add("stats", Stats, "Print the server's counters"));
    Add("info", Info, "Print the server's device, encoders and limits");
    AddTestCommands();
  }

  int Run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : kUsage;
    }
    if (action_ == nullptr) {
      fmt::print(stderr, "{}", app_.help());
      return kUsage;
    }
    if (const char* user = std::getenv("USER"); options_.author.empty() && user != nullptr)
      options_.author = user;
    options_.timeout = std::chrono::milliseconds(std::llround(timeout_seconds_ * 1000));
    absl::Status status = action_();
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      status.Update(absl::DataLossError("cannot write the output"));
    if (status.ok()) return 0;
    fmt::print(stderr, "scenecast: {}\n", std::string(status.message()));
    return kFailure;
  }

 private:
  using Action = std::function<absl::Status()>;

  CLI::App& AddAction(const std::string& name, const Action& action,
                      const std::string& description) {
    return *app_.add_subcommand(name, description)
                ->callback([this, action] { action_ = action; })
                ->footer("");
  }

  CLI::App& Add(const std::string& name, Command command, const std::string& description) {
    const auto action = [this, command] {
      const absl::StatusOr<Client> client = Client::Connect(options_);
      return client.ok() ? command(*client, arguments_) : client.status();
    };
    return AddAction(name, action, description);
  }

  CLI::App& AddForScene(const std::string& name, Command command, const std::string& description) {
    CLI::App& app = Add(name, command, description);
    app.add_option("SCENE", arguments_.scene, "The scene's name")->required()->type_name("");
    return app;
  }

  CLI::Option* AddFlagLive(CLI::App& command) {
    return command.add_flag("--live", arguments_.live,
                            "Also keep the tick, bodies' poses, particles, trails and glides");
  }

  void AddFlagWatch(CLI::App& command) {
    command.add_flag("--watch", arguments_.watch,
                     "Keep running, and commit what changes as the files are saved");
  }

  void AddFlagJson(CLI::App& app) { app.add_flag("--json", arguments_.json, "Print JSON"); }

  void AddFilter(CLI::App& app) {
    app.add_option("--subtree", arguments_.filter.subtree, "Only this node and those below it")
        ->type_name("ID");
    app.add_option("--tag", arguments_.filter.tag, "Only nodes with this tag")->type_name("TAG");
    app.add_option("--component", arguments_.filter.component, "Only nodes with this component")
        ->type_name("NAME");
  }

  CLI::Option* AddEpoch(CLI::App& app, const char* meaning) {
    return app.add_option("--epoch", arguments_.epoch, meaning)
        ->type_name("HEX")
        ->check([](const std::string& text) {
          return text.size() == 16 &&
                         text.find_first_not_of("0123456789abcdef") == std::string::npos
                     ? ""
                     : "it must be 16 hexadecimal digits";
        });
  }

  // CLI11 would take "-1" for the highest number, and "010" for 8.
  static CLI::Option* AddNumber(CLI::App& app, const char* name, std::optional<uint64_t>& number,
                                const char* meaning) {
    const auto set = [name, &number](const std::string& text) {
      if (!absl::SimpleAtoi(text, &number.emplace()))
        throw CLI::ValidationError(name, "it must be a whole number, from 0");
    };
    return app.add_option_function<std::string>(name, set, meaning)
        ->type_name(name[0] == '-' ? "N" : "");
  }

  CLI::Option* AddMoment(CLI::App& app, const char* meaning = "As the scene was at this revision") {
    CLI::Option* revision = AddNumber(app, "--revision", arguments_.revision, meaning);
    AddNumber(app, "--tick", arguments_.tick, "A tick of that revision; default its last")
        ->needs(revision);
    AddEpoch(app, "The epoch that the revision must be of; default any")->needs(revision);
    return revision;
  }

  void AddHistoryCommands() {
    CLI::App& log = AddForScene("log", Log, "List who changed what and when, the newest first");
    AddNumber(log, "--from", arguments_.from, "The lowest revision to list");
    AddNumber(log, "--to", arguments_.to, "The highest revision to list");
    log.add_option("--count", arguments_.count, "Stop after this many revisions")->type_name("N");
    log.add_option("--node", arguments_.node, "Only revisions that changed this node")
        ->type_name("ID");
    log.add_flag("--json", arguments_.json, "Print a line of JSON for each revision");

    CLI::App& diff = AddForScene("diff", Diff, "Compare two revisions, as text and as a picture");
    AddNumber(diff, "BEFORE", arguments_.from, "A revision")->required();
    AddNumber(diff, "AFTER", arguments_.to, "Another revision; default the scene as it is now");
    AddFilter(diff);
    diff.add_flag("--json", arguments_.json, "Print a line of JSON for each thing that differs");
    AddShotOptions(diff, "OUT.png");
    diff.get_option("--output")
        ->required(false)
        ->description("Also write a picture: before, after, and their difference in red");

    AddForScene("purge", Purge, "Delete a scene's history, and keep the scene");
    CLI::App& backup = Add("backup", Backup, "Copy every stored scene of a running server");
    backup.add_option("-o,--output", arguments_.output, "An empty folder, or an earlier backup")
        ->required()
        ->type_name("DIR");
    backup.add_flag("--replace", arguments_.replace,
                    "Replace a backup that was taken from another server");
    backup.footer("To restore it, start a server with a copy of the folder as its --data-dir.");
  }

  void AddSharingCommands() {
    CLI::App& watch =
        AddForScene("watch", WatchScene, "Print the scene and then each commit, as lines of JSON");
    AddFilter(watch);
    watch.add_option("--rate", arguments_.max_rate, "Merge commits to this many a second at most")
        ->type_name("N");
    watch.add_option("--count", arguments_.count, "Stop after this many lines")->type_name("N");
    CLI::Option* from =
        watch.add_option("--from", arguments_.from, "Go on after this revision, if it is retained")
            ->type_name("REVISION");
    AddEpoch(watch, "The epoch of the --from revision; default the present one")->needs(from);
    AddFlagJson(AddForScene("who", Who, "List the clients that are connected to a scene"));

    CLI::App& checkpoint =
        AddForScene("checkpoint", Checkpoints, "Make a checkpoint, or with no name list them");
    CLI::Option* name =
        checkpoint.add_option("NAME", arguments_.checkpoint, "The checkpoint's name")
            ->type_name("");
    checkpoint.add_flag("--delete", arguments_.remove, "Delete the checkpoint")->needs(name);
    AddFlagLive(checkpoint)->needs(name)->excludes("--delete");
    CLI::App& restore = AddForScene("restore", Restore,
                                    "Return a scene to a checkpoint or a revision, as one commit");
    CLI::Option* revision = AddMoment(restore, "The revision, in place of a checkpoint");
    CLI::Option* restored =
        restore.add_option("NAME", arguments_.checkpoint, "The checkpoint's name")
            ->type_name("")
            ->excludes(revision);
    AddFlagLive(restore)->needs(revision);
    restore.parse_complete_callback([revision, restored] {
      if (revision->empty() && restored->empty()) throw CLI::RequiredError("NAME or --revision");
    });

    CLI::App& create = AddForScene("create", Create, "Create a scene, empty or as a copy");
    create.add_flag("--ephemeral", arguments_.ephemeral, "Keep the scene in memory only");
    CLI::Option* source =
        create.add_option("--copy-of", arguments_.input, "The scene to copy")->type_name("SCENE");
    create.add_option("--checkpoint", arguments_.checkpoint, "Copy this checkpoint of that scene")
        ->type_name("NAME")
        ->needs(source);
    AddMoment(create, "Copy that scene as it was at this revision")
        ->needs(source)
        ->excludes("--checkpoint");
    AddFlagLive(create)->needs(source)->excludes("--checkpoint");
    CLI::App& save =
        AddForScene("export", Export, "Write a scene with its assets as one file, for import");
    save.add_option("-o,--output", arguments_.output, "The file to write")
        ->required()
        ->type_name("OUT.scenecast");
    AddFlagLive(save);
    AddMoment(save);
  }

  void AddLinkCommand() {
    CLI::App& share = AddForScene("share", Share, "Print a link that shows a scene in a browser");
    CLI::Option* expires =
        share
            .add_option("--expires", arguments_.expires, "How long the link works; default 7 days")
            ->type_name("SECONDS");
    CLI::Option* list = share.add_flag("--list", arguments_.list, "List the links that still work")
                            ->excludes(expires);
    share.add_option("--revoke", arguments_.revoke, "End the link of this ID, or this link")
        ->type_name("ID")
        ->excludes(expires)
        ->excludes(list);
    share.footer("A link gives pictures, picks and input for this scene, and nothing of its data.");
  }

  void AddTestCommands() {
    const auto health = [this] {
      options_.reconnect_for = std::chrono::milliseconds(std::llround(wait_seconds_ * 1000));
      options_.timeout = std::max(options_.timeout, options_.reconnect_for);
      return AwaitHealth(options_);
    };
    AddAction("health", health, "Succeed if the server is healthy; it needs no token")
        .add_option("--wait", wait_seconds_,
                    "Wait this long for the server to become healthy; default 0")
        ->type_name("SECONDS")
        ->check(CLI::Range(0.0, 1e6).description(""));

    CLI::App& compare = AddAction(
        "compare", [this] { return CompareFiles(arguments_); },
        "Succeed if two pictures look alike; it needs no server");
    compare.add_option("EXPECTED", arguments_.expected, "A PNG or a JPEG")
        ->required()
        ->type_name("");
    compare.add_option("ACTUAL", arguments_.input, "A PNG or a JPEG")->required()->type_name("");
    compare.add_option("-o,--output", arguments_.output, "Write their difference")
        ->type_name("OUT.png");
    Tolerance& tolerance = arguments_.tolerance;
    compare
        .add_option("--color", tolerance.color,
                    "Colours match within this CIELAB distance; default 3")
        ->type_name("N");
    compare
        .add_option("--shift", tolerance.shift, "A match may be this many pixels off; default 1")
        ->type_name("N");
    compare
        .add_option("--share", tolerance.share,
                    "This share of the pixels may have no match; default 0.0001")
        ->type_name("N");
    AddFlagJson(compare);
  }

  void AddEditCommands() {
    CLI::App& apply = AddForScene("apply", Apply, "Merge a scene file into a scene, as one commit");
    apply.add_option("FILE", arguments_.input, "A JSON scene file, or - for standard input")
        ->required()
        ->type_name("");
    apply.add_flag("--replace", arguments_.replace, "Also remove what the file leaves out");
    AddFlagWatch(apply);
    apply.footer("Creates the scene if it is missing, and uploads the assets that the file names.");

    CLI::App& import = AddForScene("import", Import, "Add a model as a node, or an exported scene");
    import
        .add_option("MODEL", arguments_.input,
                    "A glTF, OBJ, STL, PLY, 3MF, COLLADA, FBX, STEP, URDF, ZIP or .scenecast file")
        ->required()
        ->type_name("");
    import
        .add_option("--node", arguments_.node,
                    "The node to create or change; default a new one, named after the file")
        ->type_name("ID");
    import.add_option("--play", arguments_.clip, "Play this animation, or '*' for all")
        ->type_name("CLIP");
    AddChoice<UpAxis>(import, "--up", arguments_.up, {{"y", UpAxis::kY}, {"z", UpAxis::kZ}},
                      "The file's up axis, if it declares none: y or z")
        ->type_name("AXIS");
    AddChoice<LengthUnit>(import, "--unit", arguments_.unit,
                          {{"m", LengthUnit::kM},
                           {"cm", LengthUnit::kCm},
                           {"mm", LengthUnit::kMm},
                           {"in", LengthUnit::kIn},
                           {"ft", LengthUnit::kFt}},
                          "The file's unit, if it declares none: m, cm, mm, in or ft")
        ->type_name("UNIT");
    import
        .add_option("--root", arguments_.root,
                    "A wider folder in which the model may name images and meshes")
        ->check(CLI::ExistingDirectory.description(""))
        ->type_name("DIR");
    AddChoice<std::string>(
        import, "--look", arguments_.look, {{"studio", "studio"}, {"none", "none"}},
        "The light and the camera to add: studio or none; default studio for a new scene")
        ->type_name("NAME");
    import.add_flag("--replace", arguments_.replace, "For an exported scene: remove all else");
    AddFlagWatch(import);
    import.footer(
        "Creates the scene if it is missing, and uploads the files that the model names.");

    CLI::App& get = AddForScene("get", Get, "Print a scene as a file that apply accepts");
    AddFilter(get);
    AddMoment(get);

    CLI::App& parts = AddForScene(
        "parts", Parts, "List the parts, materials, clips and variants of a node's model");
    parts.add_option("NODE", arguments_.node, "The node's ID")->required()->type_name("");
    parts
        .add_option("--name", arguments_.where.pattern,
                    "Only parts whose names match, as in \"wheel-*\"")
        ->type_name("PATTERN");
    const auto set_properties = [this](const std::vector<std::string>& pairs) {
      for (const std::string& pair : pairs) {
        const size_t equals = pair.find('=');
        arguments_.where.properties[pair.substr(0, equals)] =
            equals == std::string::npos ? "*" : pair.substr(equals + 1);
      }
    };
    parts
        .add_option_function<std::vector<std::string>>(
            "--property", set_properties, "Only parts that have this property; it may be repeated")
        ->type_name("NAME[=PATTERN]")
        ->allow_extra_args(false);
    parts
        .add_option("--search", arguments_.where.search,
                    "Only parts with this in a name or a property")
        ->type_name("TEXT");
    AddFlagJson(parts);

    AddFlagJson(AddForScene("particles", Particles, "Count the living particles of each emitter"));

    CLI::App& poses = AddForScene("poses", PrintPoses, "Say where bodies and other nodes now are");
    poses.add_option("NODE", arguments_.nodes, "The nodes' IDs; default every dynamic body")
        ->type_name("");
    AddFlagJson(poses);
    AddMoment(poses);

    AddForScene("step", Step, "Advance a manual clock")
        .add_option("SECONDS", arguments_.seconds, "By how much; a tick is 1/60")
        ->required()
        ->type_name("");
  }

  void AddShotOptions(CLI::App& app, const std::string& output) {
    app.add_option("-o,--output", arguments_.output, "The file to write")
        ->required()
        ->type_name(output);
    const auto set_size = [this](const std::string& text) {
      const absl::StatusOr<Shot> shot = ParseSize(text);
      if (!shot.ok()) throw CLI::ValidationError("--size", std::string(shot.status().message()));
      arguments_.width = shot->width;
      arguments_.height = shot->height;
    };
    app.add_option_function<std::string>("--size", set_size, "In pixels; default 1280x720")
        ->type_name("WxH");
    app.add_option("--camera", arguments_.camera,
                   "A node with a camera, or NODE/PART; default the scene's")
        ->type_name("NODE");
    app.add_option("--viewpoint", arguments_.viewpoint,
                   "A saved viewpoint, with its pose, sections and overrides")
        ->type_name("NODE");
    const auto set_quality = [this](const std::string& name) {
      arguments_.quality = name == "draft"  ? Quality::kDraft
                           : name == "high" ? Quality::kHigh
                                            : Quality::kBalanced;
    };
    app.add_option_function<std::string>("--quality", set_quality,
                                         "The quality preset; default as the scene asks")
        ->check(CLI::IsMember({"draft", "balanced", "high"}));
    app.add_flag("--colliders", arguments_.colliders, "Draw colliders as lines");
  }

  void AddPictureCommands() {
    CLI::App& render = AddForScene("render", Render, "Render a still, as a PNG or a JPEG");
    AddShotOptions(render, "OUT.png");
    AddMoment(render);
    render
        .add_option("--depth", arguments_.depth,
                    "Also write depth in metres along the view axis; 0 where nothing shows")
        ->type_name("OUT.pfm");
    render
        .add_option("--normals", arguments_.normals,
                    "Also write unit normals in world space; 0 where nothing shows")
        ->type_name("OUT.pfm");
    render
        .add_option("--ids", arguments_.ids, "Also write a colour for each node, and OUT.png.json")
        ->type_name("OUT.png");
    render
        .add_flag("--part-ids", arguments_.part_ids,
                  "Give each part of a model a colour of its own")
        ->needs("--ids");
    render.add_flag("--transparent", arguments_.transparent,
                    "Leave out the background and the sky");

    CLI::App& record = AddForScene("record", RecordVideo, "Record an MP4 video");
    AddShotOptions(record, "OUT.mp4");
    record
        .add_option("--seconds", arguments_.seconds,
                    "The video's length; default 5, or that of a replayed span")
        ->type_name("N");
    record.add_option("--fps", arguments_.fps, "Frames a second; default 30")->type_name("N");
    AddNumber(record, "--from", arguments_.from,
              "Replay history from this revision; 0 is the oldest");
    AddNumber(record, "--to", arguments_.to,
              "Replay history up to this revision; default the latest");
    record.add_flag("--mute", arguments_.mute, "Leave out the sound");
    record.footer(
        "A manual clock is stepped through the video. A realtime scene is watched for that long.");
  }

  CLI::App app_{"Edits and renders the scenes of a Scenecast server.", "scenecast"};
  ClientOptions options_;
  double timeout_seconds_ = 60;
  double wait_seconds_ = 0;
  Arguments arguments_;
  Action action_;
};

}  // namespace
}  // namespace scenecast::cli

// NOLINTNEXTLINE(bugprone-exception-escape): only a mistake in declaring a flag would throw.
int main(int argc, char** argv) { return scenecast::cli::CommandLine().Run(argc, argv); }
