#include "viewer/overlay.h"

#include <imgui.h>

namespace scenecast::viewer {
namespace {

// Debian's build of ImGui leaves out the back end for SDL's renderer.
void Submit(const ImDrawList& list, SDL_Renderer* renderer) {
  constexpr int kStride = sizeof(ImDrawVert);
  const ImDrawVert* vertices = list.VtxBuffer.Data;
  for (const ImDrawCmd& command : list.CmdBuffer) {
    const glm::ivec4 edges(command.ClipRect.x, command.ClipRect.y, command.ClipRect.z,
                           command.ClipRect.w);
    const SDL_Rect clip{edges.x, edges.y, edges.z - edges.x, edges.w - edges.y};
    SDL_RenderSetClipRect(renderer, &clip);
    SDL_RenderGeometryRaw(renderer, static_cast<SDL_Texture*>(command.GetTexID()), &vertices->pos.x,
                          kStride, reinterpret_cast<const SDL_Color*>(&vertices->col), kStride,
                          &vertices->uv.x, kStride, list.VtxBuffer.Size,
                          list.IdxBuffer.Data + command.IdxOffset,
                          static_cast<int>(command.ElemCount), sizeof(ImDrawIdx));
  }
  SDL_RenderSetClipRect(renderer, nullptr);
}

}  // namespace

Overlay::Overlay(Window& window) : window_(window) {
  ImGui::CreateContext();
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  unsigned char* pixels = nullptr;
  glm::ivec2 size(0);
  io.Fonts->GetTexDataAsRGBA32(&pixels, &size.x, &size.y);
  font_.reset(SDL_CreateTexture(window.renderer(), SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_STATIC,
                                size.x, size.y));
  SDL_UpdateTexture(font_.get(), nullptr, pixels, size.x * 4);
  SDL_SetTextureBlendMode(font_.get(), SDL_BLENDMODE_BLEND);
  io.Fonts->SetTexID(font_.get());
}

Overlay::~Overlay() { ImGui::DestroyContext(); }

void Overlay::Draw(const std::string& text, const std::string& hint) {
  const glm::vec2 size = window_.size();
  ImGui::GetIO().DisplaySize = {size.x, size.y};
  // A window that fits its text takes its size from the frame before, so lay it out twice.
  for (int pass = 0; pass < 2; ++pass) {
    ImGui::NewFrame();
    ImGui::SetNextWindowPos({8, 8});
    ImGui::SetNextWindowBgAlpha(0.65F);
    ImGui::Begin("overlay", nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_AlwaysAutoResize |
                     ImGuiWindowFlags_NoInputs);
    ImGui::TextUnformatted(text.c_str());
    ImGui::TextColored({0.75F, 0.75F, 0.75F, 1}, "%s", hint.c_str());
    ImGui::End();
    ImGui::Render();
  }
  const ImDrawData& data = *ImGui::GetDrawData();
  for (int i = 0; i < data.CmdListsCount; ++i) Submit(*data.CmdLists[i], window_.renderer());
}

}  // namespace scenecast::viewer
