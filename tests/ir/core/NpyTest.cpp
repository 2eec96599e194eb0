#include <vyre/Npy.h>

#include "ir/core/File.h"
#include "tests/ir/core/Expect.h"
#include "tests/ir/core/Scratch.h"

using namespace vyre;
using namespace vyre::test;
using namespace std::string_literals;
using Shape = std::vector<int64_t>;

static std::string makeFile(const std::string &header, const std::string &data,
                            char version = 1) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size());
  return "\x93NUMPY"s + version + '\0' + length + header + data;
}

static std::string makeHeader(const std::string &type, const std::string &shape,
                              const std::string &fortran = "False") {
  return "{'descr': " + type + ", 'fortran_order': " + fortran +
         ", 'shape': " + shape + ", }\n";
}

TEST_CASE("a buffer is written as NumPy writes it") {
  std::string header =
      "{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }";
  header.resize(117, ' ');
  CHECK(expectValue(encodeNpy(makeBuffer(DataType::I16, {2}, {1, 0x302}))) ==
        makeFile(header + "\n", "\1\0\2\3"s));
  for (auto [type, code] : {std::pair{DataType::Index, "'<i8'"},
                            {DataType::BF16, "'<V2'"},
                            {DataType::Bool, "'|b1'"}})
    CHECK(expectValue(encodeNpy(makeBuffer(type, {}))).find(code) == 20);
}

TEST_CASE("every type and shape survives a file") {
  Scratch scratch;
  std::string path = scratch.getPath("an array.npy");
  for (DataType type : getDataTypes()) {
    for (const Shape &shape :
         {Shape{}, Shape{0}, Shape{INT64_MAX, 0, 7}, Shape{2, 3}}) {
      Buffer buffer = makeBuffer(type, shape);
      for (int64_t i = 0; i < buffer.getElementCount(); ++i)
        buffer.setBits(i, 0x8877665544332211 + i);
      expectValue(writeNpy(path, buffer));
      Buffer read = expectValue(readNpy(path));
      CHECK(read.getType() == (type == DataType::Index ? DataType::I64 : type));
      CHECK(getShape(read) == shape);
      CHECK(getBits(read) == getBits(buffer));
    }
  }
}

TEST_CASE("a strided buffer is written without its gaps") {
  Buffer whole = makeBuffer(DataType::U8, {5}, {1, 2, 3, 4, 5});
  Buffer view = expectValue(
      Buffer::wrap(DataType::U8, {3}, whole.getBytes().data(), {2}));
  CHECK(getBits(expectValue(decodeNpy(expectValue(encodeNpy(view))))) ==
        Bits{1, 3, 5});
}

TEST_CASE("every version, byte order, axis order and dialect is read") {
  auto read = [](const std::string &file) {
    return getBits(expectValue(decodeNpy(file)));
  };
  for (char version = 1; version <= 3; ++version)
    CHECK(read(makeFile(makeHeader("'<u2'", "(1,)"), "\1\2", version)) ==
          Bits{0x201});
  CHECK(read(makeFile(makeHeader("'>u4'", "()"), "\1\2\3\4")) ==
        Bits{0x1020304});
  CHECK(read(makeFile(makeHeader("'|V2'", "(1,)"), "\1\2")) == Bits{0x201});
  CHECK(read(makeFile(makeHeader("'|u1'", "(2, 3)", "True"), "\1\2\3\4\5\6")) ==
        Bits{1, 3, 5, 2, 4, 6});
  CHECK(read(makeFile(makeHeader("'|u1'", "(0, 3)", "True"), "")).empty());
  CHECK(read(makeFile(R"({u"shape":(3L,),"fortran_order":False,"descr":"i1"})"
                      "\r\n",
                      "\1\2\3")) == Bits{1, 2, 3});
}

TEST_CASE("a broken file is refused with the reason") {
  const std::pair<std::string, const char *> cases[] = {
      {"", "not a .npy file: it is empty"},
      {"PK\3\4 an archive", ".npz"},
      {makeFile("{}", "", 4), "version is 4.0"},
      {makeFile("{'shape': ()}", ""), "the key 'descr'"},
      {makeFile("{'size\1': 1}", ""), "unknown key 'size?'"},
      {makeFile(makeHeader("'|O'", "(1,)"), ""), "pickled"},
      {makeFile(makeHeader("[('a', '<f4')]", "(1,)"), ""), "structured"},
      {makeFile(makeHeader("'<c8'", "(1,)"), ""), "'<c8'"},
      {makeFile(makeHeader("'<f4'", "(-1,)"), ""), "a size from 0"},
      {makeFile(makeHeader("'<f4'", "(1 2)"), ""), "',' or ')'"},
      {makeFile(makeHeader("'<f4'", "(99999999999999999999,)"), ""), "a size"},
      {makeFile(makeHeader("'<f4'", "(4294967296, 4294967296)"), ""), "larger"},
      {makeFile(makeHeader("'<f4'", "(1000000000000000,)"), "x"), "truncated"},
      {makeFile(makeHeader("'|u1'", "(2,)"), "\r\n\1"), "more data"},
  };
  for (const auto &[file, reason] : cases)
    expectError(decodeNpy(file), ErrorCode::InvalidFile, reason);
}

TEST_CASE("a rank or a header beyond the limit is refused as such") {
  std::string shape = "(";
  for (unsigned axis = 0; axis < maxRank; ++axis)
    shape += "1,";
  expectValue(decodeNpy(makeFile(makeHeader("'u1'", shape + ")"), "x")));
  expectError(decodeNpy(makeFile(makeHeader("'u1'", shape + "1)"), "x")),
              ErrorCode::LimitExceeded, "rank 33");
  expectError(decodeNpy("\x93NUMPY\2\0\xFF\xFF\xFF\xFF"s),
              ErrorCode::LimitExceeded, "above the limit");
}

TEST_CASE("a type may be NumPy's letter or name for it") {
  for (auto [name, type] : {std::pair{"'?'", DataType::Bool},
                            {"'b'", DataType::I8},
                            {"'<Q'", DataType::U64},
                            {"'float32'", DataType::F32}})
    CHECK(expectValue(decodeNpy(makeFile(makeHeader(name, "(0,)"), "")))
              .getType() == type);
}

TEST_CASE("of several arrays in a row, the first is read") {
  std::string header = makeHeader("'|u1'", "()");
  CHECK(getBits(expectValue(decodeNpy(makeFile(header, "\1") +
                                      makeFile(header, "\2")))) == Bits{1});
}

TEST_CASE("a file cut anywhere is refused at its path") {
  Scratch scratch;
  std::string path = scratch.getPath("cut.npy");
  std::string file = makeFile(makeHeader("'<u2'", "(2,)"), "1234");
  expectValue(decodeNpy(file));
  for (size_t size = 0; size < file.size(); ++size)
    expectError(decodeNpy(file.substr(0, size)), ErrorCode::InvalidFile);
  expectValue(writeFileAtomically(path, file.substr(0, file.size() - 1)));
  expectError(readNpy(path), ErrorCode::InvalidFile, path);
}
