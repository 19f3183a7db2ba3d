#include "server/render/filament/sky_system.h"

#include <filament/TextureSampler.h>

namespace scenecast::render {
namespace {

using filament::Texture;

constexpr image::Size kPainted{128, 96};
// A real sun's disc is thousands of times brighter, which only blinds bloom.
constexpr float kDiscOverLux = 8;
constexpr double kPlanetRadius = 6'360'000;

// The sine of its height, which is below the level.
double HorizonRise(double altitude) {
  return -std::sqrt(altitude * (altitude + 2 * kPlanetRadius)) / (altitude + kPlanetRadius);
}

// `around` is from -Z.
glm::dvec3 Toward(double rise, double around) {
  const double level = std::sqrt(std::max(1 - rise * rise, 0.0));
  return {level * std::sin(around), rise, -level * std::cos(around)};
}

}  // namespace

void SkySystem::Paint(const Parameters& recipe) {
  const glm::dvec3 sun = Toward(recipe.sun_rise, 0);
  const auto light_toward = [&](const glm::dvec3& way) {
    if (recipe.atmosphere != nullptr)
      return recipe.atmosphere->Radiance(recipe.altitude, way, sun) * recipe.sun_color;
    const auto rise = static_cast<float>(way.y);
    return glm::mix(recipe.gradient[rise > 0 ? 0 : 2], recipe.gradient[1],
                    std::pow(1 - std::abs(rise), rise > 0 ? 4.0F : 12.0F));
  };
  assets::Backdrop backdrop{kPainted, std::vector<uint64_t>(kPainted.pixels()), /*warped=*/true};
  // One half of it. The other mirrors that.
  constexpr size_t kColumns = kPainted.width / 2;
  std::vector<glm::vec3> half;
  for (size_t y = 0; y < kPainted.height; ++y) {
    const double rise =
        std::sin(assets::ElevationOfRow((static_cast<float>(y) + 0.5F) / kPainted.height));
    uint64_t* middle = &backdrop.texels[y * kPainted.width + kColumns];
    for (ptrdiff_t x = 0; x < static_cast<ptrdiff_t>(kColumns); ++x) {
      half.push_back(light_toward(
          Toward(rise, glm::pi<double>() * (static_cast<double>(x) + 0.5) / kColumns)));
      middle[x] = middle[-1 - x] = assets::HalfTexel(half.back());
    }
  }
  painted_ = std::make_shared<const assets::Backdrop>(std::move(backdrop));
  painted_light_ =
      std::make_shared<const assets::Panorama>(assets::SmoothPanorama([&](const glm::vec3& way) {
        const float root = std::copysign(
            std::sqrt(std::asin(std::min(std::abs(way.y), 1.0F)) / glm::half_pi<float>()), way.y);
        const glm::uvec2 texel =
            glm::min(
                glm::vec2(std::abs(std::atan2(way.x, -way.z)) / glm::pi<float>(), (1 - root) / 2),
                0.999F) *
            glm::vec2(kColumns, kPainted.height);
        return half[texel.y * kColumns + texel.x];
      }));
  for (size_t i = 0; i < horizon_.size(); ++i)
    horizon_[i] = light_toward(Toward(HorizonRise(recipe.altitude) + 0.005,
                                      glm::pi<double>() * static_cast<double>(i * i) / 64));
  recipe_ = recipe;
}

void SkySystem::Upload(const std::shared_ptr<const assets::Backdrop>& backdrop,
                       UploadBudget& budget) {
  const image::Size size = backdrop->size;
  if (std::exchange(uploaded_, backdrop) != backdrop) {
    uploaded_rows_ = 0;
    texture_ = engine_.Own(Texture::Builder()
                               .width(size.width)
                               .height(size.height)
                               .format(Texture::InternalFormat::RGBA16F)
                               .build(*engine_));
  }
  const size_t row_bytes = size.width * sizeof(uint64_t);
  // A painted one is new in each attempt while the sun moves.
  while (uploaded_rows_ < size.height &&
         (backdrop->warped || budget.Allows((size.height - uploaded_rows_) * row_bytes))) {
    const auto rows = static_cast<uint32_t>(
        std::min<size_t>(size.height - uploaded_rows_, kUploadStepBytes / row_bytes));
    const auto texels =
        std::span(backdrop->texels)
            .subspan(size_t{uploaded_rows_} * size.width, size_t{rows} * size.width);
    texture_->setImage(*engine_, 0, 0, uploaded_rows_, size.width, rows,
                       Lend<Texture::PixelBufferDescriptor>(texels, backdrop, Texture::Format::RGBA,
                                                            Texture::Type::HALF));
    engine_.NoteUpload(texels.size_bytes());
    uploaded_rows_ += rows;
  }
}

void SkySystem::PassThroughAir(double altitude, batch::PlacedLight& sun) {
  const assets::Atmosphere& atmosphere = *sky_->atmosphere;
  intensity_ *= sun.intensity;
  horizon_rise_ = static_cast<float>(HorizonRise(recipe_->altitude));
  sun.color *= atmosphere.Transmittance(altitude, toward_sun_.y);
  if (sky_->aerial_perspective == 0) return;
  const auto thinning = [&](double height) {
    return sky_->aerial_perspective * static_cast<float>(std::exp(-altitude / height));
  };
  air_ = {{atmosphere.rayleigh_extinction() * thinning(assets::Atmosphere::kRayleighHeight),
           atmosphere.mie_extinction() * thinning(assets::Atmosphere::kMieHeight)},
          {-std::sin(radians_), -std::cos(radians_)}};
  std::ranges::transform(horizon_, air_->horizon.begin(),
                         [&](const glm::vec3& light) { return light * intensity_; });
}

void SkySystem::Update(const scene::Settings& settings, const scene::Viewpoint& viewpoint,
                       std::vector<batch::PlacedLight>& lights, bool mirrored,
                       UploadBudget& budget) {
  const std::shared_ptr<const scene::Sky>& sky = sky_ = settings.sky;
  visible_ = sky != nullptr && (sky->visible || (mirrored && sky->lights));
  air_.reset();
  sun_light_ = glm::vec4(0);
  if (sky == nullptr || (!sky->visible && !sky->lights)) {
    uploaded_ = nullptr;
    texture_ = nullptr;
  }
  if (sky == nullptr) return;
  intensity_ = sky->intensity;
  radians_ = sky->radians;
  far_ = static_cast<float>(viewpoint.lens.far);
  horizon_rise_ = 0;
  if (sky->box == nullptr) {
    const auto found = std::ranges::find_if(lights, [&](const batch::PlacedLight& light) {
      return light.directional() &&
             (sky->sun.empty() || (light.node != nullptr && light.node->id == sky->sun));
    });
    // With no sun, the air is lit as by daylight from halfway up.
    batch::PlacedLight unseen{.rotation = settings.up.rotation() *
                                          glm::angleAxis(-0.8, glm::dvec3(1, 0, 0))};
    unseen.intensity = 3;
    batch::PlacedLight& sun = found == lights.end() ? unseen : *found;
    toward_sun_ = settings.up.ToUpright(-sun.axis());
    radians_ = std::atan2(-toward_sun_.x, -toward_sun_.z);
    const double altitude =
        std::clamp(settings.up.ToUpright(viewpoint.position).y + sky->altitude, 1.0, 1e9);
    Parameters recipe{sky->gradient};
    // The altitude goes in steps, so that a moving camera seldom needs it painted again.
    if (sky->atmosphere != nullptr)
      recipe = {{},
                sky->atmosphere,
                std::exp2(std::round(8 * std::log2(std::max(altitude, 64.0))) / 8),
                toward_sun_.y,
                sun.color};
    if (recipe != recipe_) Paint(recipe);
    if (sky->atmosphere != nullptr) PassThroughAir(altitude, sun);
    if (found != lights.end() && sky->sun_radius > 0)
      sun_light_ = {sun.color * (sun.intensity * kDiscOverLux * sky->intensity),
                    sky->atmosphere == nullptr ? 0.06F : 0};
  }
  if (visible()) Upload(sky->box != nullptr ? sky->box : painted_, budget);
}

scene::EnvironmentLight SkySystem::environment_light() const {
  if (sky_ == nullptr || !sky_->lights) return {};
  return {sky_->box != nullptr ? sky_->box_light : painted_light_, intensity_, radians_};
}

void SkySystem::SetParameters(MaterialParameters& parameters) const {
  parameters.Set(
      "backdrop", texture_.get(),
      Sampler(Sampler::MinFilter::LINEAR, Sampler::MagFilter::LINEAR, Sampler::WrapMode::REPEAT,
              Sampler::WrapMode::CLAMP_TO_EDGE, Sampler::WrapMode::CLAMP_TO_EDGE));
  parameters.Set("sky", glm::vec4(intensity_, radians_ / glm::two_pi<float>(),
                                  uploaded_->warped ? 1 : 0, far_));
  parameters.Set("sun", glm::vec4(toward_sun_, 2 * std::sin(sky_->sun_radius / 2)));
  parameters.Set("sunLight", sun_light_);
  parameters.Set("horizon", horizon_rise_);
}

}  // namespace scenecast::render
