// The statements of OBJ and MTL files, and the files that they name. The client finds those files,
// and the server looks them up, so both must read them the same way.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

namespace scenecast::wire {

struct Statement {
  // Counted from 1.
  size_t line = 0;
  // In lower case.
  std::string keyword;
  // All after the keyword, and that split at spaces. A name may hold a "#", so only one that stands
  // alone
  // ends the first.
  std::string_view rest;
  std::vector<std::string_view> words;
};

// Takes UTF-8, UTF-16 and Latin-1, any line ends, and lines that a backslash joins.
class StatementReader {
 public:
  // `file` outlives it.
  explicit StatementReader(std::string_view file);
  StatementReader(const StatementReader&) = delete;

  // Null at the end. It lasts until the next call.
  const Statement* Next();

 private:
  std::string_view TakeLine();

  // Empty if the file is UTF-8 already.
  std::string converted_;
  std::string_view left_;
  size_t line_ = 0;
  std::string joined_;
  Statement statement_;
};

// Whether the file is text that has a vertex.
bool IsObj(std::string_view file);

// What an mtllib statement may name: all of its text, or else each word.
std::vector<std::string_view> LibrariesIn(const Statement& statement);

struct MapStatement {
  // Each with its dash, and then its arguments.
  std::vector<std::vector<std::string_view>> options;
  std::string_view file;
  // It is of a kind that is drawn.
  bool shown = false;
};

// For a statement of an MTL file. `file` is empty unless it names a texture.
MapStatement MapIn(const Statement& statement);

// As KeyOfNamedFile, but an absolute path stands for the file of its name in the same folder.
std::string KeyOfObjFile(const std::string& from, std::string_view name);

// A PLY file's header has statements of the same form. Empty unless this one names a texture.
std::string_view PlyTextureIn(const Statement& statement);

}  // namespace scenecast::wire
