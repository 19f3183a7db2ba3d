#include "server/api/resume_keys.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "wire/status/errors.h"

namespace scenecast::api {
namespace {

std::string ResumeClaims(const access::Grant& grant, const std::string& scene, uint64_t epoch,
                         uint64_t revision) {
  return fmt::format("watch {} {} {} {} {}{}", scene, epoch, revision, grant.name.size(),
                     grant.name, grant.readable());
}

}  // namespace

std::string ResumeKeyOf(const access::LinkTokens& signer, const access::Grant& grant,
                        const std::string& scene, const scene::Position& since) {
  const absl::StatusOr<std::string> signature =
      signer.SignatureOf(ResumeClaims(grant, scene, since.epoch, since.revision));
  return signature.ok() ? fmt::format("{}.{}", since.revision, *signature) : "";
}

bool HasResumeKey(const access::LinkTokens& signer, const access::Grant& grant,
                  const v1::WatchRequest& request) {
  const std::pair<std::string, std::string> key =
      absl::StrSplit(request.resume_key(), absl::MaxSplits('.', 1));
  const v1::Position& from = request.resume_from();
  uint64_t since = 0;
  return absl::SimpleAtoi(key.first, &since) && since <= from.revision() &&
         signer.HasSigned(ResumeClaims(grant, request.scene(), from.epoch(), since), key.second);
}

}  // namespace scenecast::api
