#include "server/assets/ktx2/etc1s.h"

#include "server/assets/ktx2/codebooks.h"
#include "server/base/call/call_scope.h"
#include "wire/status/status_macros.h"

namespace scenecast::assets::ktx2 {
namespace {

constexpr std::string_view kSlicePart = "an ETC1S slice";

// Gives a slice's blocks, which must be asked for in rows from the top. After damage they are
// arbitrary, and ok() is false.
class SliceReader {
 public:
  SliceReader(const Codebooks& books, std::string_view slice, size_t columns)
      : books_(books),
        bits_(slice),
        predictions_((columns + 1) / 2),
        endpoints_(columns),
        endpoints_above_(columns),
        history_(books.history_size),
        history_next_(history_.size() / 2) {}

  Block Next(size_t column, size_t row) {
    const std::array<Texel, 4>& colors = books_.endpoints[NextEndpoint(column, row)];
    const uint32_t selector = books_.selectors[NextSelector()];
    Block block;
    for (size_t i = 0; i < block.size(); ++i) block[i] = colors[selector >> 2 * i & 3];
    return block;
  }

  bool ok() const { return bits_.ok(); }

 private:
  // Where a block's endpoint comes from.
  enum Prediction { kLeft, kAbove, kAboveLeft, kDelta };

  static constexpr uint32_t kPredictionRun = 256;
  static constexpr uint32_t kLongSelectorRun = 63;
  static constexpr uint64_t kShortestRun = 3;

  uint32_t Fail() {
    bits_.Fail();
    return 0;
  }

  // Each chunk is followed by a bit that says whether another comes.
  uint64_t ReadCount(uint32_t chunk_bits) {
    uint64_t count = 0;
    for (uint32_t shift = 0; shift < 32; shift += chunk_bits) {
      count |= uint64_t{bits_.Read(chunk_bits)} << shift;
      if (bits_.Read(1) == 0) return count;
    }
    return Fail();
  }

  // One symbol holds the predictions of a square of four blocks.
  Prediction NextPrediction(size_t column, size_t row) {
    if (column % 2 == 0 && row % 2 == 0) {
      if (prediction_repeats_ > 0) {
        --prediction_repeats_;
      } else if (const uint32_t symbol = books_.prediction_table.Decode(bits_);
                 symbol == kPredictionRun) {
        prediction_repeats_ = ReadCount(4) + kShortestRun - 1;
      } else {
        last_predictions_ = symbol < kPredictionRun ? symbol : Fail();
      }
      predictions_[column / 2] = last_predictions_;
    }
    return static_cast<Prediction>(predictions_[column / 2] >> (row % 2 * 4 + column % 2 * 2) & 3);
  }

  uint32_t NextEndpoint(size_t column, size_t row) {
    if (column == 0) endpoints_.swap(endpoints_above_);
    switch (NextPrediction(column, row)) {
      case kLeft:
        if (column == 0) Fail();
        break;
      case kAbove:
        endpoint_ = row > 0 ? endpoints_above_[column] : Fail();
        break;
      case kAboveLeft:
        endpoint_ = row > 0 && column > 0 ? endpoints_above_[column - 1] : Fail();
        break;
      case kDelta:
        endpoint_ += books_.endpoint_delta_table.Decode(bits_);
        if (endpoint_ >= books_.endpoints.size()) endpoint_ -= books_.endpoints.size();
        if (endpoint_ >= books_.endpoints.size()) endpoint_ = Fail();
        break;
    }
    endpoints_[column] = endpoint_;
    return endpoint_;
  }

  // The symbols are the codebook's selectors, then the places in the history, then a run of the
  // history's first.
  uint32_t NextSelector() {
    if (selector_repeats_ > 0) {
      --selector_repeats_;
      return Recall(0);
    }
    const uint32_t symbol = books_.selector_table.Decode(bits_);
    if (symbol < books_.selectors.size()) {
      Remember(symbol);
      return symbol;
    }
    const size_t place = symbol - books_.selectors.size();
    if (place != history_.size()) return Recall(place);
    const uint32_t run = books_.selector_run_table.Decode(bits_);
    selector_repeats_ = (run == kLongSelectorRun ? ReadCount(7) : run) + kShortestRun - 1;
    return Recall(0);
  }

  // New selectors take turns in the history's back half, and each use moves one halfway forward.
  void Remember(uint32_t selector) {
    if (history_.empty()) return;
    history_[history_next_++] = selector;
    if (history_next_ == history_.size()) history_next_ = history_.size() / 2;
  }

  uint32_t Recall(size_t place) {
    if (place >= history_.size()) return Fail();
    std::swap(history_[place], history_[place / 2]);
    return history_[place / 2];
  }

  const Codebooks& books_;
  BitReader bits_;

  std::vector<uint8_t> predictions_;
  uint8_t last_predictions_ = 0;
  uint64_t prediction_repeats_ = 0;

  std::vector<uint16_t> endpoints_;
  std::vector<uint16_t> endpoints_above_;
  uint32_t endpoint_ = 0;

  std::vector<uint16_t> history_;
  size_t history_next_;
  uint64_t selector_repeats_ = 0;
};

}  // namespace

absl::StatusOr<image::Bitmap> DecodeEtc1s(std::string_view global_data, std::string_view level,
                                          image::Size size, bool two_slices) {
  constexpr uint32_t kPredictedFrame = 2;
  ASSIGN_OR_RETURN(const ImageDescriptor first, ReadFirstImageDescriptor(global_data));
  if ((first.flags & kPredictedFrame) != 0) return Damaged("its first frame needs an earlier one");
  ASSIGN_OR_RETURN(const Codebooks books, ReadCodebooks(global_data));
  ASSIGN_OR_RETURN(const std::string_view color_slice,
                   Range(level, first.color_offset, first.color_length, kSlicePart));
  ASSIGN_OR_RETURN(const std::string_view alpha_slice,
                   Range(level, first.alpha_offset, first.alpha_length, kSlicePart));
  const image::Size blocks = InBlocks(size);
  SliceReader color(books, color_slice, blocks.width);
  SliceReader alpha(books, alpha_slice, blocks.width);
  image::Bitmap bitmap{size, std::vector<uint8_t>(4 * size.pixels())};
  for (size_t row = 0; row < blocks.height; ++row) {
    RETURN_IF_ERROR(CheckCancelled());
    for (size_t column = 0; column < blocks.width; ++column) {
      Block block = color.Next(column, row);
      if (two_slices) {
        const Block greys = alpha.Next(column, row);
        for (size_t i = 0; i < block.size(); ++i) block[i][3] = greys[i][1];
      }
      PutBlock(block, column, row, bitmap);
    }
    if (!color.ok() || !alpha.ok()) return Damaged(kSlicePart);
  }
  return bitmap;
}

}  // namespace scenecast::assets::ktx2
