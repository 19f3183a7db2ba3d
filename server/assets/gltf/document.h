// A glTF file's JSON and its bytes, and the model that is being made of them.
#pragma once

#include <deque>

#include "server/assets/geometry/geometry_finisher.h"
#include "server/assets/gltf/item.h"
#include "server/assets/importing.h"

namespace scenecast::assets::gltf {

class Document {
 public:
  // It checks the version, the extensions and the buffers.
  Document(const ModelSource& source, const ImportServices& import_services);
  Document(const Document&) = delete;

  Item operator[](const std::string& key) const { return root_[key]; }
  const Item& root() const { return root_; }
  // The item of a list, such as "meshes", that `index` names.
  Item Find(const std::string& list, const Item& index) const { return Find(root_[list], index); }
  static Item Find(const Item& list, const Item& index);

  // Both last as long as the document. A view is decompressed on first use.
  std::string_view ViewBytes(const Item& index);
  std::string_view Fetch(const Item& owner);
  // Whether the file of its URI is there to fetch.
  bool Has(const Item& owner) const;

  // For what a model can do without. If `read` fails for a fault of the file's, this warns with the
  // fault and then `outcome`, and returns false.
  bool Tolerate(const char* outcome, const std::function<void()>& read);

  // For what is held only while importing.
  void Charge(const Item& cause, uint64_t bytes);
  // For what the model keeps.
  void ChargeModel(const Item& cause, uint64_t bytes);

  const ImportServices& services;
  GeometryTally geometries{services.limits, services.memory};
  Model model;
  GeometryFinisher finisher{services, model};
  // Why some primitive had nothing left to draw. Empty if none was lost that way.
  std::string lost_primitive;

 private:
  void CheckExtensions();
  std::string_view Slice(const Item& view, const Item& range) const;
  std::string_view Decompress(const Item& view, const Item& meshopt);

  const ModelSource& source_;
  std::shared_ptr<const nlohmann::json> json_;
  Item root_{nullptr, ""};
  std::vector<std::string_view> buffers_;
  std::map<uint64_t, std::string_view> views_;
  std::deque<std::string> owned_;
  std::vector<MemoryBudget::Lease> leases_;
};

}  // namespace scenecast::assets::gltf
