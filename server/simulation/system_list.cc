#include "server/simulation/system_list.h"

#include "server/simulation/bodies/body_system.h"
#include "server/simulation/cloth/cloth_system.h"
#include "server/simulation/particles/particle_system.h"
#include "server/simulation/trails/trail_system.h"

namespace scenecast::scene {

std::vector<std::unique_ptr<System>> NewSystems(const Services& services) {
  std::vector<std::unique_ptr<System>> systems;
  auto bodies = std::make_unique<BodySystem>(services);
  auto particles = std::make_unique<ParticleSystem>(services, bodies->world());
  auto cloths = std::make_unique<ClothSystem>(services, bodies->world());
  systems.push_back(std::move(bodies));
  systems.push_back(std::move(cloths));
  systems.push_back(std::move(particles));
  systems.push_back(std::make_unique<TrailSystem>());
  return systems;
}

}  // namespace scenecast::scene
