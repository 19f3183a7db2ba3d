// What the flags ask of a server.
#pragma once

#include <vector>

#include "server/access/jwt_verifier.h"
#include "server/base/limits/limits.h"
#include "server/render/settings.h"
#include "server/transport/tls/tls_files.h"
#include "wire/protocol/conventions.h"

namespace scenecast::app {

// Ends each complaint about the default data directory.
inline constexpr char kOtherStorage[] =
    "Give another folder with --data-dir, or keep no scenes with --in-memory";

// An empty path or address turns its feature off.
struct ServerOptions {
  // HOST:PORT. Port 0 picks one.
  std::string listen = wire::kDefaultAddress;
  // For browsers: HOST:PORT, or :PORT on the host of `listen`, or "off". By default it is on
  // 127.0.0.1, at a port that follows from that of `listen`.
  std::string web;
  // As in transport::SiteOptions.
  std::string web_url;
  std::vector<std::string> web_origins;
  // Allow an address beyond loopback with no authentication.
  bool insecure = false;
  // With neither this nor a store nor `in_memory`, it is one for the port, unless that is 0.
  std::string data_dir;
  bool data_dir_is_default = false;
  bool in_memory = false;
  bool no_history = false;
  // In place of that, the URL of a fleet's database.
  std::string store;
  std::string blob_cache;
  // HOST:PORT, at which the others of the fleet reach this server. Default what it listens on.
  std::string advertise;
  std::string token_file;
  transport::TlsFiles tls;
  // For a client certificate that the token file does not list.
  std::string certificate_role;
  access::JwtOptions jwt;
  // IP:PORT.
  std::string metrics;
  // As in render::RendererSettings.
  std::string device = "auto";
  render::FramePath frame_path = render::FramePath::kAuto;
  render::Redraw redraw = render::Redraw::kCheapest;
  // As for EncoderList::Probe.
  std::string encoder = "auto";
  Limits limits;

  bool takes_tokens() const { return !token_file.empty() || !jwt.keys.empty(); }
  bool may_leave_loopback() const { return insecure || takes_tokens() || !tls.client_ca.empty(); }
};

}  // namespace scenecast::app
