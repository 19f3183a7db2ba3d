#include "server/components/review/note.h"

#include <google/protobuf/text_format.h>

#include "scenecast/v1/overlay.pb.h"
#include "scenecast/v1/review.pb.h"
#include "server/model/values.h"
#include "wire/status/status_macros.h"

namespace scenecast::scene {
namespace {

constexpr char kPinStyle[] = "pivot {x: 0.5 y: 0.5} text {size: 15 color {r: 1 g: 0.76 b: 0.1}}";
constexpr char kCaptionStyle[] =
    "pivot {x: 0 y: 1} offset {x: 4 y: -4} padding: 5 corner_radius: 4 "
    "background {r: 1 g: 0.84 b: 0.35} text {size: 13 color {r: 0.1 g: 0.1 b: 0.1}}";

absl::StatusOr<Panel> NoteLabel(const std::string& text, const char* style,
                                assets::AssetCache& cache) {
  v1::Label label;
  google::protobuf::TextFormat::ParseFromString(style, &label);
  label.mutable_text()->set_content(text);
  label.set_depth_test(false);
  return CompileLabel(label, cache);
}

}  // namespace

absl::StatusOr<Note> CompileNote(const v1::Note& message, assets::AssetCache& cache) {
  if (message.text().empty()) return Required("text");
  if (NodeOrPart(message.target()).node.empty()) return Required("target");
  RETURN_IF_ERROR(AtMostBytes(4096, "text", message.text()));
  RETURN_IF_ERROR(AtMostBytes(256, "author", message.author()));
  Note note;
  note.target = message.target();
  note.point = ToGlm(message.point());
  note.orphaned = message.orphaned();
  ASSIGN_OR_RETURN(note.pin, NoteLabel("●", kPinStyle, cache));
  ASSIGN_OR_RETURN(
      note.caption,
      NoteLabel(wire::Shortened(message.text().substr(0, message.text().find('\n')), 60),
                kCaptionStyle, cache));
  return note;
}

}  // namespace scenecast::scene
