// Optional members that take a number, a colour or a name in place of their whole message.
#pragma once

#include <initializer_list>
#include <optional>
#include <type_traits>

namespace scenecast {

// `.size = 0.2`, or a range: `.size = {0.1, 0.3}`. <scenecast/particles.h> makes the other forms.
template <typename Amount>
struct OptionalAmount : std::optional<Amount> {
  using Base = std::optional<Amount>;

  OptionalAmount() = default;
  // NOLINTBEGIN(google-explicit-constructor): they are there to convert.
  OptionalAmount(const Amount& amount) : Base(amount) {}
  OptionalAmount(double value) : Base(Amount{.value = value}) {}
  // NOLINTEND(google-explicit-constructor)
  OptionalAmount(double min, double max) : Base(Amount{.min = min, .max = max}) {}

  friend bool operator==(const OptionalAmount& a, const OptionalAmount& b) {
    return static_cast<const Base&>(a) == static_cast<const Base&>(b);
  }
};

// `.color = Rgb(0xff8000)`, or a ramp over life: `.color = {Rgb(0xffff00), Rgb(0xff0000)}`.
template <typename Colors>
struct OptionalColors : std::optional<Colors> {
  using Base = std::optional<Colors>;
  using Color = typename decltype(Colors::values)::value_type;

  OptionalColors() = default;
  // NOLINTBEGIN(google-explicit-constructor): they are there to convert.
  OptionalColors(const Colors& colors) : Base(colors) {}
  OptionalColors(const Color& color) : Base(Colors{.values = {color}}) {}
  // NOLINTEND(google-explicit-constructor)
  OptionalColors(std::initializer_list<Color> ramp) : Base(Colors{.values = ramp}) {}

  friend bool operator==(const OptionalColors& a, const OptionalColors& b) {
    return static_cast<const Base&>(a) == static_cast<const Base&>(b);
  }
};

// `.frame = "spark"`.
template <typename Frames>
struct OptionalFrames : std::optional<Frames> {
  using Base = std::optional<Frames>;

  OptionalFrames() = default;
  // NOLINTBEGIN(google-explicit-constructor): they are there to convert.
  OptionalFrames(const Frames& frames) : Base(frames) {}
  OptionalFrames(const char* name) : Base(Frames{.names = {name}}) {}
  // NOLINTEND(google-explicit-constructor)

  friend bool operator==(const OptionalFrames& a, const OptionalFrames& b) {
    return static_cast<const Base&>(a) == static_cast<const Base&>(b);
  }
};

}  // namespace scenecast
