#include "player.h"

#include "sounds.h"

namespace voxels {
namespace {

constexpr std::array kSlots = {Block::kBrick, Block::kStone, Block::kWood, Block::kLeaves,
                               Block::kSand};
constexpr std::array kTouchButtons = {"walk", "jump", "mine", "place"};
constexpr glm::dvec3 kEye{0, 0.7, 0};
constexpr double kRadius = 0.3;
constexpr double kHalfHeight = 0.87;
constexpr double kRadiansAPixel = 0.003;
constexpr size_t kMostControls = 512;

}  // namespace

Player::Player(const sc::InputEvent& joined, const glm::dvec3& spawn, sc::Edit& edit)
    : joined_(joined), id_("player " + joined.viewer), position_(spawn + glm::dvec3(0, 2, 0)) {
  const sc::Capsule shape{kRadius, 2 * (kHalfHeight - kRadius)};
  edit.SetNode(id_,
               {.position = position_,
                .tint = sc::Rgb(std::stoul(joined.viewer.substr(0, 6), nullptr, 16) | 0x404040),
                .mesh = sc::Mesh{shape},
                .collider = sc::Collider{shape},
                .body = sc::Body{.type = sc::BodyType::kCharacter, .mass = 70}});
  edit.SetNode(id_ + " name",
               {.parent = id_,
                .position = {0, kHalfHeight, 0},
                .label = sc::Label{.text = sc::Text{.content = joined.name, .outline = 2},
                                   .offset = {0, -8}}});
  edit.SetNode(id_ + " eye", {.parent = id_,
                              .position = kEye,
                              .camera = sc::Camera{.fov_degrees = 70, .near = 0.2, .far = 300},
                              .seat = sc::Seat{joined.viewer, true}});
  edit.SetNode(id_ + " cross", {.parent = id_ + " eye",
                                .overlay = sc::Overlay{
                                    .anchor = {0.5, 0.5},
                                    .text = sc::Text{.content = "+", .size = 24, .outline = 1}}});

  edit.SetNode(id_ + " rain", {.parent = id_, .position = {0, 9, 0}});
  edit.SetNode(id_ + " cursor",
               {.visible = false, .mesh = sc::Mesh{sc::Box{glm::dvec3(1.01)}, "cursor"}});
}

Block Player::holding() const { return kSlots.at(slot_); }

glm::dquat Player::Facing() const {
  return glm::angleAxis(look_.x, glm::dvec3(0, 1, 0)) *
         glm::angleAxis(look_.y, glm::dvec3(1, 0, 0));
}

sc::RayCast Player::Gaze() const {
  return {position_ + kEye, Facing() * glm::dvec3(0, 0, -1), 6, kTerrainLayer};
}

bool Player::IsIn(const glm::ivec3& block) const {
  return glm::all(glm::lessThan(glm::abs(glm::dvec3(block) + 0.5 - position_),
                                glm::dvec3(kRadius, kHalfHeight, kRadius) + 0.49));
}

double Player::Held(const char* name) const { return held_.contains(name) ? held_.at(name) : 0; }

Player::Wish Player::Take(const sc::InputEvent& event) {
  if (event.kind != sc::InputEventKind::kInput) return Wish::kNone;
  if (const auto* key = std::get_if<sc::KeyInput>(&event.input->kind))
    return TakeControl(key->name, key->down ? 1 : 0);
  if (const auto* pad = std::get_if<sc::GamepadInput>(&event.input->kind))
    return TakeControl("pad " + pad->control, pad->value);
  const auto* pointer = std::get_if<sc::PointerInput>(&event.input->kind);
  return pointer == nullptr ? Wish::kNone : TakePointer(*pointer, event);
}

Player::Wish Player::TakePointer(const sc::PointerInput& pointer, const sc::InputEvent& event) {
  const double down = pointer.phase == sc::PointerPhase::kDown ? 1 : 0;
  touches_ = touches_ || pointer.id != 0;
  if (event.touch && !event.touch->button.empty()) {
    const std::string& button = event.touch->button;
    return pointer.phase == sc::PointerPhase::kMove
               ? Wish::kNone
               : TakeControl(button.substr(button.rfind(' ') + 1), down);
  }
  if (pointer.motion) look_ -= *pointer.motion * kRadiansAPixel;
  if (pointer.wheel && pointer.wheel->y != 0)
    slot_ = static_cast<int>((slot_ + (pointer.wheel->y < 0 ? 1 : std::ssize(kSlots) - 1)) %
                             std::ssize(kSlots));
  if (pointer.id != 0 || pointer.phase == sc::PointerPhase::kMove) return Wish::kNone;
  return TakeControl(pointer.button == 0 ? "mine" : "place", down);
}

Player::Wish Player::TakeControl(const std::string& name, double value) {
  if (held_.size() >= kMostControls && !held_.contains(name)) return Wish::kNone;
  if (std::exchange(held_[name], value) > 0.5 || value <= 0.5) return Wish::kNone;
  if (name.size() == 1 && name[0] >= '1' && name[0] < '1' + std::ssize(kSlots))
    slot_ = name[0] - '1';
  if (name == "pad rightshoulder") slot_ = (slot_ + 1) % static_cast<int>(kSlots.size());
  jumps_ = jumps_ || name == "space" || name == "jump" || name == "pad a";
  if (name == "mine" || name == "pad righttrigger") return Wish::kMine;
  if (name == "place" || name == "pad lefttrigger") return Wish::kPlace;
  if (name == "r" || name == "pad x") return Wish::kRain;
  return name == "t" || name == "pad y" ? Wish::kTime : Wish::kNone;
}

sc::Body Player::Gait(const sc::NodePose& pose, sc::Edit& edit) {
  if (std::exchange(jumps_, false) && (pose.grounded || swims()))
    edit.UpdateNode(id_, {.body = sc::Body{.velocity = {0, 7.2, 0}}});
  glm::dvec3 way(Held("d") - Held("a") + Held("pad leftx"), 0,
                 Held("s") - Held("w") - Held("walk") + Held("pad lefty"));
  way = glm::angleAxis(look_.x, glm::dvec3(0, 1, 0)) * way *
        ((swims() ? 2.5 : 4.5) / std::max(glm::length(way), 1.0));
  return {
      .damping = swims() ? 3 : 0, .gravity = {0, swims() ? -4 : -20, 0}, .walk = {way.x, way.z}};
}

void Player::Update(const Terrain& terrain, const sc::NodePose& pose,
                    const std::optional<glm::ivec3>& target, double seconds,
                    const std::string& news, bool raining, sc::Edit& edit) {
  position_ = *pose.position;
  look_ -= glm::dvec2(Held("pad rightx"), Held("pad righty")) * (2.5 * seconds);
  look_.y = std::clamp(look_.y, -1.55, 1.55);
  Send("", {.body = Gait(pose, edit)}, edit);
  const bool submerged = (position_ + kEye).y < kSeaLevel;
  const double enclosure = terrain.EnclosureAt(position_ + kEye);
  sc::Camera lens{.buses = BusesFor(enclosure, submerged)};
  if (submerged)
    lens.fog = sc::Fog{.mode = sc::FogMode::kExp2, .density = 0.12, .color = sc::Rgb(0x0b4560)};
  Send(" echo",
       {.parent = id_ + " eye", .visible = enclosure > 0, .reverb_zone = EchoFor(enclosure)}, edit);
  Send(" eye", {.rotation = Facing(), .camera = lens}, edit, {"camera.fog", "camera.buses"});
  Send(" rain", raining ? sc::Node{.effect = sc::PlayEffect{"shower"}} : sc::Node{}, edit,
       {"effect"});
  Send(
      " cursor",
      {.position = glm::dvec3(target.value_or(glm::ivec3(0))) + 0.5, .visible = target.has_value()},
      edit);
  ShowHud(news, edit);
}

void Player::ShowHud(const std::string& news, sc::Edit& edit) {
  const auto show = [&](const std::string& part, const sc::Overlay& overlay) {
    Send(" " + part, {.parent = id_ + " eye", .overlay = overlay}, edit);
  };
  show(
      "news",
      {.anchor = {1, 0},
       .offset = {-8, 8},
       .padding = 8,
       .background = sc::Rgb(0x10141c, 0.7),
       .corner_radius = 6,
       .text = sc::Text{
           .content =
               news + "\nW A S D, Space: move\nClick: mine   Right click: place\nR: rain   T: time",
           .size = 13,
           .align = sc::TextAlign::kRight}});
  for (int i = 0; i < std::ssize(kSlots); ++i) {
    const std::string number = std::to_string(i + 1);
    show(number, {.anchor = {0.5, 1},
                  .offset = {52 * (i - 2), -10},
                  .size = glm::dvec2(i == slot_ ? 50 : 38),
                  .background = sc::Rgb(ColorOf(kSlots.at(i))),
                  .corner_radius = 6,
                  .text = sc::Text{.content = number, .outline = 1},
                  .button = true});
  }
  for (int i = 0; touches_ && i < std::ssize(kTouchButtons); ++i) {
    show(kTouchButtons.at(i), {.anchor = {i < 2 ? 0 : 1, 1},
                               .offset = {i < 2 ? 16 : -16, -72 - 88 * (i % 2)},
                               .size = {80, 80},
                               .background = sc::Rgb(0x10141c, 0.6),
                               .corner_radius = 40,
                               .text = sc::Text{kTouchButtons.at(i)},
                               .button = true});
  }
}

void Player::Send(const std::string& part, const sc::Node& node, sc::Edit& edit,
                  const sc::Paths& clear) {
  if (std::exchange(sent_[part], node) != node) edit.SetNode(id_ + part, node, clear);
}

}  // namespace voxels
