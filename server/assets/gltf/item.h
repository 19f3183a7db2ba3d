// A value in a glTF file's JSON, which knows its path.
//
// Nearly every read of a file can fail. So a failure is thrown, and ImportGltf turns it back into a
// status. The reader of Babylon's files does the same.
#pragma once

#include <optional>

#include <absl/status/statusor.h>
#include <nlohmann/json_fwd.hpp>

namespace scenecast::assets::gltf {

struct Failure : std::exception {
  explicit Failure(absl::Status cause) : status(std::move(cause)) {}

  absl::Status status;
};

// It may be absent. Reading one that is there, but of another type, fails.
class Item {
 public:
  Item(const nlohmann::json* json, std::string path) : json_(json), path_(std::move(path)) {}

  explicit operator bool() const { return json_ != nullptr; }
  const std::string& path() const { return path_; }
  // For one that is there.
  const nlohmann::json& json() const { return *json_; }

  Item operator[](const std::string& key) const;
  Item Extension(const std::string& name) const { return (*this)["extensions"][name]; }
  // For an array. One that is absent is empty.
  size_t size() const;
  Item At(size_t index) const;
  std::vector<Item> All() const;

  // With no fallback, it is required.
  uint64_t Count(std::optional<uint64_t> fallback = {}) const;
  double Number(std::optional<double> fallback = {}) const;
  float Clamped(double fallback, double least = 0, double most = 1) const;
  bool Flag() const;
  // Empty if it is absent.
  std::string_view Text() const;
  std::vector<double> Numbers(size_t count) const;
  // These two are for names and extras, which may be anything and are then taken as absent. A name
  // is cut short.
  std::string Name() const;
  Item IfList() const;

  template <typename Vector>
  Vector VectorOr(Vector vector) const {
    const std::vector<double> numbers = Numbers(Vector::length());
    for (size_t i = 0; i < numbers.size(); ++i)
      vector[i] = static_cast<typename Vector::value_type>(numbers[i]);
    return vector;
  }

  // `problem` follows the path.
  [[noreturn]] void Fail(const std::string& problem) const;
  // These put the path before a failure's own text.
  void Check(const absl::Status& status) const;
  template <typename T>
  T Take(absl::StatusOr<T> result) const {
    Check(result.status());
    return *std::move(result);
  }

 private:
  const nlohmann::json* json_;
  std::string path_;
};

}  // namespace scenecast::assets::gltf
