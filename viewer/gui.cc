#include "viewer/gui.h"

#include <imgui.h>
#if __has_include(<backends/imgui_impl_sdl2.h>)
#include <backends/imgui_impl_sdl2.h>
#else
#include <backends/imgui_impl_sdl.h>
#endif

namespace scenecast::viewer {
namespace {

glm::vec2 DensityOf(const Window& window) {
  return glm::vec2(window.pixels()) / glm::vec2(window.points());
}

// Debian's build of ImGui leaves out the back end for SDL's renderer.
void Submit(const ImDrawList& list, SDL_Renderer* renderer, SDL_Texture* font) {
  constexpr int kStride = sizeof(ImDrawVert);
  for (const ImDrawCmd& command : list.CmdBuffer) {
    const ImDrawVert* vertices = list.VtxBuffer.Data + command.VtxOffset;
    const glm::ivec4 edges(command.ClipRect.x, command.ClipRect.y, command.ClipRect.z,
                           command.ClipRect.w);
    const SDL_Rect clip{edges.x, edges.y, edges.z - edges.x, edges.w - edges.y};
    if (command.ElemCount == 0 || clip.w <= 0 || clip.h <= 0) continue;
    SDL_RenderSetClipRect(renderer, &clip);
    SDL_RenderGeometryRaw(renderer, font, &vertices->pos.x, kStride,
                          reinterpret_cast<const SDL_Color*>(&vertices->col), kStride,
                          &vertices->uv.x, kStride,
                          list.VtxBuffer.Size - static_cast<int>(command.VtxOffset),
                          list.IdxBuffer.Data + command.IdxOffset,
                          static_cast<int>(command.ElemCount), sizeof(ImDrawIdx));
  }
  SDL_RenderSetClipRect(renderer, nullptr);
}

}  // namespace

Gui::Gui(Window& window, float scale) : window_(window) {
  ImGui::CreateContext();
  // It asks nothing of OpenGL, and this is the one way in that every version has.
  ImGui_ImplSDL2_InitForOpenGL(window.sdl(), nullptr);
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.ConfigFlags |= ImGuiConfigFlags_NoMouseCursorChange;
  io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
  ImGui::GetStyle().ScaleAllSizes(scale);
  ImFontConfig font;
  font.SizePixels = std::round(13 * scale * DensityOf(window).y);
  io.Fonts->AddFontDefault(&font);
  io.FontGlobalScale = 1 / DensityOf(window).y;
  unsigned char* pixels = nullptr;
  glm::ivec2 size(0);
  io.Fonts->GetTexDataAsRGBA32(&pixels, &size.x, &size.y);
  font_.reset(SDL_CreateTexture(window.renderer(), SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_STATIC,
                                size.x, size.y));
  SDL_UpdateTexture(font_.get(), nullptr, pixels, size.x * 4);
  SDL_SetTextureBlendMode(font_.get(), SDL_BLENDMODE_BLEND);
}

Gui::~Gui() {
  ImGui_ImplSDL2_Shutdown();
  ImGui::DestroyContext();
}

void Gui::Take(const SDL_Event& event) { ImGui_ImplSDL2_ProcessEvent(&event); }
bool Gui::WantsKeys() { return ImGui::GetIO().WantTextInput; }
bool Gui::HasPopup() { return ImGui::IsPopupOpen(nullptr, ImGuiPopupFlags_AnyPopup); }

void Gui::Draw(const std::function<void()>& build) {
  ImGui_ImplSDL2_NewFrame();
  ImGui::NewFrame();
  build();
  ImGui::Render();
  const glm::vec2 density = DensityOf(window_);
  SDL_RenderSetScale(window_.renderer(), density.x, density.y);
  const ImDrawData& data = *ImGui::GetDrawData();
  for (int i = 0; i < data.CmdListsCount; ++i)
    Submit(*data.CmdLists[i], window_.renderer(), font_.get());
  SDL_RenderSetScale(window_.renderer(), 1, 1);
}

}  // namespace scenecast::viewer
