// Writes files as Babylon's Node Material Editor saves them.
#pragma once

#include <map>
#include <string>

#include <nlohmann/json.hpp>

namespace scenecast::test {

class BabylonFile {
 public:
  // An output of a block.
  struct Port {
    int block = 0;
    std::string output = "output";

    Port operator[](const std::string& other) const { return {block, other}; }
  };
  using Links = std::map<std::string, Port>;

  // `type` is such as "Add". `settings` has its other members, in JSON.
  Port Add(const std::string& type, const Links& links = {}, const std::string& settings = "{}") {
    nlohmann::json block = {{"customType", "BABYLON." + type + "Block"},
                            {"id", ++last_id_},
                            {"name", type},
                            {"inputs", nlohmann::json::array({{{"name", "unconnected"}}})}};
    for (const auto& [input, port] : links) {
      block["inputs"].push_back({{"name", input},
                                 {"inputName", input},
                                 {"targetBlockId", port.block},
                                 {"targetConnectionName", port.output}});
    }
    block.update(nlohmann::json::parse(settings));
    if (type.ends_with("Output") || type == "Discard") json["outputNodes"].push_back(last_id_);
    json["blocks"].push_back(block);
    return {last_id_};
  }

  // `type` is Babylon's: 1 for a number, 4, 8 and 16 for vectors, and 32 and 64 for colours.
  Port Input(const std::string& name, int type, const std::string& value) {
    return Add(
        "Input", {},
        nlohmann::json{
            {"name", name}, {"type", type}, {"mode", 0}, {"value", nlohmann::json::parse(value)}}
            .dump());
  }
  Port Number(double value) { return Input("Float", 1, std::to_string(value)); }
  Port Attribute(const std::string& name) {
    return Add("Input", {}, R"({"mode": 1, "name": ")" + name + "\"}");
  }
  Port System(int value) {
    return Add("Input", {}, R"({"mode": 0, "systemValue": )" + std::to_string(value) + "}");
  }
  Port InWorld(const Port& vector, int w = 1) {
    return Add("Transform", {{"vector", vector}, {"transform", System(1)}},
               R"({"complementW": )" + std::to_string(w) + "}");
  }

  // Adds both outputs. `position` is in the mesh's space.
  std::string Saved(const Links& fragment, const Port& position) {
    Add("VertexOutput",
        {{"vector", Add("Transform", {{"vector", InWorld(position)}, {"transform", System(4)}})}});
    Add("FragmentOutput", fragment);
    return json.dump(2);
  }
  std::string Saved(const Links& fragment) { return Saved(fragment, Attribute("position")); }

  nlohmann::json json = {{"customType", "BABYLON.NodeMaterial"}, {"mode", 0}, {"alphaMode", 2}};

 private:
  int last_id_ = 0;
};

}  // namespace scenecast::test
