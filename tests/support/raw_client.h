// The generated stub, for what the SDK would never send.
#pragma once

#include "client-sdk/src/transport.h"
#include "tests/support/live_server.h"

namespace scenecast::test {

class RawClientTest : public LiveServerTest {
 protected:
  using LiveServerTest::LiveServerTest;

  std::unique_ptr<grpc::ClientContext> Context(const std::string& routed_to = "test") const {
    return transport.NewContext(routed_to, transport.DeadlineAfter());
  }

  std::string Connect() const {
    v1::ConnectRequest request;
    request.set_scene("test");
    return Must(transport.Call(&Stub::Connect, "test", request)).token();
  }

  static v1::CommitRequest Request(const Edit& edit, const std::string& token, uint64_t sequence) {
    v1::CommitRequest request = edit.request();
    request.set_scene("test");
    request.set_token(token);
    request.set_sequence(sequence);
    return request;
  }

  absl::StatusOr<v1::CommitResponse> Send(const v1::CommitRequest& request) const {
    return transport.Call(&Stub::Commit, "test", request);
  }

  absl::Status Upload(const std::string& digest, const std::string& bytes) const {
    const auto context = Context();
    v1::UploadAssetResponse response;
    const auto writer = transport.stub().UploadAsset(context.get(), &response);
    v1::UploadAssetRequest message;
    message.mutable_header()->set_scene("test");
    message.mutable_header()->set_sha256(digest);
    message.mutable_header()->set_size(bytes.size());
    writer->Write(message);
    message.set_data(bytes);
    writer->WriteLast(message, {});
    return transport.StatusOf(writer->Finish(), *context);
  }

  const Transport transport{{.address = server.address()}};
};

}  // namespace scenecast::test
